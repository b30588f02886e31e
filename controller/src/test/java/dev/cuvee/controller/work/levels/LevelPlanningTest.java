package dev.cuvee.controller.work.levels;

import static dev.cuvee.controller.work.levels.ModelTable.DAY;
import static dev.cuvee.controller.work.levels.ModelTable.HOUR;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import dev.cuvee.controller.tasktype.TaskGenerator.PlannedSubtask;
import dev.cuvee.controller.work.levels.ModelTable.Row;
import dev.cuvee.proto.SegmentRecord;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Rollup, dedup and several levels: the end states that one task reaches. */
class LevelPlanningTest {
  private static final String DAILY = "daily.bucketTimePeriod=1d daily.bufferTimePeriod=2d ";
  private static final String MONTHLY =
      "monthly.mergeType=rollup monthly.bucketTimePeriod=30d monthly.bufferTimePeriod=30d ";

  /** One segment for each of these months of 2014, with a row for each day. */
  static void addMonths(ModelTable table, String prefix, int first, int last) {
    for (int month = first; month <= last; month++) {
      LocalDate start = LocalDate.of(2014, month, 1);
      table.add(
          prefix + month,
          LongStream.range(start.toEpochDay(), start.plusMonths(1).toEpochDay())
              .mapToObj(day -> Row.at(day * DAY, (int) day))
              .toList());
    }
  }

  @Test
  void oneTaskDrainsAllLevelsAndTheNewestBucket() {
    ModelTable table = new ModelTable(DAILY + MONTHLY + "monthly.roundBucketTimePeriod=30d");
    table.add("A", DAY, DAY + HOUR, 3);
    table.add("B", DAY, DAY + 4 * HOUR, 3);
    table.add("D", 29 * DAY, 30 * DAY + 10_000, 3);
    table.add("E", 30 * DAY, 30 * DAY + 20_000, 3);
    table.drain();

    assertThat(table.days()).containsExactly("0-0", "30-30");
    assertThat(table.rows()).extracting(Row::n).containsExactlyInAnyOrder(3L, 3L, 2L, 1L, 1L, 2L);
    assertThat(table.watermarks()).isEqualTo(Map.of("daily", 31 * DAY, "monthly", 60 * DAY));
  }

  @Test
  void lateDataClimbsAloneAndMeetsOlderRowsAtTheirLevel() {
    ModelTable table = new ModelTable(DAILY + MONTHLY);
    table.add("old", DAY, 29 * DAY, 29);
    table.drain();
    table.add("late1", List.of(Row.at(DAY, 0)));
    table.add("late2", List.of(Row.at(DAY, 0)));
    table.add("next", 31 * DAY, 31 * DAY, 1);

    assertThat(table.plannedInputs()).containsExactly("late1+late2", "next");
    table.drain();
    assertThat(table.days()).containsExactly("1-29", "31-31");
    assertThat(table.rows()).hasSize(30).contains(new Row(DAY, 0, 3, DAY));
  }

  @Test
  void theTimelineOfThePackagePageHolds() {
    ModelTable table =
        new ModelTable(
            "daily.bucketTimePeriod=1d daily.bufferTimePeriod=1h monthly.mergeType=rollup"
                + " monthly.bucketTimePeriod=P1M monthly.bufferTimePeriod=30d");
    long march5 = LocalDate.of(2024, 3, 5).toEpochDay() * DAY;
    long may1 = LocalDate.of(2024, 5, 1).toEpochDay() * DAY;
    table.add("a", march5, march5 + HOUR, 2);
    table.add("b", march5 + 2 * HOUR, march5 + 3 * HOUR, 2);
    assertThat(mergesAt(table, march5 + DAY + HOUR / 2)).isEmpty();
    assertThat(mergesAt(table, march5 + DAY + HOUR)).containsExactly("daily of 2");
    assertThat(table.watermarks()).containsEntry("daily", march5 + DAY);
    table.add("c", List.of(Row.at(march5, 7)));
    assertThat(table.watermarks()).containsEntry("daily", march5);
    assertThat(mergesAt(table, march5 + 3 * DAY)).containsExactly("daily of 2");
    assertThat(mergesAt(table, may1 - 1)).isEmpty();
    assertThat(mergesAt(table, may1)).containsExactly("monthly of 1");
    table.add("d", List.of(Row.at(march5, 8)));
    assertThat(mergesAt(table, may1 + 2 * DAY)).containsExactly("monthly of 2");
    assertThat(table.plannedInputs()).isEmpty();
  }

