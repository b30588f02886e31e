package dev.cuvee.controller.queue.tasks;

import static dev.cuvee.controller.Clicks.TABLE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cuvee.controller.PairingGenerator;
import dev.cuvee.controller.queue.tasks.QueueRig.FakeMinion;
import dev.cuvee.controller.state.deepstore.DeepStore;
import dev.cuvee.controller.state.deepstore.DeepStore.NewFile;
import dev.cuvee.controller.state.deepstore.LocalDeepStore;
import dev.cuvee.controller.upkeep.retention.RetentionManager;
import dev.cuvee.controller.upkeep.retention.RetentionSettings;
import dev.cuvee.proto.Assignment;
import dev.cuvee.proto.CommitRequest;
import dev.cuvee.proto.Failure;
import dev.cuvee.proto.SubtaskRecord.State;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The queue when the wall clock steps, or when the next leader has another one. */
class QueueClockTest {
  private static final Duration STEP = Duration.ofHours(5);

  @TempDir private Path folder;
  private QueueRig rig;
  private FakeMinion minion;
  private String task;
  private Assignment work;

  @BeforeEach
  void startAMerge() throws IOException {
    rig = new QueueRig(folder, new PairingGenerator());
    rig.publish("a", "b");
    minion = rig.connect("m", "1", 1);
    task = rig.schedule().task().orElseThrow();
    work = minion.assignments.remove();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aStepForwardEndsNoAttempt(boolean newLeader) throws IOException {
    rig.clockError = STEP;
    if (newLeader) {
      rig.restart();
      rig.connect("m", "1", 1, work.getAttempt());
    }
    rig.pass(Duration.ofSeconds(1));

    rig.outputs.commit(rig.upload(work));
    assertThat(rig.liveNames()).containsExactly("ab");
  }

  @Test
  void aStepBackDoesNotRenewASilentMinionsLease() {
    rig.clockError = STEP.negated();
    rig.pass(TaskPolicy.LEASE.plusSeconds(1));

    assertThat(rig.firstSubtask(task).getState()).isEqualTo(State.WAITING);
  }

  @Test
  void aCallRetriesAFailureThatAFasterClockRecorded() throws IOException {
    rig.clockError = Duration.ofMinutes(20);
    rig.failForGood(work);
    rig.clockError = Duration.ZERO;

    rig.schedule();
    rig.drain(minion);
    assertThat(rig.liveNames()).containsExactly("ab");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aRunningAttemptsOutputIsToldFromAnOrphanWhateverTheirTimes(boolean erase)
      throws IOException {
    DeepStore store = new LocalDeepStore(folder.resolve("store"), rig.clock);
    rig.clockError = STEP.negated();
    CommitRequest commit = rig.upload(work);
    rig.clockError = STEP;
    NewFile orphan = new NewFile("orphan", Files.writeString(folder.resolve("orphan"), "rows"));
    store.put(TABLE, rig.catalog.table(TABLE).id(), List.of(orphan));

    RetentionManager retention =
        new RetentionManager(
            rig.catalog,
            store,
            folder.resolve("incoming"),
            rig.clock,
            RetentionSettings.from(Map.of()));
    if (erase) {
      retention.erase(TABLE);
    } else {
      rig.clockError = Duration.ofDays(4);
      retention.runForAll();
    }
    rig.outputs.commit(commit);
    assertThat(rig.liveNames()).containsExactly("ab");
    assertThat(rig.filesInStore()).isEqualTo(rig.filesInCatalog());
  }

  @Test
  void aStepBackDoesNotLengthenABackOff() {
    rig.queue.fail(Failure.newBuilder().setAttempt(work.getAttempt()).build());
    rig.clockError = STEP.negated();
    rig.passWithHeartbeats(TaskPolicy.backOffAfter(1));

    assertThat(minion.assignments).hasSize(1);
  }
}
