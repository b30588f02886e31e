package dev.cuvee.controller.advice.preview;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.cuvee.controller.advice.preview.DryRun.Budget;
import dev.cuvee.controller.state.deepstore.DeepStore;
import dev.cuvee.controller.work.levels.MergeRollupGenerator;
import dev.cuvee.format.MemoryBudget;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The estimated bytes are held against those that the engine then writes. */
final class ByteEstimatorTest {
  private static final long HOUR_MS = 3_600_000;
  private static final String FIELDS =
      """
      'dimensionFieldSpecs': [{'name': 'user', 'dataType': 'STRING'}, {'name': 'page', 'dataType': 'LONG'}],
      'metricFieldSpecs': [{'name': 'n', 'dataType': 'LONG'}]
      """;
  private static final String DAILY = "'day.bucketTimePeriod': '1d'";
  private static final String ROLLUP =
      DAILY
          + ", 'day.mergeType': 'rollup', 'day.roundBucketTimePeriod': '6h', 'day.eraseDimensionValues': 'user'";

  @TempDir Path folder;
  private final SplittableRandom random = new SplittableRandom(1);

  /** In a small sample nearly every row has a user of its own, and takes far more room. */
  @Test
  void aSortThatPaysOnlyAmongManyRowsIsSeen() throws IOException {
    PreviewedTable table = load(DAILY + ", 'day.sortBy': 'user'", 24, 50_000, 300_000);
    assertClose(table, table.preview(Budget.DEFAULT));
  }

  @Test
  void helperColumnsAndGrownSumsCountThroughTwoLevels() throws IOException {
    PreviewedTable table =
        load(
            ROLLUP + ", 'n.aggregationType': 'avg', 'month.bucketTimePeriod': 'P1M'",
            48,
            1000,
            500);
    assertClose(table, table.preview(Budget.DEFAULT));
  }

  @Test
  void aRemoteStoreGivesTheSameAnswer() throws IOException {
    PreviewedTable table = load(ROLLUP, 2, 50_000, 50_000);
    DeepStore remote =
        (DeepStore)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {DeepStore.class},
                (proxy, method, arguments) ->
                    method.getName().equals("localFolder")
                        ? Optional.empty()
                        : method.invoke(table.store, arguments));
    Preview preview = table.preview(new MergeRollupGenerator(), remote, Budget.DEFAULT);
    assertThat(preview).isEqualTo(table.preview(Budget.DEFAULT));
    assertClose(table, preview);
  }

  @Test
  void aPreviewThatGetsNoMemoryEndsAtItsDeadlineAndSaysSo() throws IOException {
    PreviewedTable table = load(ROLLUP, 2, 100, 10);
    Duration brief = Duration.ofMillis(50);
    try (var unused = MemoryBudget.PROCESS.reserve(MemoryBudget.PROCESS.totalBytes(), "The test")) {
      assertThat(table.preview(new Budget(1_000_000, brief, brief, Duration.ofMinutes(1))).notes())
          .anyMatch(note -> note.startsWith("0 of the 1 merges"))
          .anyMatch(note -> note.contains("not tried out"));
    }
    assertThat(table.tempDir).isEmptyDirectory();
  }

  private PreviewedTable load(String keys, int hours, int rowsPerHour, int users)
      throws IOException {
    PreviewedTable table = new PreviewedTable(folder, FIELDS, keys);
    for (int hour = 0; hour < hours; hour++) {
      long startMs = hour * HOUR_MS;
      table.load(
          rowsPerHour,
          row -> {
            String user = Long.toHexString(random.nextInt(users) * 0x9E3779B97F4A7C15L);
            return List.of(user, random.nextInt(2000), random.nextInt(1000), startMs);
          });
    }
    return table;
  }

  private static void assertClose(PreviewedTable table, Preview preview) throws IOException {
    Volume written = table.merge();
    assertThat(preview.total().estimatedOutputRows()).isEqualTo(written.rows());
    assertThat(preview.total().estimatedOutputBytes())
        .isCloseTo(written.bytes(), withinPercentage(15));
    assertThat(table.tempDir).isEmptyDirectory();
  }
}
