package dev.cuvee.controller.queue.tasks;

import static java.util.stream.Collectors.joining;

import dev.cuvee.controller.state.catalog.TaskSnapshot;
import dev.cuvee.proto.AttemptId;
import dev.cuvee.proto.Progress;
import dev.cuvee.proto.SubtaskRecord;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;

/** The connected minions. Only the queue changes the list; anyone may read it, without a lock. */
public final class Minions {
  /** A minion as listings show it. */
  public record Description(
      String instanceName, List<String> tags, List<String> taskTypes, int slots) {}

  /** What one minion process offers. It has no slots while it drains. */
  public record Capacity(String session, List<String> tags, int slots) {}

  final List<MinionSession> sessions = new CopyOnWriteArrayList<>();

  Minions() {}

  public List<Description> describe() {
    return sessions.stream()
        .map(minion -> minion.hello)
        .map(
            hello ->
                new Description(
                    hello.getInstance(),
                    MinionTags.of(hello),
                    hello.getTaskTypesList(),
                    hello.getSlots()))
        .toList();
  }

  int slots() {
    return sessions.stream().mapToInt(minion -> minion.hello.getSlots()).sum();
  }

  public List<Capacity> capacities() {
    return sessions.stream()
        .map(
            minion ->
                new Capacity(
                    minion.hello.getSession(),
                    MinionTags.of(minion.hello),
                    minion.isDraining() ? 0 : minion.hello.getSlots()))
        .toList();
  }

  /** What the minion last said about a running subtask. */
  public Optional<Progress> progress(SubtaskRecord subtask) {
    AttemptId attempt = Subtasks.latestAttempt(subtask);
    return sessions.stream()
        .flatMap(minion -> minion.progress().stream())
        .filter(progress -> progress.getAttempt().equals(attempt))
        .max(Comparator.comparingLong(Progress::getTimestampMs));
  }

  /** Says so if no minion could run such work, even with a free slot. */
  Optional<String> whyNoneRuns(String type, String tag) {
    if (sessions.stream().anyMatch(minion -> minion.runs(type, tag))) {
      return Optional.empty();
    }
    String outdated =
        sessions.stream()
            .filter(minion -> minion.offers(type, tag))
            .map(minion -> minion.hello.getInstance())
            .sorted()
            .collect(joining(", "));
    return Optional.of(
        outdated.isEmpty()
            ? "No connected minion has the tag '%s' and runs %s".formatted(tag, type)
            : "No connected minion understands this release's %s; upgrade %s"
                .formatted(type, outdated));
  }

  /** Empty unless the subtask is waiting and no connected minion can run it. */
  public Optional<String> whyWaiting(TaskSnapshot task, SubtaskRecord subtask) {
    return subtask.getState() == SubtaskRecord.State.WAITING
        ? whyNoneRuns(task.type(), MinionTags.of(subtask))
        : Optional.empty();
  }
}
