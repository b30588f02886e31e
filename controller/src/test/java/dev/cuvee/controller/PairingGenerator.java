package dev.cuvee.controller;

import com.google.common.collect.Lists;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.controller.tasktype.TaskGenerator;
import dev.cuvee.format.segment.SegmentSummary;
import dev.cuvee.proto.SegmentRecord;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/** A task type that joins segments two by two until one is left, and so needs follow-ups. */
public class PairingGenerator implements TaskGenerator {
  public static final String TYPE = "PairingTask";

  @Override
  public String taskType() {
    return TYPE;
  }

  @Override
  public boolean isEnabled(TableSnapshot table) {
    return true;
  }

  @Override
  public Plan plan(Request request) {
    List<SegmentRecord> free =
        request.table().liveSegments().stream()
            .filter(segment -> !request.claimedFiles().contains(segment.getFile()))
            .toList();
    return new Plan(
        Lists.partition(free, 2).stream()
            .filter(pair -> pair.size() == 2)
            .map(pair -> new PlannedSubtask(pair, name(pair), Map.of("kind", "pair")))
            .toList(),
        List.of());
  }

  @Override
  public String outputName(Subtask subtask, int sequence, SegmentSummary output) {
    return subtask.plan().payload() + (sequence == 0 ? "" : sequence);
  }

  @Override
  public List<SegmentRecord> accept(
      Subtask subtask, List<SegmentRecord> outputs, String report, Instant now) {

    return outputs;
  }

  @Override
  public Map<String, Long> watermarks(TableSnapshot table, long changedFromMs, Instant now) {
    return Map.of("segments", (long) table.liveSegments().size());
  }

  public static long rows(List<SegmentRecord> segments) {
    return segments.stream().mapToLong(SegmentRecord::getRows).sum();
  }

  private static String name(List<SegmentRecord> pair) {
    return pair.get(0).getName() + pair.get(1).getName();
  }
}
