package dev.cuvee.controller.work.levels;

import static dev.cuvee.controller.work.levels.ModelTable.DAY;
import static dev.cuvee.controller.work.levels.ModelTable.HOUR;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cuvee.controller.tasktype.TaskGenerator.PlannedSubtask;
import dev.cuvee.controller.work.levels.ModelTable.Row;
import dev.cuvee.proto.SegmentRecord;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** One concat level: which buckets are planned, and which segments each subtask takes. */
class ConcatPlanningTest {
  private static final String DAILY = "daily.bucketTimePeriod=1d daily.bufferTimePeriod=2d ";
  private static final String BY_KEY =
      """
      "segmentPartitionConfig":
        {"columnPartitionMap": {"key": {"functionName": "Modulo", "numPartitions": 2}}}
      """;

  private static void addPair(ModelTable table, int day) {
    table.add("a" + day, day * DAY, day * DAY + HOUR, 5);
    table.add("b" + day, day * DAY, day * DAY + 4 * HOUR, 5);
  }

  @Test
  void emptySegmentsGiveNoWorkAndNoWatermark() {
    ModelTable table = new ModelTable(DAILY);
    table.add("none", List.of());
    table.add("neither", List.of());

    assertThat(table.plannedInputs()).isEmpty();
    assertThat(table.watermarks()).isEmpty();
  }

  @Test
  void aRefreshTableIsNeverMerged() {
    ModelTable table = new ModelTable(DAILY, "\"segmentPushType\": \"refresh\",", "");
    addPair(table, 1);

    assertThat(table.plannedInputs()).isEmpty();
  }

  @Test
  void aBucketIsDueExactlyOneBufferAfterItsEnd() {
    ModelTable table = new ModelTable(DAILY);
    table.setNow(13 * DAY - 1);
    addPair(table, 10);

    assertThat(table.plannedInputs()).isEmpty();
    assertThat(table.plan().notes()).singleElement().asString().contains("bufferTimePeriod");
    table.setNow(13 * DAY);
    assertThat(table.plannedInputs()).containsExactly("a10+b10");
  }

  @Test
  void aBacklogIsPlannedAtOnceAndNamedAsInPinot() {
    ModelTable table = new ModelTable(DAILY);
    addPair(table, 1);
    addPair(table, 4);

    assertThat(table.drain()).isEqualTo(1);
    assertThat(table.names())
        .containsExactly(
            "merged_daily_1728000000000_0_t_86400000_100800000_0",
            "merged_daily_1728000000000_0_t_345600000_360000000_0");
    assertThat(table.segments().get(0).getCustomMap())
        .containsEntry("MergeRollupTask.mergeLevel", "daily");
  }

  @Test
  void theWatermarkAdvancesOnCommitAndFallsBackForLateData() {
    ModelTable table = new ModelTable(DAILY);
    addPair(table, 2);
    addPair(table, 5);
    List<PlannedSubtask> subtasks = table.start();
    assertThat(table.watermarks()).isEqualTo(Map.of("daily", 2 * DAY));
    table.execute(subtasks.get(0)).run();
    assertThat(table.watermarks()).isEqualTo(Map.of("daily", 5 * DAY));
    table.execute(subtasks.get(1)).run();
    assertThat(table.watermarks()).isEqualTo(Map.of("daily", 6 * DAY));

    table.add("late", 2 * DAY + HOUR, 5 * DAY + HOUR, 2);
    assertThat(table.watermarks()).isEqualTo(Map.of("daily", 2 * DAY));
    table.drain();
    assertThat(table.watermarks()).isEqualTo(Map.of("daily", 6 * DAY));
    assertThat(table.days()).containsExactly("2-2", "5-5");
    assertThat(table.rows()).hasSize(22);
  }

  @Test
  void aLoneSegmentCountsAsMergedUnlessItMustBeSorted() {
    ModelTable plain = new ModelTable(DAILY);
    ModelTable sorted = new ModelTable(DAILY, "", "\"sortedColumn\": [\"key\"]");
    plain.add("A", DAY, DAY + HOUR, 5);
    sorted.add("A", DAY, DAY + HOUR, 5);

    assertThat(plain.drain()).isZero();
    assertThat(plain.watermarks()).isEqualTo(Map.of("daily", 2 * DAY));
    assertThat(sorted.drain()).isEqualTo(1);
  }

