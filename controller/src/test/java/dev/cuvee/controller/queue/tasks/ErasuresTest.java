package dev.cuvee.controller.queue.tasks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cuvee.controller.PairingGenerator;
import dev.cuvee.controller.tasktype.TaskGenerator.PlannedSubtask;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ErasuresTest {
  @TempDir private Path folder;
  private int tries;

  @Test
  void aFailedErasureIsTriedAgainAfterAPause() throws IOException {
    QueueRig rig = new QueueRig(folder, new ErasingGenerator(List.of()));
    String task = rig.schedule().task().orElseThrow();
    Erasures erasures =
        new Erasures(
            rig.catalog,
            step -> {
              if (++tries == 1) {
                throw new IOException("The store is down");
              }
              return 0;
            });

    run(erasures, 10);
    assertThat(tries).isEqualTo(1);
    assertThat(rig.firstSubtask(task).getInfo()).contains("The store is down");

    run(erasures, 20);
    assertThat(rig.state(task)).isEqualTo(TaskState.COMPLETED);
  }

  @Test
  void anErasureWaitsForARunningLoad() throws IOException {
    PlannedSubtask load = new PlannedSubtask(List.of(), "load", Map.of());
    QueueRig rig = new QueueRig(folder, new ErasingGenerator(List.of(load)));
    QueueRig.FakeMinion minion = rig.connect("m", "1", 1);
    rig.schedule();
    String task = rig.schedule().task().orElseThrow();
    Erasures erasures = new Erasures(rig.catalog, step -> ++tries);

    erasures.run();
    assertThat(tries).isZero();

    rig.failForGood(minion.assignments.remove());
    erasures.run();
    assertThat(rig.state(task)).isEqualTo(TaskState.COMPLETED);
  }

  private static void run(Erasures erasures, int turns) {
    for (int turn = 0; turn < turns; turn++) {
      erasures.run();
    }
  }

  /** Plans the given work first, if there is any. Every later plan only erases. */
  private static final class ErasingGenerator extends PairingGenerator {
    private List<PlannedSubtask> work;

    ErasingGenerator(List<PlannedSubtask> work) {
      this.work = work;
    }

    @Override
    public Plan plan(Request request) {
      Plan plan = new Plan(work, List.of()).with(new Replaced(false, work.isEmpty()));
      work = List.of();
      return plan;
    }
  }
}
