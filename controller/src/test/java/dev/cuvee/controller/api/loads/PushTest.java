package dev.cuvee.controller.api.loads;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cuvee.controller.api.loads.IngestFixture.Upload;
import dev.cuvee.controller.state.catalog.SegmentMarks;
import dev.cuvee.controller.state.catalog.SegmentSwap;
import dev.cuvee.controller.state.catalog.TestCatalog;
import dev.cuvee.proto.SegmentRecord;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Segments built elsewhere: how they are checked, and which of them are new. */
class PushTest {
  private IngestFixture api;
  private Upload first;
  private Upload second;

  @BeforeEach
  void start(@TempDir Path folder) throws IOException {
    api = new IngestFixture(folder);
    first = api.segment("/eu/a.csv", "19000,1", "19010,2");
    second = api.segment("/us/a.csv", "19000,3", "19010,4");
  }

  @AfterEach
  void stop() {
    api.close();
  }

  @Test
  void filesThatProposeOneNameAreAllKept() throws Exception {
    assertThat(api.push(first, second).outcomes()).containsExactly("added", "added");
    assertThat(api.push(api.segment("/uk/a.csv", "19000,5", "19010,6")).outcomes())
        .containsExactly("added");
    assertThat(api.values()).containsExactlyInAnyOrder(1L, 2L, 3L, 4L, 5L, 6L);
    assertThat(api.live())
        .extracting(SegmentRecord::getName)
        .contains("t_0")
        .doesNotHaveDuplicates();
  }

  /** A running purge leaves later uploads alone, and would report success with these rows left. */
  @Test
  void aRepairedSegmentIsNoLaterUpload() throws Exception {
    api.push(first);
    SegmentRecord damaged = api.live().get(0);
    api.catalog.update(
        tx ->
            new SegmentMarks(tx, "t")
                .setQuarantine(damaged.getFile(), Optional.of("It is cut short")));

    assertThat(api.push(first).outcomes()).containsExactly("replaced");
    assertThat(api.live().get(0).getFirstVersion())
        .isPositive()
        .isEqualTo(damaged.getAddedVersion());
  }

  @Test
  void aRerunChangesNothingEvenAfterARollupAndItsCleanUp() throws Exception {
    api.push(first, second);
    long version = api.table().version();
    assertThat(api.push(first, second).outcomes()).containsExactly("unchanged", "unchanged");
    assertThat(api.table().version()).isEqualTo(version);
    assertThat(api.filesOnDisk()).isEqualTo(2);

    SegmentRecord merged = api.mergeAndCleanUp(Duration.ofDays(20).toMillis());
    assertThat(api.push(first, second).outcomes()).containsExactly("unchanged", "unchanged");
    assertThat(api.live()).containsExactly(merged);
  }

  @Test
  void aMovedFileIsKnownByItsContentAndThenByItsNewPath() throws Exception {
    api.push(first);
    assertThat(api.push(api.segment("/new/a.csv", "19000,1", "19010,2")).outcomes())
        .containsExactly("unchanged");
    assertThat(api.push(api.segment("/new/a.csv", "19000,1", "19010,9")).outcomes())
        .containsExactly("replaced");
    assertThat(api.values()).containsExactly(1L, 9L);
  }

  @Test
  void twoFilesOfEqualContentLoadOnceEach() throws Exception {
    Upload twin = api.segment("/us/a.csv", "19000,1", "19010,2");
    api.push(twin, first);
    api.push(first, twin);
    assertThat(api.values()).containsExactly(1L, 2L, 1L, 2L);
  }

  @Test
  void aRotatedFileIsNotCorrectedByItsSuccessor() throws Exception {
    api.push(first);
    Upload successor = api.segment("/eu/a.csv", "19001,3", "19010,4");
    Upload rotated = api.segment("/eu/a.1.csv", "19000,1", "19010,2");
    assertThat(api.push(successor, rotated).outcomes()).containsExactly("added", "unchanged");
    assertThat(api.values()).containsExactly(1L, 2L, 3L, 4L);
  }

  @Test
  void aCorrectedFileReplacesItsSegmentUnderTheSameName() throws Exception {
    api.push(first, second);
    Upload corrected = api.segment("/eu/a.csv", "19000,1", "19010,7", "19040,8");
    assertThat(api.push(corrected, second).outcomes()).containsExactly("replaced", "unchanged");
    assertThat(api.values()).containsExactlyInAnyOrder(1L, 7L, 8L, 3L, 4L);
    assertThat(api.table().liveSegmentNamed("t_0").orElseThrow().getRows()).isEqualTo(3);
    assertThat(api.table().loadedFiles()).hasSize(2);
  }

  @Test
  void aPathUsedAgainForLaterTimesAddsRows() throws Exception {
    api.push(first);
    assertThat(api.push(api.segment("/eu/a.csv", "19010,3", "19020,4")).outcomes())
        .containsExactly("added");
    assertThat(api.push(api.segment("/eu/a.csv", "19019,5", "19030,6")).error())
        .startsWith("409")
        .contains("partly overlap");
    assertThat(api.values()).containsExactly(1L, 2L, 3L, 4L);
  }

