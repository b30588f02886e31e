package dev.cuvee.it.lake;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.ImmutableRangeSet;
import com.google.common.collect.Streams;
import dev.cuvee.cli.Shell;
import dev.cuvee.iceberg.lake.LakeCatalog;
import dev.cuvee.iceberg.lake.LakeIO;
import dev.cuvee.iceberg.lake.Reach;
import dev.cuvee.iceberg.maintain.Batch;
import dev.cuvee.iceberg.maintain.Committer;
import dev.cuvee.iceberg.maintain.JobMaker;
import dev.cuvee.iceberg.maintain.Listing;
import dev.cuvee.iceberg.maintain.Planner;
import dev.cuvee.iceberg.maintain.Policy;
import dev.cuvee.iceberg.rewrite.OutputNames;
import dev.cuvee.iceberg.rewrite.Rewriter;
import dev.cuvee.iceberg.rewrite.Workplace;
import dev.cuvee.proto.LakeResult;
import dev.cuvee.proto.LakeRewrite;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.commons.io.function.IORunnable;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Other writers and lost messages come between a rewrite and its commit. */
class CommitRulesTest {
  @TempDir static Path folder;
  private static Lake lake;

  @BeforeAll
  static void start() throws Exception {
    lake = new Lake(folder, /* inS3= */ false);
  }

  @AfterAll
  static void stop() throws Exception {
    lake.close();
  }

  @AfterEach
  void everyInterferenceTookPlace() {
    assertThat(lake.interferences).isEmpty();
  }

  /** Returns the rows that the table has just after the other writer's change. */
  private static List<String> compactDuring(
      Events events, IORunnable otherWriter, String... settings) throws IOException {
    List<String> expected = new ArrayList<>();
    lake.interferences.add(
        deliver -> {
          otherWriter.run();
          expected.addAll(events.rows.all());
          deliver.run();
          return true;
        });
    lake.compact(events.table, settings);
    assertThat(lake.strayOutputs(events.table)).isEmpty();
    return expected;
  }

  private static List<String> proofs(Table table) {
    return Streams.stream(table.snapshots())
        .flatMap(snapshot -> Stream.ofNullable(snapshot.summary().get("cuvee.proof")))
        .map(proof -> proof.replaceAll(", checksum \\p{XDigit}{16}", ""))
        .toList();
  }

  @Test
  void anAppendIsNoConflict() throws IOException {
    Events events = new Events(lake, 2).add(0).add(0);
    List<String> expected = compactDuring(events, () -> events.add(1));

    assertThat(events.rows.all()).hasSize(12).isEqualTo(expected);
    assertThat(proofs(events.table)).containsExactly("8 rows in, 0 deleted, 0 folded, 8 out");
  }

  @Test
  void anEqualityDeleteIsNoConflictAndStillHitsTheRows() throws IOException {
    Events events = new Events(lake, 2).add(0).add(0);
    List<String> expected =
        compactDuring(
            events,
            () -> events.rows.deleteEqual(events.rows.files().get(0), "id", List.of(1L, 6L)));

    assertThat(events.rows.all()).hasSize(6).isEqualTo(expected);
    assertThat(proofs(events.table))
        .containsExactly(
            "8 rows in, 0 deleted, 0 folded, 8 out", "8 rows in, 2 deleted, 0 folded, 6 out");
  }

  @Test
  void twoEqualityDeletesThatComeMeanwhileBothLast() throws IOException {
    Events events = new Events(lake, 2).add(0).add(0);
    List<String> expected =
        compactDuring(
            events,
            () -> {
              events.rows.deleteEqual(events.rows.files().get(0), "id", List.of(1L));
              events.rows.deleteEqual(events.rows.files().get(0), "id", List.of(6L));
            });

    assertThat(events.rows.all()).hasSize(6).isEqualTo(expected);
  }

