package dev.cuvee.controller.queue.tasks;

import static com.google.common.base.Preconditions.checkState;
import static java.util.stream.Collectors.toSet;

import dev.cuvee.controller.state.catalog.SegmentSwap;
import dev.cuvee.controller.state.catalog.TableChange;
import dev.cuvee.controller.tasktype.Commit;
import dev.cuvee.controller.tasktype.TaskGenerator.Subtask;
import dev.cuvee.format.Json;
import dev.cuvee.format.merge.Receipt;
import dev.cuvee.proto.LineageEntry.Cause;
import dev.cuvee.proto.SegmentRecord;
import java.util.List;
import java.util.Set;

/** What the queue demands of every task type's {@link Commit} before it applies the change. */
final class CommitCheck {
  private CommitCheck() {}

  /** Returns the change to apply, or throws if the commit is not proven. */
  static TableChange proven(
      Commit commit, Subtask subtask, List<SegmentRecord> outputs, String subtaskName) {
    SegmentSwap swap = commit.change().swap();
    List<SegmentRecord> inputs = subtask.plan().inputs();
    Receipt receipt = commit.proof().check(swap.from(), outputs);
    if (swap.cause() == Cause.OVERWRITE) {
      checkState(
          filesOf(outputs).containsAll(filesOf(swap.to())),
          "The task type added other files than were checked");
      return commit.change();
    }
    checkState(
        filesOf(swap.to()).equals(filesOf(outputs)),
        "The task type accepted other files than were checked");
    checkState(
        filesOf(inputs).containsAll(filesOf(swap.from())),
        "The task type replaced segments that it does not hold");
    return commit.change().madeBy(subtaskName, Json.write(receipt));
  }

  private static Set<String> filesOf(List<SegmentRecord> segments) {
    return segments.stream().map(SegmentRecord::getFile).collect(toSet());
  }
}
