package dev.cuvee.controller.queue.tasks;

import dev.cuvee.controller.state.catalog.CatalogState;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.controller.state.catalog.Transaction;
import dev.cuvee.controller.tasktype.TaskGenerator.PlannedSubtask;
import dev.cuvee.controller.tasktype.TaskGenerator.Subtask;
import dev.cuvee.proto.AttemptId;
import dev.cuvee.proto.CommitReply;
import dev.cuvee.proto.CommitReply.Outcome;
import dev.cuvee.proto.SegmentRecord;
import dev.cuvee.proto.SegmentRef;
import dev.cuvee.proto.SubtaskRecord;
import dev.cuvee.proto.SubtaskRecord.State;
import dev.cuvee.proto.TaskRecord;
import dev.cuvee.proto.client.Quarantines;
import dev.cuvee.proto.client.WorkVersion;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Reads subtasks and their attempts from one state of the catalog, and begins new ones. */
public final class Subtasks {
  private Subtasks() {}

  /** Pinot's name for it: the task's name and the index. */
  public static String name(SubtaskRecord subtask) {
    return subtask.getTask() + "_" + subtask.getIndex();
  }

  /** The segments that it is to replace, alone or with its other parts. */
  public static List<SegmentRef> inputs(CatalogState state, SubtaskRecord subtask) {
    return subtask.getPart() == 0
        ? subtask.getInputsList()
        : part(state, subtask, 0).getInputsList();
  }

  /** All parts of the subtask's work, in order. The subtask itself is listed as it is given. */
  static List<SubtaskRecord> parts(CatalogState state, SubtaskRecord subtask) {
    return IntStream.range(0, Math.max(1, subtask.getParts()))
        .mapToObj(part -> part == subtask.getPart() ? subtask : part(state, subtask, part))
        .toList();
  }

  private static SubtaskRecord part(CatalogState state, SubtaskRecord subtask, int part) {
    int index = subtask.getIndex() - subtask.getPart() + part;
    return state.task(subtask.getTask()).subtask(index).orElseThrow();
  }

  /** Begins the record of the task's next subtask. A task is stored with its first one. */
  static SubtaskRecord.Builder nextOf(Transaction tx, TaskRecord task, TableSnapshot table) {
    if (tx.state().findTask(task.getName()).isEmpty()) {
      tx.putTask(task);
    }
    return SubtaskRecord.newBuilder()
        .setTask(task.getName())
        .setIndex(tx.state().task(task.getName()).subtasks().size())
        .setTaskCreatedMs(task.getCreatedMs())
        .setQueuedMs(tx.now().toEpochMilli())
        .setMinionTag(MinionTags.of(task, table))
        .setTable(table.name())
        .setTableId(table.id())
        .setConfigVersion(table.configVersion());
  }

  static boolean anyOpen(CatalogState state, TaskRecord task, TableSnapshot table) {
    return state
        .findTask(task.getName())
        .filter(t -> t.openTableIds().contains(table.id()))
        .isPresent();
  }

  /** The inputs of the table's open subtasks, in any task. */
  static Stream<String> claimedFiles(CatalogState state, String tableId) {
    return state.openTasks().stream()
        .flatMap(task -> task.openSubtasks(tableId).stream())
        .flatMap(subtask -> subtask.getInputsList().stream())
        .map(SegmentRef::getFile);
  }

  static AttemptId latestAttempt(SubtaskRecord subtask) {
    return AttemptId.newBuilder()
        .setTask(subtask.getTask())
        .setIndex(subtask.getIndex())
        .setAttempt(subtask.getAttempt())
        .setTaskCreatedMs(subtask.getTaskCreatedMs())
        .build();
  }

  static Optional<SubtaskRecord> find(CatalogState state, AttemptId attempt) {
    return state
        .findTask(attempt.getTask())
        .flatMap(task -> task.subtask(attempt.getIndex()))
        .filter(subtask -> subtask.getTaskCreatedMs() == attempt.getTaskCreatedMs());
  }

  static String type(CatalogState state, SubtaskRecord subtask) {
    return state.task(subtask.getTask()).type();
  }

  /** The subtask, if this attempt holds it and its plan still holds. */
  public static Optional<SubtaskRecord> stillWanted(CatalogState state, AttemptId attempt) {
    return heldBy(state, attempt).filter(subtask -> whyOutdated(state, subtask).isEmpty());
  }

