package dev.cuvee.controller.work.levels;

import static dev.cuvee.controller.work.levels.ModelTable.DAY;
import static dev.cuvee.controller.work.levels.ModelTable.HOUR;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cuvee.controller.state.catalog.HeadWriter;
import dev.cuvee.controller.work.levels.ModelTable.Row;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class MergeDelayTest {
  private static final String DAILY = "day.bucketTimePeriod=1d day.bufferTimePeriod=1d";

  private static Map<String, Long> delays(ModelTable table, long nowMs) {
    return MergeDelay.bucketsByLevel(table.snapshot(), Instant.ofEpochMilli(nowMs));
  }

  private static void addTwo(ModelTable table, long timeMs) {
    table.add("a" + timeMs, timeMs, timeMs, 1);
    table.add("b" + timeMs, timeMs, timeMs, 1);
  }

  @Test
  void itGrowsWithTheClockUpToTheNewestDataThoughNothingRuns() {
    ModelTable table = new ModelTable(DAILY);
    table.setNow(1000 * DAY);
    assertThat(delays(table, 1000 * DAY)).isEqualTo(Map.of("day", 0L));
    addTwo(table, 1000 * DAY);
    addTwo(table, 1001 * DAY);
    addTwo(table, 1004 * DAY);

    assertThat(delays(table, 1002 * DAY - 1)).containsEntry("day", 0L);
    assertThat(delays(table, 1002 * DAY)).containsEntry("day", 1L);
    assertThat(delays(table, 1005 * DAY)).containsEntry("day", 2L);
    assertThat(delays(table, 2000 * DAY)).containsEntry("day", 5L);
    table.change(tx -> new HeadWriter(tx, "t").clearWatermarks("MergeRollupTask"));
    assertThat(delays(table, 2000 * DAY)).containsEntry("day", 5L);
  }

  @Test
  void bucketsThatNeedNothingAreNoDelayThoughTheStoredWatermarkIsOld() {
    ModelTable table = new ModelTable(DAILY);
    table.setNow(1000 * DAY);
    for (int day = 1000; day < 1040; day++) {
      table.add("alone" + day, day * DAY, day * DAY + HOUR, 2);
    }
    assertThat(table.watermarks()).containsEntry("day", 999 * DAY);
    assertThat(delays(table, 2000 * DAY)).containsEntry("day", 0L);
  }

  @Test
  void lateDataBringsItBackAndOptedOutDataDoesNot() {
    ModelTable table = new ModelTable(DAILY);
    addTwo(table, 1000 * DAY);
    addTwo(table, 1003 * DAY);
    table.drain();
    table.add("kept", List.of(Row.at(1500 * DAY, 0)), Map.of("shouldNotMerge", "true"));
    assertThat(delays(table, 2000 * DAY)).containsEntry("day", 0L);

    table.add("late", 1000 * DAY, 1000 * DAY, 1);
    assertThat(delays(table, 2000 * DAY)).containsEntry("day", 4L);
  }

  @Test
  void eachLevelCountsItsOwnBucketsToTheEndOfTheLongestSegment() {
    ModelTable table = new ModelTable(DAILY + " month.bucketTimePeriod=P1M");
    long januaryMs = Instant.parse("2023-01-01T00:00:00Z").toEpochMilli();
    table.add("quarter", januaryMs, januaryMs + 90 * DAY - 1, 9);
    table.add("short", januaryMs + DAY, januaryMs + DAY, 1);

    assertThat(delays(table, 20_000 * DAY)).isEqualTo(Map.of("day", 90L, "month", 3L));
    table.drain();
    assertThat(delays(table, 20_000 * DAY)).isEqualTo(Map.of("day", 0L, "month", 0L));
  }
}
