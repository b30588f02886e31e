package dev.cuvee.controller.advice.preview;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.cuvee.controller.PairingGenerator;
import dev.cuvee.controller.advice.preview.Rehearsal.Budget;
import dev.cuvee.controller.queue.tasks.TaskOrder;
import dev.cuvee.controller.state.catalog.Catalog;
import dev.cuvee.controller.state.catalog.SegmentSwap;
import dev.cuvee.controller.state.catalog.TestCatalog;
import dev.cuvee.controller.state.deepstore.DeepStore;
import dev.cuvee.controller.state.deepstore.DeepStore.NewFile;
import dev.cuvee.controller.state.deepstore.LocalDeepStore;
import dev.cuvee.controller.state.segments.SegmentRecords;
import dev.cuvee.controller.tasktype.TaskGenerator;
import dev.cuvee.controller.tasktype.TaskGenerator.Request;
import dev.cuvee.controller.work.levels.MergeRollupGenerator;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.segment.SegmentSchema;
import dev.cuvee.format.segment.SegmentSummary;
import dev.cuvee.format.segment.SegmentWriter;
import dev.cuvee.proto.SegmentRecord;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tables that are too large to be counted exactly, or read whole. */
final class RehearsalTest {
  private static final long DAY_MS = Duration.ofDays(1).toMillis();
  private static final InstantSource CLOCK =
      InstantSource.fixed(Instant.parse("2030-01-01T00:00:00Z"));
  private static final String ROLLUP =
      "'day.bucketTimePeriod': '1d', 'day.mergeType': 'rollup', 'day.roundBucketTimePeriod': '1d'";

  @TempDir Path folder;
  private final Catalog catalog = TestCatalog.open(CLOCK);
  private DeepStore store;

  @BeforeEach
  void openStore() throws IOException {
    store = new LocalDeepStore(folder.resolve("store"), CLOCK);
  }

  @Test
  void pastTheExactLimitRowsAreCloseAndCalledAnEstimate() throws IOException {
    configure(ROLLUP);
    load(0, 2 * DistinctKeys.EXACT_LIMIT, DistinctKeys.EXACT_LIMIT);
    load(1, 1_500_000, 1_000_000);
    Preview preview = preview(Budget.DEFAULT);
    assertThat(preview.buckets().get(0).figures().exact()).isTrue();
    assertThat(preview.buckets().get(0).figures().estimatedOutputRows())
        .isEqualTo(DistinctKeys.EXACT_LIMIT);
    assertThat(preview.buckets().get(1).figures().estimatedOutputRows())
        .isCloseTo(1_000_000L, withinPercentage(2));
    assertThat(preview.total().exact()).isFalse();
    assertThat(preview.losses().get(0).description()).anyMatch(line -> line.contains("about"));
  }

  @Test
  void pastTheBudgetSomeBucketsStandForTheOthers() throws IOException {
    configure(ROLLUP);
    for (int day = 0; day < 12; day++) {
      load(day, 1000, 100);
    }
    Duration ample = Duration.ofMinutes(1);
    Preview sampled = preview(new Budget(100_000, ample, ample));
    assertThat(sampled.total().estimatedOutputRows()).isEqualTo(1200);
    assertThat(sampled.total().exact()).isFalse();
    assertThat(sampled.notes()).anyMatch(note -> note.startsWith("3 of the 12 merges"));

    Preview late = preview(new Budget(100_000, Duration.ofSeconds(-1), ample));
    assertThat(late.total().estimatedOutputRows()).isEqualTo(12_000);
    assertThat(late.notes()).anyMatch(note -> note.startsWith("0 of the 12 merges"));
  }