  /** The subtask, if this attempt is the one that may commit it. */
  static Optional<SubtaskRecord> heldBy(CatalogState state, AttemptId attempt) {
    return find(state, attempt)
        .filter(s -> s.getState() == State.RUNNING && s.getAttempt() == attempt.getAttempt());
  }

  /** The answer to a commit by this attempt, or empty while it runs. All but STAGED are final. */
  static Optional<CommitReply> verdict(CatalogState state, AttemptId attempt) {
    SubtaskRecord subtask = find(state, attempt).orElse(null);
    if (subtask == null || subtask.getAttempt() != attempt.getAttempt()) {
      return reply(Outcome.LEASE_LOST, "The attempt no longer holds the subtask");
    }
    return switch (subtask.getState()) {
      case RUNNING -> Optional.empty();
      case STAGED -> reply(Outcome.STAGED, subtask.getInfo());
      case COMPLETED -> reply(Outcome.COMMITTED, "");
      case DROPPED -> reply(Outcome.OUTDATED, subtask.getInfo());
      case TASK_ERROR -> reply(Outcome.REJECTED, subtask.getInfo());
      case WAITING, TIMED_OUT, TASK_ABORTED, UNRECOGNIZED ->
          reply(Outcome.LEASE_LOST, subtask.getInfo());
    };
  }

  /** The subtask's table, unless it was deleted since. */
  static Optional<TableSnapshot> table(CatalogState state, SubtaskRecord subtask) {
    return state.findTable(subtask.getTable()).filter(t -> t.id().equals(subtask.getTableId()));
  }

  /** Why the subtask's plan no longer holds, if it does not. */
  static Optional<String> whyOutdated(CatalogState state, SubtaskRecord subtask) {
    Optional<String> reason = whyConfigOutdated(state, subtask);
    if (reason.isPresent()) {
      return reason;
    }
    TableSnapshot table = state.table(subtask.getTable());
    for (SegmentRef input : inputs(state, subtask)) {
      if (!table.isLive(input.getFile())) {
        return Optional.of("Segment %s was replaced or deleted".formatted(input.getName()));
      }
      SegmentRecord segment = table.segment(input.getFile()).orElseThrow();
      if (segment.hasQuarantine()) {
        return Optional.of(Quarantines.explain(table.name(), segment));
      }
    }
    return Optional.empty();
  }

  /** The part of {@link #whyOutdated} whose cost does not depend on the inputs. */
  static Optional<String> whyConfigOutdated(CatalogState state, SubtaskRecord subtask) {
    Optional<TableSnapshot> table = table(state, subtask);
    if (table.isEmpty()) {
      return Optional.of("The table was deleted");
    }
    if (!table.get().hasUsableConfig()) {
      return table.get().storedConfig().problem();
    }
    boolean takesSegments = subtask.getInputsCount() > 0 || subtask.getParts() > 0;
    if (takesSegments && subtask.getWorkVersion() != WorkVersion.CURRENT) {
      // Releases may differ in their labels, and in how they share the rows among parts.
      return Optional.of("Another release planned it");
    }
    return table.get().configVersion() == subtask.getConfigVersion()
        ? Optional.empty()
        : Optional.of("The table's schema or config changed");
  }

  /** The subtask as its generator planned it, less any inputs that the table has forgotten. */
  static PlannedSubtask plan(CatalogState state, SubtaskRecord subtask) {
    TableSnapshot table = state.table(subtask.getTable());
    return new PlannedSubtask(
        inputs(state, subtask).stream()
            .map(SegmentRef::getFile)
            .flatMap(file -> table.segment(file).stream())
            .toList(),
        subtask.getPayload(),
        subtask.getConfigsMap(),
        subtask.getParts(),
        subtask.getLabel());
  }

  /** For a subtask that is not outdated. */
  static Subtask running(CatalogState state, SubtaskRecord subtask) {
    return new Subtask(state.table(subtask.getTable()), plan(state, subtask));
  }

  private static Optional<CommitReply> reply(Outcome outcome, String reason) {
    return Optional.of(CommitReply.newBuilder().setOutcome(outcome).setReason(reason).build());
  }
}