  /** Runs one plan, and gives the level and the number of inputs of each merge. */
  private static List<String> mergesAt(ModelTable table, long nowMs) {
    table.setNow(nowMs);
    List<PlannedSubtask> planned = table.start();
    planned.forEach(subtask -> table.execute(subtask).run());
    return Lists.transform(
        planned, each -> each.configs().get("mergeLevel") + " of " + each.inputs().size());
  }

  @Test
  void aBackfillReachesTheTopLevel() {
    ModelTable table = new ModelTable("a.bucketTimePeriod=100d b.bucketTimePeriod=200d");
    addMonths(table, "M", 7, 12);
    table.drain();
    addMonths(table, "M", 1, 6);
    table.drain();

    assertThat(table.days()).containsExactly("16071-16199", "16200-16399", "16400-16435");
  }

  @Test
  void rowsThatRoundIntoThePreviousBucketMeetTheirNeighbours() {
    ModelTable table =
        new ModelTable("r.mergeType=rollup r.bucketTimePeriod=150d r.roundBucketTimePeriod=7d");
    addMonths(table, "M", 1, 12);
    addMonths(table, "copy", 1, 12);
    table.drain();

    assertThat(table.days()).containsExactly("16065-16198", "16205-16345", "16352-16429");
    assertThat(table.rows()).hasSize(365).allMatch(row -> row.n() == 2);
    assertThat(table.segments())
        .extracting(segment -> segment.getExpiryBasisMs() / DAY)
        .containsExactly(16204L, 16351L, 16435L);
  }

  @Test
  void rowsWithinTheBufferKeepTheirDetailThoughTheirSegmentIsOld() {
    ModelTable table =
        new ModelTable(
            "r.mergeType=rollup r.bucketTimePeriod=1d r.bufferTimePeriod=30d"
                + " r.roundBucketTimePeriod=1d r.eraseDimensionValues=key");
    table.setNow(40 * DAY);
    table.add("all", HOUR, 39 * DAY + HOUR, 40);
    table.drain();

    assertThat(table.rows())
        .hasSize(40)
        .allMatch(row -> (row.key() == ModelTable.ERASED) == (row.timeMs() < 10 * DAY))
        .allMatch(row -> row.timeMs() % DAY == (row.timeMs() < 10 * DAY ? 0 : HOUR));
  }

  @Test
  void lateDataMeetsTheYoungPieceOfAWeekThatAMonthCut() {
    ModelTable table =
        new ModelTable(MONTHLY + "weekly.mergeType=rollup weekly.bucketTimePeriod=7d");
    table.setNow(70 * DAY);
    for (String name : List.of("first", "late")) {
      table.add(name, 28 * DAY, 34 * DAY, 7);
      table.drain();
    }

    assertThat(table.days()).containsExactly("28-29", "30-34");
    assertThat(table.rows()).hasSize(7).allMatch(row -> row.n() == 2);
  }

  @Test
  void equalKeysMeetAlthoughTheRowLimitSplitsTheBucket() {
    ModelTable table =
        new ModelTable(
            DAILY
                + "daily.mergeType=rollup daily.maxNumRecordsPerTask=10"
                + " daily.maxNumRecordsPerSegment=4");
    for (int copy = 0; copy < 9; copy++) {
      table.add("s" + copy, DAY, DAY + HOUR, 10);
    }
    assertThat(table.plan().subtasks()).extracting(PlannedSubtask::parts).containsExactly(9);
    table.drain();

    assertThat(table.rows()).hasSize(10).allMatch(row -> row.n() == 9);
    assertThat(table.segments()).as("the parts' small files are joined").hasSize(3);
  }

