package dev.cuvee.controller.queue.tasks;

import static dev.cuvee.controller.Clicks.TABLE;
import static dev.cuvee.controller.PairingGenerator.TYPE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cuvee.controller.PairingGenerator;
import dev.cuvee.controller.queue.tasks.QueueRig.FakeMinion;
import dev.cuvee.controller.state.catalog.ConflictException;
import dev.cuvee.controller.state.catalog.TaskSnapshot;
import dev.cuvee.proto.CommitReply.Outcome;
import dev.cuvee.proto.CommitRequest;
import dev.cuvee.proto.Heartbeat;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class TaskControlTest {
  private static final Duration SECOND = Duration.ofSeconds(1);

  @TempDir private Path folder;
  private QueueRig rig;

  @BeforeEach
  void start() throws IOException {
    rig = new QueueRig(folder, new PairingGenerator());
    rig.publish("a", "b");
  }

  @Test
  void aStoppedQueueTakesItsWorkBackAndStaysStoppedUntilResumed() throws IOException {
    String task = schedule();
    FakeMinion minion = rig.connect("m", "1", 1);
    CommitRequest late = rig.upload(minion.assignments.remove());

    rig.control().stop(TYPE);
    assertThat(minion.cancelled).containsExactly(late.getAttempt());
    assertThat(rig.outputs.commit(late).getOutcome()).isEqualTo(Outcome.LEASE_LOST);
    rig.restart();
    minion = rig.connect("m", "1", 1);
    assertThat(minion.assignments).isEmpty();
    assertThat(rig.schedule().obstacles()).singleElement().asString().contains("stopped");

    rig.control().resume(TYPE);
    rig.drain(minion);
    assertThat(rig.state(task)).isEqualTo(TaskState.COMPLETED);
    assertThat(rig.firstSubtask(task).getFailures()).isZero();
  }

  @Test
  void aDrainingMinionGetsNoMoreWorkAndHandsItsOwnBackWithoutAFailure() throws IOException {
    String task = schedule();
    FakeMinion leaving = rig.connect("m", "1", 2);
    CommitRequest late = rig.upload(leaving.assignments.remove());
    rig.queue.heartbeat(leaving.session, Heartbeat.newBuilder().setDraining(true).build());
    rig.publish("c", "d");
    schedule();
    assertThat(leaving.assignments).isEmpty();

    rig.queue.dismiss(leaving.session);

    assertThat(rig.outputs.commit(late).getOutcome()).isEqualTo(Outcome.LEASE_LOST);
    rig.drain(rig.connect("n", "2", 1));
    assertThat(rig.state(task)).isEqualTo(TaskState.COMPLETED);
    assertThat(rig.firstSubtask(task).getFailures()).isZero();
  }

  @Test
  void cancellingKeepsWhatWasCommittedAndPublishesNothingMore() throws IOException {
    rig.publish("c", "d");
    String task = schedule();
    FakeMinion minion = rig.connect("m", "1", 1);
    rig.outputs.commit(rig.upload(minion.assignments.remove()));
    CommitRequest late = rig.upload(minion.assignments.remove());

    assertThat(rig.control().cancel(task)).isEqualTo(1);

    assertThat(minion.cancelled).containsExactly(late.getAttempt());
    assertThat(rig.outputs.commit(late).getOutcome()).isEqualTo(Outcome.LEASE_LOST);
    assertThat(minion.assignments).isEmpty();
    assertThat(rig.liveNames()).containsExactly("ab", "c", "d");
    assertThat(rig.filesInStore()).isEqualTo(rig.filesInCatalog());
  }

  @Test
  void anAttemptOfADeletedTaskCannotCommitToItsNamesake() throws IOException {
    TaskOrder order = TaskOrder.adHoc(TYPE, TABLE, "mine", Map.of());
    String task = rig.queue.schedule(order).task().orElseThrow();
    assertThatThrownBy(() -> rig.queue.schedule(order)).isInstanceOf(ConflictException.class);
    FakeMinion minion = rig.connect("m", "1", 1);
    CommitRequest late = rig.upload(minion.assignments.remove());
    rig.control().delete(task);
    rig.pass(SECOND);

    assertThat(rig.queue.schedule(order).task()).contains("Task_PairingTask_mine");
    assertThat(rig.outputs.commit(late).getOutcome()).isEqualTo(Outcome.LEASE_LOST);
    rig.drain(minion);
    assertThat(rig.state(task)).isEqualTo(TaskState.COMPLETED);
    assertThat(rig.filesInStore()).isEqualTo(rig.filesInCatalog());
  }

  @Test
  void cleaningUpSparesAnOpenTaskAndDeletingTheQueueDoesNot() {
    rig.control().cancel(schedule());
    String open = schedule();

    rig.control().cleanUp(TYPE);
    assertThat(rig.catalog.state().tasks()).extracting(TaskSnapshot::name).containsExactly(open);
    rig.control().deleteQueue(TYPE);
    rig.restart();
    assertThat(rig.catalog.state().tasks()).isEmpty();
  }

  @ParameterizedTest
  @EnumSource(TaskState.class)
  void aTaskReachesAFinalStateAfterARestartInAnyState(TaskState state) throws IOException {
    String task = schedule();
    if (state != TaskState.NOT_STARTED) {
      FakeMinion minion = rig.connect("m", "1", 1);
      switch (state) {
        case STOPPED -> rig.control().stop(TYPE);
        case COMPLETED -> rig.drain(minion);
        case FAILED -> rig.failForGood(minion.assignments.remove());
        case TIMED_OUT -> rig.passWithHeartbeats(Duration.ofHours(2));
        case ABORTED -> rig.control().cancel(task);
        default -> rig.upload(minion.assignments.remove());
      }
    }
    boolean finished = rig.catalog.state().task(task).isFinished();

    rig.restart();
    assertThat(rig.state(task)).isEqualTo(state);
    rig.control().resume(TYPE);
    FakeMinion minion = rig.connect("m", "2", 1);
    rig.pass(SECOND);
    rig.drain(minion);

    assertThat(rig.state(task)).isEqualTo(finished ? state : TaskState.COMPLETED);
  }

  private String schedule() {
    return rig.schedule().task().orElseThrow();
  }
}
