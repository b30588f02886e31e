package dev.cuvee.controller.queue.tasks;

import com.google.common.hash.Hashing;
import dev.cuvee.controller.queue.tasks.TaskPolicy.Limit;
import dev.cuvee.controller.queue.tasks.TaskPolicy.Setting;
import dev.cuvee.controller.state.catalog.TableChange;
import dev.cuvee.controller.state.catalog.TaskSnapshot;
import dev.cuvee.controller.state.catalog.Transaction;
import dev.cuvee.controller.tasktype.Commit;
import dev.cuvee.controller.tasktype.TaskGenerator;
import dev.cuvee.controller.tasktype.TaskGenerator.Subtask;
import dev.cuvee.controller.tasktype.TaskTypes;
import dev.cuvee.proto.AttemptId;
import dev.cuvee.proto.Crash;
import dev.cuvee.proto.Hello;
import dev.cuvee.proto.SegmentRecord;
import dev.cuvee.proto.SubtaskRecord;
import dev.cuvee.proto.SubtaskRecord.State;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The rules by which a subtask changes state, as changes to a transaction. An attempt that no
 * longer holds its subtask changes nothing.
 *
 * <pre>
 * WAITING -> RUNNING -> COMPLETED
 *            RUNNING -> WAITING, until the attempts are used up or two minions died; then TASK_ERROR
 *            RUNNING -> TIMED_OUT
 *            RUNNING -> STAGED, for a part, until the last part completes them all
 * any     -> DROPPED, when its inputs or its config have changed
 * any     -> TASK_ABORTED, when it is cancelled or no minion comes
 * </pre>
 *
 * <p>Parts are granted and retried one by one, but all end at once, in the same state.
 */
record Transitions(TaskTypes types, TaskPlanning planning, TaskPolicy policy, AttemptTimer timer) {
  static final String ENDED_WITH = "It ended with ";

  private static final Logger LOG = LoggerFactory.getLogger(Transitions.class);

  /** Starts the next attempt of a waiting subtask. */
  AttemptId grant(Transaction tx, SubtaskRecord subtask, Hello minion) {
    SubtaskRecord running =
        subtask.toBuilder()
            .setState(State.RUNNING)
            .setAttempt(subtask.getAttempt() + 1)
            .setMinion(minion.getInstance())
            .setMinionSession(minion.getSession())
            .setStartMs(tx.now().toEpochMilli())
            .setFileTag(Hashing.crc32c().hashUnencodedChars(tx.newId()).toString())
            .build();
    tx.putSubtask(running);
    AttemptId attempt = Subtasks.latestAttempt(running);
    timer.start(attempt);
    return attempt;
  }

  /** Checks the outputs, swaps them for the inputs, and plans what follows. */
  void commit(Transaction tx, AttemptId attempt, List<SegmentRecord> outputs, String report) {
    SubtaskRecord subtask = Subtasks.heldBy(tx.state(), attempt).orElse(null);
    if (subtask == null || dropIfOutdated(tx, subtask) || endIfOverdue(tx, subtask)) {
      return;
    }
    SubtaskRecord staged =
        subtask.toBuilder()
            .setState(State.STAGED)
            .setInfo("It waits for the other parts")
            .addAllStagedOutputs(outputs)
            .setStagedReport(report)
            .build();
    List<SubtaskRecord> parts = Subtasks.parts(tx.state(), staged);
    if (parts.stream().anyMatch(part -> part.getState() != State.STAGED)) {
      tx.putSubtask(staged);
      return;
    }
    Subtask running = Subtasks.running(tx.state(), subtask);
    Commit commit;
    try {
      commit = publish(tx, running, parts);
    } catch (RuntimeException | LinkageError e) {
      LOG.debug("The outputs of {} were refused", Subtasks.name(subtask), e);
      fail(
          tx,
          attempt,
          "The outputs were refused: " + FailureText.describe(e),
          /* permanent= */ true);
      return;
    }
    SubtaskRecord counted = subtask.toBuilder().putAllCounts(commit.counts()).build();
    TaskPlanning.addAll(
        tx, tx.state().task(subtask.getTask()).record(), running.table(), commit.next());
    end(tx, counted, State.COMPLETED, commit.outcome());
  }

  /** If it throws, it has changed nothing. */
  private Commit publish(Transaction tx, Subtask running, List<SubtaskRecord> parts) {
    SubtaskRecord first = parts.get(0);
    TaskGenerator generator = types.generator(Subtasks.type(tx.state(), first));
    List<SegmentRecord> outputs =
        parts.stream().flatMap(part -> part.getStagedOutputsList().stream()).toList();
    List<String> reports = parts.stream().map(SubtaskRecord::getStagedReport).toList();
    String report = parts.size() == 1 ? reports.get(0) : generator.joinReports(reports);
    Commit commit = generator.commit(tx.state(), running, outputs, report, tx.now());
    TableChange change = CommitCheck.proven(commit, running, outputs, Subtasks.name(first));
    tx.atomically(nested -> change.applyTo(nested, first.getTable()));
    return commit;
  }

