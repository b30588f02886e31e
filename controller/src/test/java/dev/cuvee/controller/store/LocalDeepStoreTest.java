package dev.cuvee.controller.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cuvee.controller.store.DeepStore.ListedFile;
import dev.cuvee.controller.store.DeepStore.NewFile;
import dev.cuvee.controller.store.DeepStore.StoredFile;
import dev.cuvee.format.InvalidInputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LocalDeepStoreTest {
  private static final Instant NOW = Instant.parse("2030-01-01T00:00:00Z");

  @TempDir private Path folder;
  private DeepStore store;

  @BeforeEach
  void open() throws IOException {
    store = new LocalDeepStore(folder.resolve("store"), InstantSource.fixed(NOW));
  }

  @Test
  void theSameSegmentNameNeverGivesTheSameFile() throws IOException {
    StoredFile first = put("day_1");
    StoredFile second = put("day_1");

    assertThat(first.name()).startsWith("day_1.").endsWith(".parquet").isNotEqualTo(second.name());
    assertThat(Path.of(store.uri("t", first.name()))).hasContent("123456789");
    assertThat(first.bytes()).isEqualTo(9);
    assertThat(first.crc()).as("the check value of CRC-32C").isEqualTo(0xE3069283);
  }

  @Test
  void anySegmentNameStaysInItsFolder() throws IOException {
    for (String name : List.of("../../up", "/root", ".", "a b*[c]", "é".repeat(500))) {
      assertThat(Path.of(store.uri("t", put(name).name()))).hasParent(folder.resolve("store/t"));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"", ".", "..", "../t", "/tmp", "a/b", "a\\b", ".incoming", "a\0"})
  void aNameThatCouldLeaveItsFolderIsRefused(String name) {
    assertThatThrownBy(() -> store.open(name, "f")).isInstanceOf(InvalidInputException.class);
    assertThatThrownBy(() -> store.open("t", name)).isInstanceOf(InvalidInputException.class);
    assertThatThrownBy(() -> store.purge("t", name)).isInstanceOf(InvalidInputException.class);
  }

  @Test
  void aFileInTheTrashIsReadableUntilItIsPurged() throws IOException {
    String file = put("old").name();
    store.moveToTrash("t", file);
    store.moveToTrash("t", file);
    Files.writeString(folder.resolve("store/Deleted_Segments/t/notes.txt"), "not ours");

    assertThat(folder.resolve("store/t")).isEmptyDirectory();
    assertThat(store.tablesInTrash()).containsExactly("t");
    assertThat(store.listTrash("t")).containsExactly(new ListedFile(file, NOW));
    try (var channel = store.open("t", file)) {
      assertThat(channel.size()).isEqualTo(9);
    }
    store.purge("t", file);
    assertThatThrownBy(() -> store.open("t", file)).isInstanceOf(NoSuchFileException.class);
  }

  @Test
  void aBatchThatFailsLeavesNoFile() throws IOException {
    List<NewFile> files =
        List.of(
            new NewFile("a", Files.writeString(folder.resolve("a"), "there")),
            new NewFile("b", folder.resolve("absent")));

    assertThatThrownBy(() -> store.put("t", "id", files)).isInstanceOf(NoSuchFileException.class);
    assertThat(folder.resolve("store/t")).isEmptyDirectory();
  }

  private StoredFile put(String segmentName) throws IOException {
    Path file = Files.writeString(folder.resolve("new"), "123456789");
    return store.put("t", "id", List.of(new NewFile(segmentName, file))).get(0);
  }
}
