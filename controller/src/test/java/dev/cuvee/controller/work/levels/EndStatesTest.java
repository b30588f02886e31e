package dev.cuvee.controller.work.levels;

import static dev.cuvee.controller.work.levels.LevelPlanningTest.addMonths;
import static dev.cuvee.controller.work.levels.ModelTable.DAY;
import static dev.cuvee.controller.work.levels.ModelTable.HOUR;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cuvee.controller.state.catalog.HeadWriter;
import dev.cuvee.controller.state.catalog.OutsideReplacements;
import dev.cuvee.controller.state.catalog.SegmentSwap;
import dev.cuvee.controller.work.levels.ModelTable.Row;
import dev.cuvee.proto.LineageEntry;
import dev.cuvee.proto.SegmentRecord;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Histories in which compactors are known to stall or go wrong, and where one task takes them. */
class EndStatesTest {
  private static final String DAILY = "daily.bucketTimePeriod=1d daily.bufferTimePeriod=2d ";
  private static final String MONTHLY =
      "monthly.mergeType=rollup monthly.bucketTimePeriod=30d monthly.bufferTimePeriod=30d ";

  private static void addPair(ModelTable table, int day) {
    table.add("a" + day, day * DAY, day * DAY + HOUR, 5);
    table.add("b" + day, day * DAY + 2 * HOUR, day * DAY + 20 * HOUR, 5);
  }

  @Test
  void aMergedDayUsesNoSlot() {
    ModelTable table = new ModelTable(DAILY + "daily.maxNumParallelBuckets=3");
    List.of(1, 3).forEach(day -> addPair(table, day));
    table.drain();
    List.of(2, 4, 5, 6).forEach(day -> addPair(table, day));

    assertThat(table.plannedInputs()).containsExactly("a2+b2", "a4+b4", "a5+b5");
  }

  @Test
  void anUnfinishedReplacementHoldsUpNoMerge() {
    ModelTable table = new ModelTable(DAILY);
    addPair(table, 1);
    table.change(tx -> new OutsideReplacements(tx, "t").start(Set.of("a1"), Set.of("m"), false));

    assertThat(table.plannedInputs()).containsExactly("a1+b1");
  }

  @Test
  void aRunningBucketHoldsUpNoOtherOfItsLevel() {
    ModelTable table = new ModelTable(DAILY);
    addPair(table, 1);
    table.start();
    addPair(table, 4);

    assertThat(table.plannedInputs()).containsExactly("a4+b4");
  }

  @Test
  void aRevertedMergeIsPlannedAgain() {
    ModelTable table = new ModelTable(DAILY);
    addPair(table, 1);
    table.drain();
    LineageEntry merge = table.snapshot().lineage().iterator().next();
    table.change(tx -> new OutsideReplacements(tx, "t").revert(merge.getId(), false));

    assertThat(table.watermarks()).isEqualTo(Map.of("daily", DAY));
    assertThat(table.plannedInputs()).containsExactly("a1+b1");
  }

  @Test
  void aSegmentOverwrittenDuringItsMergeStays() {
    ModelTable table = new ModelTable(DAILY);
    addPair(table, 1);
    Runnable commit = table.execute(table.start().get(0));
    SegmentRecord old = table.segments().get(0);
    SegmentRecord corrected = old.toBuilder().setFile("corrected").build();
    table.change(tx -> tx.swap("t", SegmentSwap.publish(List.of(old), List.of(corrected))));

    assertThatThrownBy(commit::run).hasMessageContaining("a1 of table t was already replaced");
    assertThat(table.snapshot().isLive("corrected")).isTrue();
  }

  @Test
  void monthsAreCutAtHundredDayBordersAndAtTheRowLimits() {
    ModelTable table =
        new ModelTable(
            "c.bucketTimePeriod=100d c.maxNumRecordsPerTask=47 c.maxNumRecordsPerSegment=47");
    addMonths(table, "M", 1, 12);
    table.drain();

    assertThat(table.rows()).hasSize(365).doesNotHaveDuplicates();
    assertThat(table.segments())
        .hasSizeLessThanOrEqualTo(12)
        .allMatch(segment -> segment.getRows() <= 47)
        .allMatch(
            segment -> segment.getStartMs() / (100 * DAY) == segment.getEndMs() / (100 * DAY));
  }

  @Test
  void theLastBucketReachesTheTopLevelWithoutNewerData() {
    ModelTable table = new ModelTable("a.bucketTimePeriod=45d b.bucketTimePeriod=90d");
    addMonths(table, "M", 1, 12);
    table.drain();

    assertThat(table.days())
        .containsExactly("16071-16109", "16110-16199", "16200-16289", "16290-16379", "16380-16435");
    assertThat(table.rows()).hasSize(365);
  }

