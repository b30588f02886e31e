package dev.cuvee.controller.upkeep.undo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.contentOf;

import dev.cuvee.controller.state.catalog.OutsideReplacements;
import dev.cuvee.controller.state.deepstore.DeepStore.NewFile;
import dev.cuvee.controller.upkeep.retention.RetentionManager;
import dev.cuvee.controller.upkeep.retention.RetentionSettings;
import dev.cuvee.proto.LoadedFileRecord;
import dev.cuvee.proto.SegmentRecord;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What an erasure leaves in the store, and what can be undone around it. */
class ErasureTest extends UndoFixture {
  @Test
  void takesWhatAKilledControllerWasReceiving() throws IOException {
    loadAll("a");
    Path upload = Files.createDirectories(root.resolve(".incoming/upload123"));
    Files.writeString(upload.resolve("0"), "secret");
    Files.writeString(root.resolve(".incoming/upload-456"), "secret");

    retention(store).erase("t");
    assertThat(contentsOfAllFiles()).containsExactly("a");
  }

  @Test
  void takesOrphansFromTheFutureThoughTheSweepIsOff() throws IOException {
    loadAll("a");
    now = now.plus(Duration.ofDays(1));
    storeSecret();
    now = now.minus(Duration.ofDays(1));
    RetentionSettings noSweep =
        RetentionSettings.from(
            Map.of("controller.retentionManager.untrackedSegmentDeletionEnabled", "false"));

    new RetentionManager(catalog, store, root.resolve(".incoming"), () -> now, noSweep).erase("t");
    assertThat(contentsOfAllFiles()).containsExactly("a");
  }

  @Test
  void takesTheUploadOfAReplacementWhoseSourceWasPurged() throws IOException {
    loadAll("a");
    SegmentRecord upload = SegmentRecord.newBuilder().setName("new").setFile(storeSecret()).build();
    catalog.update(
        tx -> {
          OutsideReplacements outside = new OutsideReplacements(tx, "t");
          outside.start(Set.of("a"), Set.of("new"), false);
          outside.stage(upload, LoadedFileRecord.getDefaultInstance());
        });
    merge("purge", "purged", "a");

    retention(store).erase("t");
    assertThat(contentsOfAllFiles()).containsExactly("purged");
  }

  @Test
  void aLaterMergeCanBeUndoneThoughTheClockWentBack() throws IOException {
    loadAll("a");
    retention(store).erase("t");
    now = now.minus(Duration.ofHours(1));
    merge("one", "aa", "a");

    undo("one");
    assertThat(live("t")).containsExactly("a");
  }

  private String storeSecret() throws IOException {
    NewFile file = new NewFile("lost", Files.writeString(root.resolve("new"), "secret"));
    return store.put("t", catalog.table("t").id(), List.of(file)).get(0).name();
  }

  private List<String> contentsOfAllFiles() throws IOException {
    try (Stream<Path> paths = Files.walk(root)) {
      return paths.filter(Files::isRegularFile).map(path -> contentOf(path.toFile())).toList();
    }
  }
}