  @Test
  void anEqualityDeleteIsNotLostOnRowsThatLeaveTheirPartition() throws IOException {
    Events events = new Events(lake, 2).add(0).add(0);
    events.table.updateSpec().addField("city").commit();
    List<String> expected =
        compactDuring(
            events, () -> events.rows.deleteEqual(events.rows.files().get(0), "id", List.of(1L)));

    assertThat(events.rows.all()).hasSize(7).isEqualTo(expected);
    assertThat(proofs(events.table)).containsExactly("8 rows in, 1 deleted, 0 folded, 7 out");
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void aPositionDeleteHasOnlyItsGroupPlannedAgain(int version) throws IOException {
    Events events = new Events(lake, version).add(0, 1).add(0, 1);
    List<String> expected =
        compactDuring(events, () -> events.rows.deletePositions(events.rows.files().get(0), 2));

    assertThat(events.rows.all()).hasSize(15).isEqualTo(expected);
    assertThat(proofs(events.table))
        .containsExactly(
            "8 rows in, 0 deleted, 0 folded, 8 out", "8 rows in, 1 deleted, 0 folded, 7 out");
    assertThat(events.table.currentSnapshot().summary()).containsEntry("total-delete-files", "0");
  }

  @Test
  void aDeletedFileIsNotBroughtBack() throws IOException {
    Events events = new Events(lake, 1).add(0).add(0).add(0);
    List<String> expected =
        compactDuring(
            events, () -> events.table.newDelete().deleteFile(events.rows.files().get(0)).commit());

    assertThat(events.rows.all()).hasSize(8).isEqualTo(expected);
  }

  @Test
  void aRollupMeetsAnotherCompaction() throws IOException {
    Events events = new Events(lake, 2).add(0).add(0);
    // The first request only tags the inputs.
    lake.interferences.add(
        deliver -> {
          deliver.run();
          return true;
        });
    compactDuring(events, () -> lake.compact(events.table), Events.hourlyWith());

    assertThat(events.rows.all()).isEqualTo(Events.hourly(0, 2));
    assertThat(events.table.refs())
        .as("main, and the two tags of the rollup that was committed")
        .hasSize(3);
  }

  @Test
  void aRollupDoesNotBringBackARowThatIsDeletedMeanwhile() throws IOException {
    Events events = new Events(lake, 2).add(0);
    compactDuring(
        events,
        () -> events.rows.deletePositions(events.rows.files().get(0), 0, 1),
        Events.hourlyWith());

    assertThat(events.rows.all()).containsExactly(Events.hourly(0, 1).get(1));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aLostMessageLeadsToOneCommit(boolean arrives) throws IOException {
    Events events = new Events(lake, 2).add(0).add(0);
    List<String> before = events.rows.all();
    lake.interferences.add(
        deliver -> {
          if (arrives) {
            deliver.run();
          }
          return false;
        });

    assertThat(lake.compact(events.table).path("filesIn").asInt()).isEqualTo(2);
    assertThat(events.rows.all()).isEqualTo(before);
    assertThat(proofs(events.table)).hasSize(1);
    assertThat(lake.strayOutputs(events.table)).isEmpty();
  }

  @Test
  void whileTheOutcomeIsUnknownTheOutputsStay() throws IOException {
    Events events = new Events(lake, 2).add(0).add(0);
    lake.interferences.addAll(Collections.nCopies(3, deliver -> false));

    assertThat(
            new Shell()
                .run(
                    Stream.concat(
                            Stream.of("iceberg", "compact"),
                            lake.flags(Lake.nameOf(events.table)).stream())
                        .toArray()))
        .isEqualTo(1);
    assertThat(events.rows.files()).hasSize(2);
    assertThat(lake.strayOutputs(events.table)).hasSize(1);
  }

  @Test
  void aResultWhoseProofFailsIsNotCommitted(@TempDir Path scratch) throws IOException {
    Events events = new Events(lake, 2).add(0).add(0);
    try (LakeCatalog catalog = new LakeCatalog(lake.uri, lake.properties, Reach.ANYWHERE)) {
      Table table = catalog.load(Lake.nameOf(events.table));
      Listing listing = Listing.of(table, Policy.COMPACT);
      Batch batch =
          Planner.plan(listing, Policy.COMPACT, ImmutableRangeSet.of(), Instant.now())
              .batches()
              .get(0);
      List<Consumer<LakeRewrite.Builder>> faults =
          List.of(
              rewrite -> rewrite.setChecksum(rewrite.getChecksum() + 1),
              rewrite -> rewrite.getOutputsBuilder(0).setRows(7),
              rewrite -> rewrite.setDeletedRows(1).getOutputsBuilder(0).setRows(7),
              rewrite -> rewrite.setFoldedRows(1).getOutputsBuilder(0).setRows(7));
      for (Consumer<LakeRewrite.Builder> fault : faults) {
        LakeResult.Builder result =
            Rewriter.run(
                new JobMaker(listing, Policy.COMPACT).describe(batch, OutputNames.attemptId("a")),
                new Workplace(LakeIO.of(table).files(), scratch, 1, 64 << 20, rows -> {}))
                .toBuilder();
        LakeResult sound = result.build();
        fault.accept(result.getRewritesBuilder(0));

        assertThatThrownBy(
                new Committer(
                        table, listing, result.build(), new Committer.Author("task", Duration.ZERO))
                    ::commit)
            .hasMessageMatching(".*(do not add up|checksum is not).*");
        assertThat(
                new Committer(table, listing, sound, new Committer.Author("task", Duration.ZERO))
                    .commit()
                    .getFilesOut())
            .as("files of a repeat, after the outputs were deleted")
            .isZero();
      }
    }
    assertThat(events.rows.files()).hasSize(2);
    assertThat(lake.strayOutputs(events.table)).isEmpty();
  }
}
