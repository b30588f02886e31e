package dev.cuvee.controller.work.levels;

import static dev.cuvee.controller.work.levels.ModelTable.DAY;
import static dev.cuvee.controller.work.levels.ModelTable.HOUR;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.summingLong;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cuvee.controller.tasktype.TaskGenerator.PlannedSubtask;
import dev.cuvee.controller.work.levels.ModelTable.Row;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.merge.MergeType;
import dev.cuvee.format.table.MergeLevel;
import dev.cuvee.proto.SegmentRecord;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Months of ingestion with late data, under random levels, with commits in random order. */
class PlanningSimulationTest {
  private static final long FIRST_DAY = 19_000;
  private static final int DAYS = 150;

  static LongStream seeds() {
    return LongStream.range(0, Long.getLong("planning.seeds", 25));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void settlesWithEachRowAtTheGrainOfItsAge(long seed) {
    Random random = new Random(seed * 0x9E3779B97F4A7C15L);
    String index = randomIndexConfig(random);
    ModelTable table = new ModelTable(randomLevels(random, !index.contains("Modulo")), "", index);
    List<Row> ingested = new ArrayList<>();
    long nowMs = 0;
    for (long day = FIRST_DAY; day < FIRST_DAY + DAYS; day++) {
      nowMs = day * DAY + random.nextLong(DAY);
      table.setNow(nowMs);
      for (int files = random.nextInt(4); files > 0; files--) {
        List<Row> rows = randomRows(random, nowMs);
        table.add("in" + ingested.size(), rows);
        ingested.addAll(rows);
      }
      for (PlannedSubtask subtask : table.start()) {
        if (random.nextInt(3) > 0) {
          table.execute(subtask).run();
        }
      }
      table
          .watermarksFromScratch()
          .forEach(
              (level, exactMs) ->
                  assertThat(table.watermarks().get(level)).isLessThanOrEqualTo(exactMs));
    }
    table.drain();
    assertThat(MergeDelay.bucketsByLevel(table.snapshot(), Instant.ofEpochMilli(nowMs)).values())
        .containsOnly(0L);

    List<MergeLevel> levels = table.snapshot().config().mergeRollup().orElseThrow().levels();
    long endMs = nowMs;
    assertThat(totals(table.rows()))
        .isEqualTo(totals(ingested.stream().map(row -> aged(row, levels, endMs)).toList()));
    for (SegmentRecord segment : table.segments()) {
      assertThat(table.rows(segment)).allMatch(row -> row.latestMs() <= segment.getExpiryBasisMs());
    }
    MergeLevel top = levels.get(levels.size() - 1);
    long watermarkMs = table.watermarks().get(top.name());
    assertThat(table.segments())
        .filteredOn(s -> s.getStartMs() < top.bucket().floor(endMs - top.buffer().toMillis()))
        .allMatch(s -> s.getEndMs() < Math.min(watermarkMs, top.bucket().next(s.getStartMs())));
    List<Row> folded = table.rows().stream().filter(row -> isFolded(row, levels, endMs)).toList();
    assertThat(totals(folded)).hasSameSizeAs(folded);
    System.out.printf(
        Locale.ROOT,
        "seed %d, %d levels: write amplification %.2f%n",
        seed,
        levels.size(),
        (double) table.rowsWritten() / ingested.size());
  }

  @Test
  void withoutLateDataEachLevelWritesARowOnce() {
    ModelTable table = new ModelTable("day.bucketTimePeriod=1d month.bucketTimePeriod=30d");
    for (long hour = 0; hour < 90 * 24; hour += 6) {
      table.setNow((hour + 6) * HOUR);
      table.add("in" + hour, hour * HOUR, (hour + 5) * HOUR, 10);
      table.drain();
    }

    assertThat(table.segments()).hasSize(3);
    assertThat(table.rowsWritten()).isEqualTo(2L * table.rows().size());
  }

  /** What the levels promise: a row has been through each one whose bucket for it is due. */
  private static Row aged(Row ingested, List<MergeLevel> levels, long nowMs) {
    long timeMs = ingested.timeMs();
    int key = ingested.key();
    for (MergeLevel level : levels) {
      if (!isDue(timeMs, level, nowMs)) {
        break;
      }
      MergeSpec spec = level.spec();
      timeMs = spec.changes().rounding() == null ? timeMs : spec.changes().rounding().floor(timeMs);
      key = spec.changes().erased().isEmpty() ? key : ModelTable.ERASED;
    }
    return Row.at(timeMs, key);
  }

  /** Whether a rollup is the last level that the row has passed, and no concat can hold it yet. */
  private static boolean isFolded(Row row, List<MergeLevel> levels, long nowMs) {
    boolean folded = false;
    for (MergeLevel level : levels) {
      MergeSpec spec = level.spec();
      if (!isDue(row.timeMs(), level, nowMs)) {
        return folded && (spec.type() == MergeType.ROLLUP || !spec.changes().erased().isEmpty());
      }
      folded = spec.type() == MergeType.ROLLUP;
    }
    return folded;
  }

  private static boolean isDue(long timeMs, MergeLevel level, long nowMs) {
    return level.bucket().next(timeMs) <= nowMs - level.buffer().toMillis();
  }

  private static Map<Row, Long> totals(List<Row> rows) {
    return rows.stream()
        .collect(groupingBy(row -> Row.at(row.timeMs(), row.key()), summingLong(Row::n)));
  }

  private static List<Row> randomRows(Random random, long nowMs) {
    long lateMs = random.nextInt(5) == 0 ? random.nextLong(100 * DAY) : 0;
    long spanMs = pick(random, HOUR, 6 * HOUR, 30 * HOUR, 30 * HOUR, 20 * DAY);
    List<Row> rows = new ArrayList<>();
    for (int count = 1 + random.nextInt(12); count > 0; count--) {
      long timeMs = nowMs - lateMs - random.nextLong(spanMs);
      rows.add(Row.at(timeMs - timeMs % HOUR, random.nextInt(4)));
    }
    return rows;
  }

  private static String randomLevels(Random random, boolean mayShard) {
    List<String> buckets =
        List.of(
            pick(random, "6h", "1d", "36h"), pick(random, "7d", "P1W"), pick(random, "30d", "P1M"));
    List<String> buffers = List.of(pick(random, "0d", "2d"), "12d", "35d");
    StringBuilder keys = new StringBuilder();
    int first = random.nextInt(3);
    for (int level = first, last = random.nextInt(first, 3); level <= last; level++) {
      String settings =
          " L.bucketTimePeriod=%s L.bufferTimePeriod=%s L.mergeType=%s L.roundBucketTimePeriod=%s"
                  .formatted(
                      buckets.get(level),
                      buffers.get(level),
                      pick(random, "concat", "rollup"),
                      pick(random, "", "5h", "1d", "7d"))
              + pick(random, "", "", " L.eraseDimensionValues=key")
              + pick(
                  random,
                  "",
                  " L.maxNumRecordsPerSegment=20",
                  " L.maxNumRecordsPerTask=15",
                  " L.maxNumRecordsPerTask=2")
              + pick(random, "", "", " L.sortBy=key,ts")
              + pick(random, "", mayShard ? " L.partitionType=hashed L.numShards=3" : "")
              + pick(random, "", " L.maxNumParallelBuckets=3")
              + pick(random, "", " L.timeZone=Europe/Paris");
      keys.append(settings.replace("L.", "level" + level + "."));
    }
    return keys.toString();
  }

  private static String randomIndexConfig(Random random) {
    return pick(
        random,
        "",
        "\"sortedColumn\": [\"key\"]",
        """
        "segmentPartitionConfig":
          {"columnPartitionMap": {"key": {"functionName": "Modulo", "numPartitions": 2}}}
        """);
  }

  @SafeVarargs
  private static <T> T pick(Random random, T... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