  @Test
  void fullSegmentsAreUntouchedAndLeftoversArePickedUpLater() {
    ModelTable table = new ModelTable(DAILY + "daily.maxNumRecordsPerSegment=100");
    table.add("full", DAY, DAY + HOUR, 100);
    table.add("nearlyFull", DAY, DAY + HOUR, 90);
    table.add("tooLarge", DAY, DAY + HOUR, 130);
    addPair(table, 1);
    assertThat(table.plannedInputs()).containsExactly("a1+tooLarge+b1");
    table.drain();
    table.add("late", DAY, DAY, 1);
    table.drain();

    assertThat(table.names()).contains("full", "nearlyFull");
    assertThat(table.segments())
        .extracting(SegmentRecord::getRows)
        .containsExactlyInAnyOrder(100L, 90L, 100L, 41L);
  }

  @Test
  void aSubtaskClosesOnceItReachesTheRowLimit() {
    ModelTable table = new ModelTable(DAILY + "daily.maxNumRecordsPerTask=50");
    for (String name : List.of("A", "B", "C", "D", "E")) {
      table.add(name, DAY, DAY + HOUR, 20);
    }

    assertThat(table.plannedInputs()).containsExactly("A+B+C", "D+E");
  }

  @Test
  void maxNumParallelBucketsLimitsOnlyWhatRunsAtOnce() {
    ModelTable table = new ModelTable(DAILY + "daily.maxNumParallelBuckets=2");
    List.of(1, 3, 4, 7, 8).forEach(day -> addPair(table, day));

    List<PlannedSubtask> first = table.start();
    assertThat(first).hasSize(2);
    assertThat(table.plannedInputs()).isEmpty();
    table.failForGood(first.get(0));
    assertThat(table.plannedInputs()).containsExactly("a4+b4");
    table.drain();
    assertThat(table.days()).containsExactly("1-1", "1-1", "3-3", "4-4", "7-7", "8-8");
    assertThat(table.watermarks()).isEqualTo(Map.of("daily", DAY));
  }

  @Test
  void aBucketWaitsForASegmentThatReachesIntoIt() {
    ModelTable table = new ModelTable(DAILY);
    List.of(2, 3, 4).forEach(day -> addPair(table, day));
    table.add("S", 2 * DAY + HOUR, 3 * DAY + HOUR, 2);

    assertThat(table.plannedInputs()).containsExactly("a2+b2+S", "a4+b4");
    assertThat(table.drain()).isEqualTo(2);
    assertThat(table.days()).containsExactly("2-2", "3-3", "4-4");
  }

  @Test
  void aChainOfSpillingSegmentsTakesTwoRounds() {
    ModelTable table = new ModelTable(DAILY);
    for (int day = 0; day < 30; day++) {
      table.add("local" + day, day * DAY + 5 * HOUR, day * DAY + 28 * HOUR, 24);
    }

    assertThat(table.drain()).isEqualTo(2);
    assertThat(table.segments()).hasSize(31);
  }

  @Test
  void partitionsAreMergedApartAfterMixedSegmentsAreSplit() {
    ModelTable table = new ModelTable(DAILY, "", BY_KEY);
    Map.of("A", 0, "B", 2, "C", 1, "D", 3)
        .forEach((name, key) -> table.add(name, List.of(Row.at(DAY, key))));
    assertThat(table.plannedInputs()).containsExactly("A+B", "C+D");
    table.add("E", DAY, DAY, 4);
    assertThat(table.plannedInputs()).containsExactly("E");
    table.drain();

    assertThat(table.segments()).extracting(SegmentRecord::getRows).containsExactly(4L, 4L);
    assertThat(table.names().get(1)).matches("merged_daily_\\d+_1_0_t_86400000_86400000_0");
  }

  @Test
  void segmentsNearExpiryOrOptedOutAreLeftAlone() {
    String retention = "\"retentionTimeUnit\": \"DAYS\", \"retentionTimeValue\": \"30\",";
    ModelTable table = new ModelTable(DAILY + "retentionExpiryBufferPeriod=5d", retention, "");
    table.setNow(100 * DAY);
    addPair(table, 72);
    addPair(table, 95);
    table.add("mine", List.of(Row.at(95 * DAY, 0)), Map.of("shouldNotMerge", "true"));

    assertThat(table.plannedInputs()).containsExactly("a95+b95");
    assertThat(table.plan().notes())
        .anyMatch(note -> note.contains("expire"))
        .anyMatch(note -> note.contains("shouldNotMerge"));
  }

  @Test
  void anOutputThatLacksARowIsRefused() {
    ModelTable table = new ModelTable(DAILY);
    addPair(table, 1);
    PlannedSubtask subtask = table.start().get(0);

    assertThatThrownBy(() -> table.execute(subtask, rows -> rows.subList(1, rows.size())))
        .hasMessageContaining("rows");
  }
}
