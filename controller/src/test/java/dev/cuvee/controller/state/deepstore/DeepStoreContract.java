package dev.cuvee.controller.state.deepstore;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cuvee.controller.state.deepstore.DeepStore.ListedFile;
import dev.cuvee.controller.state.deepstore.DeepStore.NewFile;
import dev.cuvee.controller.state.segments.StoredFile;
import dev.cuvee.format.InvalidInputException;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What every deep store does. A subclass opens an empty one, whose files lie under the root. */
abstract class DeepStoreContract {
  @TempDir Path folder;
  DeepStore store;
  Path root;

  @Test
  void theSameSegmentNameNeverGivesTheSameFile() throws IOException {
    StoredFile first = put("day_1");
    StoredFile second = put("day_1");

    assertThat(first.name()).startsWith("day_1.").endsWith(".parquet").isNotEqualTo(second.name());
    assertThat(root.resolve("t/" + first.name())).hasContent("123456789");
    assertThat(store.uri("t", first.name()).getPath())
        .endsWith(root.getFileName() + "/t/" + first.name());
    assertThat(first.bytes()).isEqualTo(9);
    assertThat(first.crc()).as("the check value of CRC-32C").isEqualTo(0xE3069283);
    assertThat(folder.resolve("new")).doesNotExist();
  }

  @Test
  void anySegmentNameStaysInItsFolder() throws IOException {
    for (String name : List.of("../../up", "/root", ".", "a b*[c]", "é".repeat(500))) {
      String file = put(name).name();
      assertThat(root.resolve("t").toFile().list()).contains(file);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"", ".", "..", "../t", "/tmp", "a/b", "a\\b", ".incoming", "a\0"})
  void aNameThatCouldLeaveItsFolderIsRefused(String name) {
    assertThatThrownBy(() -> store.open(name, "f")).isInstanceOf(InvalidInputException.class);
    assertThatThrownBy(() -> store.open("t", name)).isInstanceOf(InvalidInputException.class);
    assertThatThrownBy(() -> store.purge("t", name)).isInstanceOf(InvalidInputException.class);
    assertThatThrownBy(() -> store.delete("t", name)).isInstanceOf(InvalidInputException.class);
    assertThatThrownBy(() -> store.list(name, "id")).isInstanceOf(InvalidInputException.class);
  }

  @Test
  void aFileInTheTrashAgesFromItsMoveAndIsReadableUntilItIsPurged() throws IOException {
    String file = put("old").name();
    Files.setLastModifiedTime(root.resolve("t/" + file), FileTime.fromMillis(86_400_000));
    Instant beforeMove = Instant.now().minusSeconds(2);
    try (SeekableByteChannel openedEarlier = store.open("t", file)) {
      store.moveAllToTrash("t", List.of(file, file));
      assertThat(Channels.newInputStream(openedEarlier)).hasContent("123456789");
    }
    Files.writeString(root.resolve("Deleted_Segments/t/notes.txt"), "not ours");

    assertThat(store.list("t", "id")).isEmpty();
    assertThat(store.tablesInTrash()).containsExactly("t");
    assertThat(store.listTrash("t")).extracting(ListedFile::name).containsExactly(file);
    assertThat(store.listTrash("t").get(0).since()).isAfter(beforeMove);
    assertThat(read(file)).asString().isEqualTo("123456789");
    store.purge("t", file);
    store.purge("t", file);
    assertThatThrownBy(() -> store.open("t", file)).isInstanceOf(NoSuchFileException.class);
  }

  @Test
  void aDuplicateIsNewAndOutlivesItsOriginal() throws IOException {
    List<String> originals = List.of(put("kept").name(), put("trashed").name());
    store.moveToTrash("t", originals.get(1));
    Files.setLastModifiedTime(root.resolve("t/" + originals.get(0)), FileTime.fromMillis(1_000));
    Instant before = Instant.now().minusSeconds(2);

    List<String> copies = store.duplicate("t", "id", originals);
    store.delete("t", originals.get(0));
    store.purge("t", originals.get(1));

    assertThat(copies.get(1)).startsWith("trashed.").hasSameSizeAs(originals.get(1));
    assertThat(store.list("t", "id"))
        .allMatch(file -> file.since().isAfter(before))
        .extracting(ListedFile::name)
        .containsExactlyInAnyOrderElementsOf(copies);
    assertThat(read(copies.get(1))).asString().isEqualTo("123456789");
    assertThatThrownBy(() -> store.duplicate("t", "id", originals))
        .isInstanceOf(NoSuchFileException.class);
  }

  @Test
  void aFileOfSeveralPartsGoesToTheTrashAndBackUnchanged() throws IOException {
    byte[] bytes = new byte[(16 << 20) + 12_345];
    new Random(1).nextBytes(bytes);
    CRC32C crc = new CRC32C();
    crc.update(bytes);
    NewFile local = new NewFile("large", Files.write(folder.resolve("large"), bytes));
    StoredFile file = store.put("t", "id", List.of(local)).get(0);
    assertThat(file.crc()).isEqualTo((int) crc.getValue());

    store.moveToTrash("t", file.name());
    assertThat(store.list("t", "id")).isEmpty();
    store.restoreFromTrash("t", file.name());
    store.restoreFromTrash("t", file.name());

    assertThat(store.listTrash("t")).isEmpty();
    assertThat(store.list("t", "id")).extracting(ListedFile::name).containsExactly(file.name());
    assertThat(Arrays.mismatch(read(file.name()), bytes)).isEqualTo(-1);
  }

  /** S3 gives at most 1,000 keys in a page. */
  @Test
  void aListingHasAllOfATablesFilesAndNoneOfANamesakes() throws IOException {
    String first = put("a").name();
    List<String> names = new ArrayList<>(List.of(first));
    for (int i = 0; i < 1000; i++) {
      names.add(i + first);
      Files.writeString(root.resolve("t/" + i + first), "x");
    }

    assertThat(store.list("t", "id").stream().map(ListedFile::name).sorted())
        .isEqualTo(names.stream().sorted().toList());
    assertThat(store.list("t", "another id")).isEmpty();
  }

  @Test
  void aBatchThatFailsLeavesNoFile() throws IOException {
    List<NewFile> files =
        List.of(
            new NewFile("a", Files.writeString(folder.resolve("a"), "there")),
            new NewFile("b", folder.resolve("absent")));

    assertThatThrownBy(() -> store.put("t", "id", files)).isInstanceOf(NoSuchFileException.class);
    assertThat(store.list("t", "id")).isEmpty();
  }

  @Test
  void aStoreKnowsOnlyItsOwnMark() throws IOException {
    store.mark("one");
    assertThat(store.hasMark("one")).isTrue();
    assertThat(store.hasMark("two")).isFalse();
  }

  byte[] read(String file) throws IOException {
    try (SeekableByteChannel channel = store.open("t", file)) {
      return Channels.newInputStream(channel).readAllBytes();
    }
  }

  private StoredFile put(String segmentName) throws IOException {
    Path file = Files.writeString(folder.resolve("new"), "123456789");
    return store.put("t", "id", List.of(new NewFile(segmentName, file))).get(0);
  }
}