  @Test
  void aCorrectionOfMergedRowsRefusesTheWholeJobAndNamesTheRange() throws Exception {
    api.push(first);
    SegmentRecord merged = api.mergeAndCleanUp(0);
    Upload corrected = api.segment("/eu/a.csv", "19000,1", "19010,7");
    assertThat(api.push(second, corrected).error())
        .startsWith("409 file:/eu/a.csv")
        .contains("2022-01-08T00:00:00Z/2022-01-18T00:00:00Z");
    assertThat(api.live()).containsExactly(merged);
    assertThat(api.filesOnDisk()).isEqualTo(1);

    api.deleteAll();
    assertThat(api.push(second, corrected).outcomes()).containsExactly("added", "added");
    assertThat(api.table().loadedFiles()).hasSize(2);
  }

  @Test
  void aFileWhoseMergedRowsArePartlyGoneIsNotLoadedAgainButSaysSo() throws Exception {
    api.push(first);
    SegmentRecord merged = api.mergeAndCleanUp(0);
    SegmentRecord lastDay =
        merged.toBuilder().setFile("rest").setStartMs(merged.getEndMs()).build();
    api.catalog.update(tx -> tx.swap("t", SegmentSwap.publish(List.of(merged), List.of(lastDay))));
    assertThat(api.push(first).body().at("/segments/0/notes/0").asText())
        .contains("some of the file's rows were deleted", "2022-01-08T00:00:00Z/");
    assertThat(api.live()).extracting(SegmentRecord::getFile).containsExactly("rest");
  }

  @Test
  void oneFileReplacesADayOfTwoSegmentsInOneVersion() throws Exception {
    api.push(
        api.segment("/a.csv", "19000,1"),
        api.segment("/b.csv", "19000,2"),
        api.segment("/next.csv", "19001,4"));
    long version = api.table().version();

    api.post(
        "/v2/segments/batch?tableName=t&count=1&replace=2022-01-08/2022-01-09",
        "application/zip",
        IngestFixture.zip(api.segment("/day.csv", "19000,8")));

    assertThat(api.values()).containsExactly(8L, 4L);
    assertThat(api.table().version()).isEqualTo(version + 1);
  }

  @Test
  void aDeletedSegmentCanBeLoadedAgain() throws Exception {
    api.push(first);
    api.deleteAll();
    api.push(first);
    assertThat(api.values()).containsExactly(1L, 2L);
  }

  @Test
  void twoVersionsOfAFileCannotComeTogether() throws Exception {
    assertThat(api.push(first, api.segment("/eu/a.csv", "19000,1", "19010,7")).error())
        .startsWith("409")
        .contains("two versions of file:/eu/a.csv");
  }

  @Test
  void aSegmentThatIsFlippedOrCutAnywhereIsRefused() throws Exception {
    byte[] whole = first.content();
    Random random = new Random(8);
    for (int step = 0; step < whole.length; step += 24) {
      for (int at : List.of(step, whole.length - 1 - step / 24)) {
        byte[] flipped = whole.clone();
        flipped[at] ^= (byte) (1 << random.nextInt(8));
        byte[] damaged = at == step || random.nextBoolean() ? flipped : Arrays.copyOf(whole, at);
        assertThat(api.push(new Upload("bad.parquet", damaged)).error())
            .startsWith("400 Segment bad cannot be read");
      }
    }
    assertThat(api.filesOnDisk()).isZero();
  }

  @Test
  void oneDamagedSegmentOrACutArchivePublishesNothing() throws Exception {
    byte[] damaged = second.content().clone();
    damaged[30] ^= 1;
    assertThat(api.push(first, new Upload("bad.parquet", damaged)).error())
        .startsWith("400 Segment bad cannot be read");

    String path = "/v2/segments/batch?tableName=t&count=2";
    byte[] archive = IngestFixture.zip(first, second);
    assertThat(api.post(path, "application/zip", Arrays.copyOf(archive, 200)).code())
        .isEqualTo(400);
    assertThat(api.post(path, "application/zip", IngestFixture.zip(first)).code()).isEqualTo(400);
    assertThat(api.live()).isEmpty();
    assertThat(api.filesOnDisk()).isZero();
  }

  @Test
  void aSegmentOfAnotherSchemaIsRefused() throws Exception {
    TestCatalog.addTable(
        api.catalog,
        IngestFixture.SCHEMA.replace("EPOCH|DAYS", "EPOCH|HOURS"),
        IngestFixture.CONFIG);
    assertThat(api.push(first).error()).startsWith("400").contains("another time format");
    TestCatalog.addTable(
        api.catalog, IngestFixture.SCHEMA.replace("LONG", "BYTES"), IngestFixture.CONFIG);
    assertThat(api.push(first).error()).contains("column 'n' is LONG, but the table stores BYTES");
  }

  @Test
  void takesOneSegmentAsAFormButNotAPinotArchive() throws Exception {
    String path = "/v2/segments?tableName=t&tableType=OFFLINE";
    for (int time = 0; time < 2; time++) {
      assertThat(api.postForm(path, first).body().path("status").asText())
          .isEqualTo("Successfully uploaded segment: t_0 of table: t_OFFLINE");
    }
    assertThat(api.values()).containsExactly(1L, 2L);
    Upload archive = new Upload("t_0.tar.gz", new byte[] {0x1f, (byte) 0x8b, 8, 0});
    assertThat(api.postForm(path, archive).error()).startsWith("400").contains("Pinot's segments");
  }
}
