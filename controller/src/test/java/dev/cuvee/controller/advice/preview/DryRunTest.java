package dev.cuvee.controller.advice.preview;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.cuvee.controller.PairingGenerator;
import dev.cuvee.controller.advice.preview.DryRun.Budget;
import dev.cuvee.engine.count.DistinctKeys;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.proto.SegmentRecord;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tables that are too large to be counted exactly or read whole, and what a preview may spend. */
final class DryRunTest {
  private static final long DAY_MS = Duration.ofDays(1).toMillis();
  private static final Duration AMPLE = Duration.ofMinutes(1);
  private static final String ID = "'dimensionFieldSpecs': [{'name': 'id', 'dataType': 'LONG'}]";
  private static final String ROLLUP =
      "'day.bucketTimePeriod': '1d', 'day.mergeType': 'rollup', 'day.roundBucketTimePeriod': '1d'";

  @TempDir Path folder;
  private PreviewedTable table;

  @Test
  void pastTheExactLimitRowsAreCloseAndCalledAnEstimate() throws IOException {
    configure(ROLLUP);
    load(0, 2 * DistinctKeys.EXACT_LIMIT, DistinctKeys.EXACT_LIMIT);
    load(1, 1_500_000, 1_000_000);
    Preview preview = table.preview(Budget.DEFAULT);
    assertThat(preview.listings().buckets().get(0).figures().exact()).isTrue();
    assertThat(preview.listings().buckets().get(0).figures().estimatedOutputRows())
        .isEqualTo(DistinctKeys.EXACT_LIMIT);
    assertThat(preview.listings().buckets().get(1).figures().estimatedOutputRows())
        .isCloseTo(1_000_000L, withinPercentage(2));
    assertThat(preview.total().exact()).isFalse();
    assertThat(preview.losses().get(0).description()).anyMatch(line -> line.contains("about"));
  }

  @Test
  void aSegmentThatSpansTwoDaysGivesEachMergeOnlyItsOwnRows() throws IOException {
    configure(ROLLUP);
    for (int day = 0; day < 4; day++) {
      long noonMs = day * DAY_MS + DAY_MS / 2;
      int firstId = 50 * day;
      table.load(1000, row -> List.of(firstId + row % 100, noonMs + row * (DAY_MS / 1000)));
    }
    Preview preview = table.preview(Budget.DEFAULT);
    assertThat(preview.total().exact()).isTrue();
    assertThat(preview.listings().buckets())
        .extracting(bucket -> bucket.figures().estimatedOutputRows())
        .containsExactly(100L, 150L, 150L, 150L, 100L);
  }

  @Test
  void pastTheBudgetSomeBucketsStandForTheOthers() throws IOException {
    configure(ROLLUP);
    for (int day = 0; day < 12; day++) {
      load(day, 1000, 100);
    }
    Preview sampled = table.preview(new Budget(100_000, AMPLE, AMPLE, AMPLE));
    assertThat(sampled.total().estimatedOutputRows()).isEqualTo(1200);
    assertThat(sampled.total().exact()).isFalse();
    assertThat(sampled.notes()).anyMatch(note -> note.startsWith("3 of the 12 merges"));

    Preview late = table.preview(new Budget(100_000, Duration.ofSeconds(-1), AMPLE, AMPLE));
    assertThat(late.total().estimatedOutputRows()).isEqualTo(12_000);
    assertThat(late.notes()).anyMatch(note -> note.startsWith("0 of the 12 merges"));
  }

  @Test
  void aConcatOfManyBucketsNeedsNoFileAndListsTheFirstThousand() throws IOException {
    configure(
        "'day.bucketTimePeriod': '1d', 'day.maxNumParallelBuckets': '1', 'day.maxNumRecordsPerSegment': '200000'");
    table.publish(IntStream.range(0, 6000).mapToObj(i -> fileless(i, i / 2, i / 2)).toList());
    Preview preview = table.preview(Budget.DEFAULT);
    assertThat(preview.total())
        .isEqualTo(
            new Preview.Figures(
                6000, 600_000_000, 6_000_000_000L, 3000L, 600_000_000L, 6_000_000_000L, true));
    assertThat(preview.listings().bucketCount()).isEqualTo(3000);
    assertThat(preview.listings().buckets()).hasSize(1000);
    assertThat(preview.notes()).hasSize(1);
  }

  @Test
  void tooManyOutputsAreRefused() throws IOException {
    configure("'day.bucketTimePeriod': '1s'");
    table.publish(List.of(fileless(0, 0, 10_000)));
    assertThatThrownBy(() -> table.preview(Budget.DEFAULT))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining("too many to preview");
  }

  @Test
  void aTypeThatDoesNotMergeGetsItsInputs() throws IOException {
    configure(ROLLUP);
    table.publish(List.of(fileless(0, 0, 0), fileless(1, 1, 1)));
    Preview preview = table.preview(new PairingGenerator(), table.store, Budget.DEFAULT);
    assertThat(preview.total())
        .isEqualTo(new Preview.Figures(2, 200_000, 2_000_000, null, null, null, false));
  }

  private void configure(String keys) throws IOException {
    table = new PreviewedTable(folder, ID, keys);
  }

  private void load(int day, int rows, int distinctIds) throws IOException {
    table.load(rows, row -> List.of(row % distinctIds, day * DAY_MS + row));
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
}
