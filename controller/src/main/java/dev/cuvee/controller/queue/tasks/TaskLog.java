package dev.cuvee.controller.queue.tasks;

import dev.cuvee.controller.state.catalog.Committed;
import dev.cuvee.controller.state.catalog.Committed.SubtaskChange;
import dev.cuvee.proto.SubtaskRecord;
import dev.cuvee.proto.SubtaskRecord.State;
import dev.cuvee.proto.client.LogContext;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** Logs each step of a subtask once it is stored. Only a failed attempt is a warning. */
public final class TaskLog {
  private static final Logger LOG = LoggerFactory.getLogger(TaskLog.class);

  private TaskLog() {}

  public static void write(Committed transaction) {
    transaction.subtasks().stream().filter(SubtaskChange::isNewState).forEach(TaskLog::write);
  }

  private static void write(SubtaskChange change) {
    SubtaskRecord subtask = change.after();
    State state = subtask.getState();
    // The other parts end with a failed one, and are not to blame.
    boolean failed =
        subtask.getFailures() > change.before().getFailures()
            || (state == State.TIMED_OUT && !subtask.getInfo().startsWith(Transitions.ENDED_WITH));
    Level level = failed ? Level.WARN : state == State.RUNNING ? Level.DEBUG : Level.INFO;
    if (LOG.isEnabledForLevel(level)) {
      try (var unused = LogContext.of(subtask.getTable(), Subtasks.latestAttempt(subtask))) {
        LOG.atLevel(level).log("{}", describe(change, failed));
      }
    }
  }

  private static String describe(SubtaskChange change, boolean failed) {
    SubtaskRecord subtask = change.after();
    if (failed) {
      return "Failed on %s, and %s: %s"
          .formatted(
              subtask.getMinion(),
              change.isRetry() ? "will be tried again" : "is given up",
              subtask.getInfo());
    }
    return subtask.getState() == State.RUNNING
        ? "RUNNING on " + subtask.getMinion()
        : subtask.getState() + ": " + subtask.getInfo();
  }
}
