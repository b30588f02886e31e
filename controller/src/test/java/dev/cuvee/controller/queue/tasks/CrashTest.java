package dev.cuvee.controller.queue.tasks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cuvee.controller.PairingGenerator;
import dev.cuvee.controller.queue.tasks.QueueRig.FakeMinion;
import dev.cuvee.proto.Assignment;
import dev.cuvee.proto.Crash;
import dev.cuvee.proto.Hello;
import dev.cuvee.proto.SubtaskRecord;
import dev.cuvee.proto.SubtaskRecord.State;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Which deaths of minions park a subtask, and which do not. */
final class CrashTest {
  private QueueRig rig;

  @BeforeEach
  void open(@TempDir Path folder) throws IOException {
    rig = new QueueRig(folder, new PairingGenerator());
    rig.publish("a", "b", "c", "d");
    rig.schedule();
  }

  @Test
  void onlyTheSubtaskThatKillsAMinionAloneIsParked() throws IOException {
    FakeMinion first = start();
    Assignment guilty = first.assignments.remove();
    Assignment innocent = first.assignments.remove();
    rig.queue.disconnect(first.session);

    FakeMinion second = start(crash(guilty, false), crash(innocent, false));
    assertThat(second.assignments).hasSize(2).allMatch(Assignment::getAlone);
    rig.queue.disconnect(second.session);

    FakeMinion third = start(crash(second.assignments.remove(), true));
    assertThat(rig.firstSubtask(guilty.getAttempt().getTask()).getState())
        .isEqualTo(State.TASK_ERROR);
    rig.drain(third);
    assertThat(rig.liveNames()).hasSize(3).contains("a", "b");
  }

  @Test
  void lostConnectionsAndARepeatedReportParkNothing() throws IOException {
    FakeMinion minion = start();
    Crash crash = crash(minion.assignments.remove(), true);
    for (int round = 0; round < 3; round++) {
      rig.queue.disconnect(minion.session);
      minion = start(crash);
    }

    rig.drain(minion);
    assertThat(rig.liveNames()).doesNotContain("a", "b", "c", "d");
  }

  @Test
  void timedRunsLeaveALoadThatKilledItsMinionUntilItIsScheduledAgain(@TempDir Path folder)
      throws IOException {
    rig =
        new QueueRig(
            folder,
            new PairingGenerator() {
              @Override
              public Plan plan(Request request) {
                return new Plan(
                    List.of(new PlannedSubtask(List.of(), "load", Map.of())), List.of());
              }
            });
    TaskOrder timed = TaskOrder.timed(PairingGenerator.TYPE, Set.of());
    rig.queue.schedule(timed);
    FakeMinion minion = start();
    for (int death = 0; death < 2; death++) {
      rig.queue.disconnect(minion.session);
      minion = start(crash(minion.assignments.remove(), true));
    }

    rig.queue.schedule(timed);
    assertThat(minion.assignments).isEmpty();
    assertThat(parked()).hasSize(1);

    rig.schedule();
    assertThat(minion.assignments).hasSize(1);
    assertThat(parked()).isEmpty();
  }

  private List<SubtaskRecord> parked() {
    return ParkedWork.of(rig.catalog.state(), rig.catalog.table("clicks"));
  }

  private static Crash crash(Assignment work, boolean alone) {
    return Crash.newBuilder().setAttempt(work.getAttempt()).setAlone(alone).build();
  }

  /** Connects a new process, and waits for any back-off to end. */
  private FakeMinion start(Crash... crashes) {
    FakeMinion minion =
        rig.connect(
            Hello.newBuilder()
                .setInstance("minion")
                .setSession(UUID.randomUUID().toString())
                .setSlots(2)
                .addAllCrashes(List.of(crashes)));
    rig.passWithHeartbeats(Duration.ofMinutes(1));
    return minion;
  }
}
