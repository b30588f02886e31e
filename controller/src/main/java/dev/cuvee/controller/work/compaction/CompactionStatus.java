package dev.cuvee.controller.work.compaction;

import dev.cuvee.controller.state.catalog.TaskSnapshot;
import dev.cuvee.controller.tasktype.Commit;
import dev.cuvee.format.time.Interval;
import dev.cuvee.proto.SubtaskRecord;
import dev.cuvee.proto.SubtaskRecord.State;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A compaction task, in Druid's words. */
public record CompactionStatus(TaskSnapshot task) {
  /** A task that is still queued is {@code RUNNING} too. */
  public enum Code {
    RUNNING,
    SUCCESS,
    FAILED
  }

  /** Whether it waits for segments, waits for a minion, runs or is over. */
  public enum RunnerCode {
    WAITING,
    PENDING,
    RUNNING,
    NONE
  }

  public String id() {
    return config(CompactionOrder.ID);
  }

  public boolean isAutomatic() {
    return id().startsWith(Compactions.AUTOMATIC_ID_PREFIX);
  }

  /** The table's version when the task began. */
  public long startVersion() {
    return task.record().getTableVersionsOrDefault(dataSource(), 0);
  }

  public String dataSource() {
    return config(CompactionOrder.DATA_SOURCE);
  }

  public String fingerprint() {
    return config(CompactionOrder.FINGERPRINT);
  }

  /** Null if the task listed only segments that the table lacks. */
  public @Nullable Interval interval() {
    return CompactionOrder.storedInterval(task.record().getConfigsMap()).orElse(null);
  }

  public Code statusCode() {
    if (!task.isFinished()) {
      return Code.RUNNING;
    }
    return errorMsg() == null ? Code.SUCCESS : Code.FAILED;
  }

  /** Null unless it has failed. */
  public @Nullable String errorMsg() {
    if (!task.isFinished()) {
      return null;
    }
    List<SubtaskRecord> ran =
        task.subtasks().stream()
            .filter(subtask -> subtask.getState() != State.DROPPED && subtask.getPart() == 0)
            .toList();
    List<SubtaskRecord> failed =
        ran.stream().filter(subtask -> subtask.getState() != State.COMPLETED).toList();
    Optional<String> counted =
        failed.stream()
            .findFirst()
            .map(
                first ->
                    "Ran [%d] subtasks, [%d] succeeded, [%d] failed: %s"
                        .formatted(
                            ran.size(),
                            ran.size() - failed.size(),
                            failed.size(),
                            first.getInfo()));
    return task.record().getPlanningErrorsMap().values().stream()
        .findFirst()
        .or(() -> counted)
        .orElse(null);
  }

  /** The outcomes of completed subtasks that say more than that they succeeded. */
  public List<String> warnings() {
    return task.subtasks().stream()
        .filter(subtask -> subtask.getState() == State.COMPLETED)
        .map(SubtaskRecord::getInfo)
        .filter(info -> !info.equals(Commit.SUCCEEDED))
        .distinct()
        .toList();
  }

  public RunnerCode runnerCode() {
    if (task.isFinished()) {
      return RunnerCode.NONE;
    }
    if (task.openSubtasks().stream().noneMatch(subtask -> subtask.getAwaitedFile().isEmpty())) {
      return RunnerCode.WAITING;
    }
    return task.subtasks().stream().anyMatch(subtask -> subtask.getAttempt() > 0)
        ? RunnerCode.RUNNING
        : RunnerCode.PENDING;
  }

  public long createdMs() {
    return task.record().getCreatedMs();
  }

  /** -1 until it is over. */
  public long durationMs() {
    return task.isFinished() ? task.lastFinishMs() - createdMs() : -1;
  }

  /** The total of one of {@link CompactionGenerator#counts}. */
  public long count(String name) {
    return task.subtasks().stream().mapToLong(subtask -> subtask.getCountsOrDefault(name, 0)).sum();
  }

  public String config(String key) {
    return task.record().getConfigsOrDefault(key, "");
  }
}