  void fail(Transaction tx, AttemptId attempt, String reason, boolean permanent) {
    SubtaskRecord subtask = Subtasks.heldBy(tx.state(), attempt).orElse(null);
    if (subtask == null || dropIfOutdated(tx, subtask)) {
      return;
    }
    int failures = subtask.getFailures() + 1;
    SubtaskRecord.Builder failed = subtask.toBuilder().setFailures(failures);
    if (permanent || failures >= limit(tx, Limit.ATTEMPTS, subtask).value()) {
      end(tx, failed.build(), State.TASK_ERROR, FailureText.shorten(reason));
    } else {
      tx.putSubtask(
          failed
              .setState(State.WAITING)
              .setNotBeforeMs(tx.now().plus(TaskPolicy.backOffAfter(failures)).toEpochMilli())
              .setInfo(FailureText.shorten(reason))
              .build());
    }
  }

  /**
   * Counts the death of a minion against a subtask that it was running. After one death the subtask
   * runs alone, so that work which only ran beside the culprit is not parked with it.
   */
  void noteCrash(Transaction tx, Crash crash) {
    int attempt = crash.getAttempt().getAttempt();
    SubtaskRecord subtask =
        Subtasks.find(tx.state(), crash.getAttempt())
            .filter(s -> s.getState() == State.RUNNING || s.getState() == State.WAITING)
            .filter(s -> !s.getCrashedAttemptsList().contains(attempt))
            .orElse(null);
    if (subtask == null) {
      return;
    }
    SubtaskRecord suspect = subtask.toBuilder().addCrashedAttempts(attempt).build();
    if (!crash.getAlone() || suspect.getCrashedAttemptsCount() < ParkedWork.CRASHES) {
      tx.putSubtask(suspect);
    } else if (!dropIfOutdated(tx, suspect)) {
      end(
          tx,
          suspect.toBuilder().setFailures(suspect.getFailures() + 1).build(),
          State.TASK_ERROR,
          "Its minion died twice while running it. See the minion's log; if it ran out of memory, give it more."
              + " Then run 'cuvee quarantine --retry'");
    }
  }

  /** If an open subtask's plan no longer holds, ends it, plans again and returns true. */
  boolean dropIfOutdated(Transaction tx, SubtaskRecord subtask) {
    Optional<String> reason = Subtasks.whyOutdated(tx.state(), subtask);
    reason.ifPresent(why -> end(tx, subtask, State.DROPPED, why));
    return reason.isPresent();
  }

  /** Ends an attempt whose plan was found outdated, even if its inputs are live again by now. */
  void drop(Transaction tx, AttemptId attempt, String reason) {
    Subtasks.heldBy(tx.state(), attempt)
        .ifPresent(subtask -> end(tx, subtask, State.DROPPED, reason));
  }

  /** Ends a running subtask that is past its time-out. Another attempt would take as long. */
  boolean endIfOverdue(Transaction tx, SubtaskRecord subtask) {
    Setting timeout = limit(tx, Limit.TIMEOUT_MS, subtask);
    boolean overdue = timer.elapsed(Subtasks.latestAttempt(subtask)).toMillis() > timeout.value();
    if (overdue) {
      end(
          tx,
          subtask,
          State.TIMED_OUT,
          "It ran for longer than the %d ms that %s allows"
              .formatted(timeout.value(), timeout.key()));
    }
    return overdue;
  }

  /** Ends a subtask that only waited for a segment, and plans again. */
  void endPlaceholder(Transaction tx, SubtaskRecord subtask) {
    end(tx, subtask, State.DROPPED, "The segment that it waited for is free");
  }

  /** Takes a subtask back from its minion, which does not count as a failure. */
  static void suspend(Transaction tx, SubtaskRecord subtask, String reason) {
    if (subtask.getState() == State.RUNNING) {
      tx.putSubtask(
          subtask.toBuilder()
              .setState(State.WAITING)
              .setQueuedMs(tx.now().toEpochMilli())
              .setInfo(reason)
              .build());
    }
  }

  /** Ends an open subtask, and plans nothing in its place. */
  static void abort(Transaction tx, SubtaskRecord subtask, String reason) {
    finish(tx, subtask, State.TASK_ABORTED, reason);
  }

  Setting limit(Transaction tx, Limit limit, SubtaskRecord subtask) {
    return policy
        .in(tx.state())
        .limit(limit, Subtasks.type(tx.state(), subtask), MinionTags.of(subtask));
  }

  private void end(Transaction tx, SubtaskRecord subtask, State state, String info) {
    finish(tx, subtask, state, info);
    boolean failed = isFailure(state);
    if (state != State.DROPPED && !types.plansFollowUps(Subtasks.type(tx.state(), subtask))) {
      return;
    }
    // Failed work is parked by its inputs. Without any, a new plan would repeat it without end.
    if (!failed || !Subtasks.inputs(tx.state(), subtask).isEmpty()) {
      planning.followUp(tx, subtask);
    }
  }

  /** Ends the subtask and its other parts, and plans nothing. */
  static void finish(Transaction tx, SubtaskRecord subtask, State state, String info) {
    long failureSequence = isFailure(state) ? TaskSnapshot.nextSequence(tx.state()) : 0;
    for (SubtaskRecord part : Subtasks.parts(tx.state(), subtask)) {
      boolean otherPartFailed = isFailure(state) && part.getPart() != subtask.getPart();
      tx.putSubtask(
          part.toBuilder()
              .setState(state)
              .setInfo(otherPartFailed ? ENDED_WITH + Subtasks.name(subtask) + ": " + info : info)
              .setFinishMs(tx.now().toEpochMilli())
              .setFailureSequence(failureSequence)
              .clearStagedOutputs()
              .clearStagedReport()
              .build());
    }
  }

  static boolean isFailure(State state) {
    return state == State.TASK_ERROR || state == State.TIMED_OUT;
  }
}