  @ParameterizedTest
  @ValueSource(strings = {"rollup", "dedup"})
  void aResultAboveTheRowLimitHasEachKeyOnceEvenAfterLateData(String type) {
    ModelTable table =
        new ModelTable(
            DAILY
                + "daily.maxNumRecordsPerTask=10 daily.maxNumRecordsPerSegment=10 daily.mergeType="
                + type);
    table.add("A", DAY, DAY, 11);
    table.add("B", DAY, DAY, 11);
    assertThat(table.drain()).isEqualTo(1);
    table.add("late", DAY, DAY, 1);
    assertThat(table.drain()).isEqualTo(1);

    assertThat(table.rows()).extracting(Row::key).hasSize(11).doesNotHaveDuplicates();
    assertThat(table.plan().notes()).singleElement().asString().contains("already merged");
  }

  @Test
  void aBucketThatTooManyPartsWouldReadIsReducedFirst() {
    ModelTable table =
        new ModelTable(DAILY + "daily.mergeType=rollup daily.maxNumRecordsPerTask=30");
    for (int copy = 0; copy < 60; copy++) {
      table.add("s" + copy, DAY, DAY, 10);
    }
    assertThat(table.plan().subtasks()).hasSize(20).allMatch(subtask -> subtask.parts() == 1);
    table.drain();

    assertThat(table.segments()).hasSize(1);
    assertThat(table.rows()).hasSize(10).allMatch(row -> row.n() == 60);
  }

  @Test
  void lateRowsJoinTheirShardsAndOnlyAnEditRewritesThemAgain() {
    String hashed = DAILY + "daily.partitionType=hashed daily.partitionDimensions=key ";
    ModelTable table = new ModelTable(hashed + "daily.numShards=3");
    table.add("A", DAY, DAY, 6);
    table.drain();
    table.add("late", DAY, DAY, 2);
    assertThat(table.drain()).isEqualTo(1);
    assertThat(table.segments())
        .extracting(SegmentRecord::getRows)
        .containsExactlyInAnyOrder(3L, 3L, 2L);

    table.reconfigure(hashed + "daily.numShards=2");
    assertThat(table.drain()).isEqualTo(1);
    assertThat(table.segments()).hasSize(2);
    table.reconfigure(hashed + "daily.numShards=2 daily.sortBy=key");
    assertThat(table.drain()).isEqualTo(1);
    table.reconfigure(hashed + "daily.numShards=2 daily.sortBy=key daily.maxNumRecordsPerTask=1");
    assertThat(table.drain()).isZero();
  }

  @Test
  void aLateDuplicateMeetsItsOriginal() {
    ModelTable table = new ModelTable(DAILY + "daily.mergeType=dedup");
    table.add("A", DAY, DAY, 3);
    table.drain();
    table.add("copy", DAY, DAY, 4);
    table.drain();

    assertThat(table.rows()).extracting(Row::key).containsExactlyInAnyOrder(0, 1, 2, 3);
  }

  @Test
  void aLevelEditedToDedupLeavesRowsThatErasingMadeAlike() {
    ModelTable table = new ModelTable(DAILY + "daily.eraseDimensionValues=key");
    table.add("A", DAY, DAY, 3);
    table.drain();
    table.reconfigure(DAILY + "daily.mergeType=dedup month.bucketTimePeriod=30d");
    table.add("late", List.of(Row.at(DAY, 7), Row.at(DAY, 7)));
    table.drain();

    assertThat(table.segments()).extracting(SegmentRecord::getRows).containsExactly(4L);
  }

  @Test
  void aRenamedLevelRewritesNothingAndAnEditedOneDoes() {
    ModelTable table = new ModelTable(DAILY + MONTHLY);
    table.add("A", DAY, 29 * DAY, 29);
    table.drain();

    table.reconfigure(DAILY + MONTHLY.replace("monthly", "30days"));
    assertThat(table.drain()).isZero();
    table.reconfigure(DAILY + MONTHLY + "monthly.eraseDimensionValues=key");
    assertThat(table.drain()).isEqualTo(1);
  }

  @Test
  void aLocalDayIsOneBucketAcrossDaylightSaving() {
    ModelTable table = new ModelTable("d.bucketTimePeriod=P1D d.timeZone=America/New_York");
    long midnight = Instant.parse("2024-03-10T05:00:00Z").toEpochMilli();
    table.add("hours", midnight, midnight + 46 * HOUR, 47);
    table.drain();

    assertThat(table.segments()).extracting(SegmentRecord::getRows).containsExactly(23L, 24L);
  }
}
