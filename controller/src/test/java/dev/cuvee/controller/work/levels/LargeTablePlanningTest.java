package dev.cuvee.controller.work.levels;

import static dev.cuvee.controller.tasktype.TaskGenerator.PlannedSubtask.MAX_INPUTS;
import static dev.cuvee.controller.work.levels.ModelTable.DAY;
import static dev.cuvee.controller.work.levels.ModelTable.HOUR;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cuvee.controller.work.levels.MergePlan.Merge;
import dev.cuvee.format.table.SchemaJson;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.proto.SegmentRecord;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class LargeTablePlanningTest {
  private final MergePlanner planner =
      new MergePlanner(
          TableConfig.parse(
              ModelTable.config("hour.bucketTimePeriod=1h day.bucketTimePeriod=1d", "", ""),
              SchemaJson.parse(ModelTable.SCHEMA)),
          Instant.parse("9999-12-31T00:00:00Z"));

  private static List<SegmentRecord> segmentsAt(LongStream times) {
    return times
        .mapToObj(
            timeMs ->
                SegmentRecord.newBuilder()
                    .setRows(100)
                    .setStartMs(timeMs)
                    .setEndMs(timeMs)
                    .setExpiryBasisMs(timeMs)
                    .build())
        .toList();
  }

  private List<Merge> plan(List<SegmentRecord> segments) {
    return planner.plan(segments, Set.of(), segment -> Optional.empty(), Map.of()).merges();
  }

  @Test
  void aCrowdedBucketIsSplitAtTheInputCap() {
    assertThat(plan(segmentsAt(LongStream.range(0, 200_000))))
        .hasSize(20)
        .allMatch(merge -> merge.inputs().size() == MAX_INPUTS);
  }

  @Test
  void bucketsMillenniaApartAreTwoBuckets() {
    long farMs = Instant.parse("9999-01-01T00:00:00Z").toEpochMilli();

    assertThat(plan(segmentsAt(LongStream.of(400 * DAY, 400 * DAY, farMs, farMs)))).hasSize(2);
  }

  @Test
  void theWatermarkIsFoundFarIntoTheTable() {
    LongStream oneADay = LongStream.range(0, 5_000).map(day -> day * DAY);
    LongStream backlog =
        LongStream.range(0, 50_000).map(each -> 5_000 * DAY + HOUR + each * 60_000);

    assertThat(planner.watermarks(segmentsAt(LongStream.concat(oneADay, backlog))))
        .isEqualTo(Map.of("hour", 5_000 * DAY + HOUR, "day", 5_000 * DAY));
  }
}