  @Test
  void aConcatOfManyBucketsNeedsNoFileAndListsTheFirstThousand() throws IOException {
    configure(
        "'day.bucketTimePeriod': '1d', 'day.maxNumParallelBuckets': '1', 'day.maxNumRecordsPerSegment': '200000'");
    publish(IntStream.range(0, 6000).mapToObj(i -> fileless(i, i / 2, i / 2)).toList());
    Preview preview = preview(Budget.DEFAULT);
    assertThat(preview.total())
        .isEqualTo(
            new Preview.Figures(
                6000, 600_000_000, 6_000_000_000L, 3000L, 600_000_000L, 6_000_000_000L, true));
    assertThat(preview.bucketCount()).isEqualTo(3000);
    assertThat(preview.buckets()).hasSize(1000);
    assertThat(preview.notes()).hasSize(1);
  }

  @Test
  void tooManyOutputsAreRefused() {
    configure("'day.bucketTimePeriod': '1s'");
    publish(List.of(fileless(0, 0, 10_000)));
    assertThatThrownBy(() -> preview(Budget.DEFAULT))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining("too many to preview");
  }

  @Test
  void aTypeThatDoesNotMergeGetsItsInputs() throws IOException {
    configure(ROLLUP);
    publish(List.of(fileless(0, 0, 0), fileless(1, 1, 1)));
    Preview preview = preview(new PairingGenerator(), Budget.DEFAULT);
    assertThat(preview.total())
        .isEqualTo(new Preview.Figures(2, 200_000, 2_000_000, null, null, null, false));
  }

  private void configure(String keys) {
    TestCatalog.addTable(
        catalog,
        """
        {"schemaName": "t", "dimensionFieldSpecs": [{"name": "id", "dataType": "LONG"}],
         "dateTimeFieldSpecs": [{"name": "ts", "dataType": "LONG", "format": "1:MILLISECONDS:EPOCH"}]}
        """,
        """
        {'tableName': 't', 'tableType': 'OFFLINE', 'segmentsConfig': {'timeColumnName': 'ts'},
         'task': {'taskTypeConfigsMap': {'MergeRollupTask': {%s}}}}
        """
            .formatted(keys)
            .replace('\'', '"'));
  }

  private void load(int day, int rows, int distinctIds) throws IOException {
    SegmentSchema schema = catalog.table("t").config().segmentSchema();
    List<ColumnVector> vectors = schema.columns().stream().map(ColumnVector::new).toList();
    for (ColumnVector vector : vectors) {
      boolean isId = vector.column().name().equals("id");
      for (int row = 0; row < rows; row++) {
        vector.addLong(isId ? row % distinctIds : day * DAY_MS + row);
      }
    }
    Path file = folder.resolve(day + ".parquet");
    SegmentSummary summary;
    try (SegmentWriter writer = new SegmentWriter(file, schema)) {
      writer.write(vectors);
      summary = writer.finish();
    }
    var stored = store.put("t", "id", List.of(new NewFile("day" + day, file))).get(0);
    publish(List.of(SegmentRecords.describe("day" + day, stored, summary, Instant.EPOCH).build()));
  }

  private static SegmentRecord fileless(int number, int firstDay, int lastDay) {
    return SegmentRecord.newBuilder()
        .setName("s" + number)
        .setFile("s" + number + ".parquet")
        .setRows(100_000)
        .setBytes(1_000_000)
        .setStartMs(firstDay * DAY_MS)
        .setEndMs(lastDay * DAY_MS)
        .build();
  }

  private void publish(List<SegmentRecord> segments) {
    catalog.update(tx -> tx.swap("t", SegmentSwap.publish(List.of(), segments)));
  }

  private Preview preview(Budget budget) throws IOException {
    return preview(new MergeRollupGenerator(), budget);
  }

  private Preview preview(TaskGenerator generator, Budget budget) throws IOException {
    Instant now = CLOCK.instant();
    return new Rehearsal(
            generator,
            TaskOrder.manual(generator.taskType(), Set.of("t"), ""),
            new Request(catalog.table("t"), Set.of(), List.of(), now, now),
            store,
            CLOCK,
            budget)
        .run();
  }
}
