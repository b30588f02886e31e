package dev.cuvee.controller.work.levels;

import static dev.cuvee.controller.work.levels.ModelTable.DAY;
import static dev.cuvee.controller.work.levels.ModelTable.HOUR;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cuvee.controller.advice.health.TableHealth;
import dev.cuvee.controller.advice.health.TableHealth.Range;
import dev.cuvee.controller.state.catalog.DefinitionWriter;
import dev.cuvee.controller.state.catalog.SegmentSwap;
import dev.cuvee.controller.work.levels.ModelTable.Row;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.proto.SegmentRecord;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The size advice, held against what the planner then does. */
class AdviceTest {
  private static final long NOW = 20_000 * DAY;

  @Test
  void namesTheRangesAndJoinsNeighbours() {
    ModelTable table = new ModelTable("");
    for (int day : List.of(1, 2, 4)) {
      table.add("a" + day, day * DAY, day * DAY + HOUR, 10);
      table.add("b" + day, day * DAY + HOUR, day * DAY + 2 * HOUR, 20);
    }
    table.add("alone", 3 * DAY, 3 * DAY, 5);
    table.add("large", 4 * DAY, 4 * DAY + HOUR, 201);
    table.add("optedOut", List.of(Row.at(3 * DAY, 0)), Map.of("shouldNotMerge", "true"));
    table.add("today", NOW, NOW, 1);

    TableHealth health = health(table, 100);
    assertThat(health.ranges())
        .containsExactly(
            new Range("1970-01-02/1970-01-04", "TOO_SMALL", 4, 60, 60),
            new Range("1970-01-05/1970-01-06", "TOO_SMALL", 2, 30, 30),
            new Range("1970-01-05/1970-01-06", "TOO_LARGE", 1, 201, 201));
    assertThat(health.youngSegments()).isOne();
    assertThat(health.addedKeys())
        .isEqualTo(Map.of("daily.bucketTimePeriod", "1d", "daily.maxNumRecordsPerSegment", "100"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "daily.bucketTimePeriod=1h",
        "a.bucketTimePeriod=1d a.maxNumRecordsPerSegment=7",
        "a.bucketTimePeriod=P1W a.bufferTimePeriod=3d a.timeZone=Asia/Kolkata",
        "a.bucketTimePeriod=1d a.mergeType=dedup",
        "a.bucketTimePeriod=1d a.mergeType=rollup a.roundBucketTimePeriod=1h keepAnswers=false",
        "a.bucketTimePeriod=1d b.bucketTimePeriod=P1M b.maxNumRecordsPerTask=20"
      })
  void theAdvisedConfigMendsEveryRange(String levels) {
    for (int seed = 0; seed < 5; seed++) {
      Random random = new Random(seed);
      ModelTable table = new ModelTable(levels, seed % 4 == 0 ? retention(200) : "", "");
      int days = List.of(3, 40, 190, 700).get(random.nextInt(seed % 4 == 0 ? 3 : 4));
      for (int segment = 0; segment < 60; segment++) {
        long firstMs = NOW - 5 * DAY - random.nextLong(days * DAY);
        int rows = segment == 0 ? 700 : 1 + random.nextInt(20);
        table.add("s" + segment, firstMs, firstMs + random.nextLong(5 * HOUR), rows);
      }
      long total = table.rows().size();
      TableHealth before = health(table, 300);
      assertThat(before.healthy()).as("seed %d", seed).isFalse();

      TableConfig advised =
          TableConfig.parse(before.config().toString(), table.snapshot().schema());
      table.change(tx -> new DefinitionWriter(tx).putTable(advised));
      table.drain();
      assertThat(health(table, 300).ranges()).as("seed %d", seed).isEmpty();
      assertThat(table.rows().stream().mapToLong(Row::n).sum()).isEqualTo(total);
    }
  }

  @Test
  void aConfigThatSufficesIsKept() {
    ModelTable table = new ModelTable("a.bucketTimePeriod=1d");
    table.add("a", DAY, DAY, 1);
    table.add("b", DAY, DAY, 1);
    TableHealth health = TableHealth.of(table.snapshot(), OptionalLong.empty(), now());
    assertThat(health.healthy()).isFalse();
    assertThat(health.config()).isNull();
    assertThat(health.advice()).contains("scheduled");
  }

  @Test
  void noBucketIsLongBesideTheRetention() {
    ModelTable table = new ModelTable("", retention(60), "");
    for (int segment = 0; segment < 100; segment++) {
      table.add("s" + segment, NOW - 12 * HOUR * segment, NOW - 12 * HOUR * segment, 1);
    }
    assertThat(health(table, 1000).addedKeys().keySet()).allMatch(key -> key.startsWith("daily."));
  }

  @Test
  void sumsUpAYearOfSmallSegmentsInOneRange() {
    ModelTable table = new ModelTable("");
    List<SegmentRecord> segments =
        LongStream.range(0, 20_000)
            .mapToObj(
                index ->
                    SegmentRecord.newBuilder()
                        .setName("s" + index)
                        .setFile("f" + index)
                        .setRows(10_000)
                        .setStartMs(index * 365 * DAY / 20_000)
                        .setEndMs(index * 365 * DAY / 20_000)
                        .build())
            .toList();
    table.change(tx -> tx.swap("t", SegmentSwap.publish(List.of(), segments)));
    assertThat(health(table, 5_000_000).ranges())
        .containsExactly(new Range("1970-01-01/1971-01-01", "TOO_SMALL", 20_000, 200_000_000, 0));
  }

  private static String retention(int days) {
    return "\"retentionTimeUnit\": \"DAYS\", \"retentionTimeValue\": \"%d\",".formatted(days);
  }

  private static Instant now() {
    return Instant.ofEpochMilli(NOW);
  }

  private static TableHealth health(ModelTable table, long targetRows) {
    return TableHealth.of(table.snapshot(), OptionalLong.of(targetRows), now());
  }
}