  @ParameterizedTest
  @CsvSource({"121, 122", "51, 52", "51, 122"})
  void lateDataJoinsItsDayWhereverTheWatermarkStands(int firstHour, int lastHour) {
    ModelTable table = new ModelTable(DAILY);
    List.of(2, 5).forEach(day -> addPair(table, day));
    table.drain();
    addPair(table, 6);
    table.add("late", firstHour * HOUR, lastHour * HOUR, 2);
    table.drain();

    assertThat(table.days()).containsExactly("2-2", "5-5", "6-6");
    assertThat(table.rows()).hasSize(32);
  }

  @Test
  void lateDataDoesNotKeepItsMonthFromBeingRolledUp() {
    ModelTable table = new ModelTable(DAILY);
    List.of(1, 30, 60).forEach(day -> addPair(table, day));
    table.drain();
    table.add("late", 2 * DAY, 2 * DAY, 1);
    table.reconfigure(DAILY + MONTHLY + "monthly.roundBucketTimePeriod=30d");
    table.drain();

    assertThat(table.days()).containsExactly("0-0", "30-30", "60-60");
    assertThat(table.rows().stream().mapToLong(Row::n).sum()).isEqualTo(31);
  }

  @ParameterizedTest
  @ValueSource(strings = {"processAll", "processFromWatermark"})
  void aWideMergedSegmentStallsNothingEvenWithoutWatermarks(String mode) {
    ModelTable table = new ModelTable(DAILY + MONTHLY + "mode=" + mode);
    table.add("wide", DAY, 29 * DAY + 23 * HOUR, 10);
    table.drain();
    table.change(tx -> new HeadWriter(tx, "t").clearWatermarks("MergeRollupTask"));
    addPair(table, 31);
    table.add("late", 10 * DAY, 30 * DAY + HOUR, 2);
    table.drain();

    assertThat(table.days()).containsExactly("1-29", "30-31");
    assertThat(table.rows()).hasSize(22);
  }

  @Test
  void rowsAreCountedPastThirtyTwoBits() {
    ModelTable table = new ModelTable(DAILY + "daily.maxNumRecordsPerTask=" + Integer.MAX_VALUE);
    for (String name : List.of("A", "B", "C")) {
      SegmentRecord huge =
          SegmentRecord.newBuilder()
              .setName(name)
              .setFile(name)
              .setRows(2_000_000_000)
              .setStartMs(DAY)
              .setEndMs(DAY)
              .build();
      table.change(tx -> tx.swap("t", SegmentSwap.publish(List.of(), List.of(huge))));
    }

    assertThat(table.plannedInputs()).containsExactly("A+B", "C");
  }

  @Test
  void aPartitionThatHoldsMostRowsIsSplit() {
    String byKey =
        """
        "segmentPartitionConfig":
          {"columnPartitionMap": {"key": {"functionName": "Modulo", "numPartitions": 2}}}
        """;
    ModelTable table = new ModelTable(DAILY + "daily.maxNumRecordsPerSegment=100", "", byKey);
    table.add("hot", Collections.nCopies(900, Row.at(DAY, 0)));
    table.add("rest", DAY, DAY, 100);
    table.drain();

    assertThat(table.rows()).hasSize(1000);
    assertThat(table.segments()).hasSize(11).allMatch(segment -> segment.getRows() <= 100);
  }

  @Test
  void eachAgeHasItsGrainAndLaterRunsWriteNothing() {
    ModelTable table =
        new ModelTable(
            "d.mergeType=rollup d.bucketTimePeriod=1d d.roundBucketTimePeriod=1d d.bufferTimePeriod=30d"
                + " w.mergeType=rollup w.bucketTimePeriod=7d w.roundBucketTimePeriod=7d w.bufferTimePeriod=365d");
    table.setNow(400 * DAY);
    table.add("all", HOUR, 399 * DAY + HOUR, 400);
    table.drain();
    assertThat(table.rows())
        .hasSize(400)
        .allSatisfy(
            row -> {
              long day = row.latestMs() / DAY;
              long expected = day < 35 ? day / 7 * 7 * DAY : day < 370 ? day * DAY : row.latestMs();
              assertThat(row.timeMs()).isEqualTo(expected);
            });

    table.setNow(800 * DAY);
    table.drain();
    long written = table.rowsWritten();
    for (int cycle = 1; cycle <= 10; cycle++) {
      table.setNow((800 + 10 * cycle) * DAY);
      table.drain();
    }
    assertThat(table.rowsWritten()).isEqualTo(written);
  }
}
