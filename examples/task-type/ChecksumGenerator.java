package example;

import dev.cuvee.controller.tasktype.TaskGenerator;
import dev.cuvee.format.segment.SegmentSummary;
import dev.cuvee.proto.SegmentRecord;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/** Marks each segment with the SHA-256 of its file, which a minion computes. */
public final class ChecksumGenerator implements TaskGenerator {
  private static final String MARK = "ChecksumTask.sha256";

  @Override
  public String taskType() {
    return "ChecksumTask";
  }

  @Override
  public Plan plan(Request request) {
    List<PlannedSubtask> subtasks =
        request.table().liveSegments().stream()
            .filter(segment -> !segment.containsCustom(MARK))
            .filter(segment -> !request.claimedFiles().contains(segment.getFile()))
            .map(segment -> new PlannedSubtask(List.of(segment), "SHA-256", Map.of()))
            .toList();
    return new Plan(subtasks, List.of());
  }

  @Override
  public String outputName(Subtask subtask, int sequence, SegmentSummary output) {
    return subtask.plan().inputs().get(0).getName();
  }

  @Override
  public List<SegmentRecord> accept(
      Subtask subtask, List<SegmentRecord> outputs, String report, Instant now) {
    SegmentRecord input = subtask.plan().inputs().get(0);
    if (outputs.size() != 1 || outputs.get(0).getCrc() != input.getCrc()) {
      throw new IllegalStateException("The output is not a copy of " + input.getName());
    }
    // The same rows keep their merge level and their expiry.
    return List.of(
        input.toBuilder().setFile(outputs.get(0).getFile()).putCustom(MARK, report).build());
  }
}
