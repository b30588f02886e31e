package dev.cuvee.controller.queue.tasks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cuvee.controller.Clicks;
import dev.cuvee.controller.PairingGenerator;
import dev.cuvee.controller.state.catalog.SegmentSwap;
import dev.cuvee.controller.state.deepstore.DeepStore;
import dev.cuvee.controller.state.deepstore.LocalDeepStore;
import dev.cuvee.controller.tasktype.TaskGenerator.PlannedSubtask;
import dev.cuvee.controller.upkeep.retention.RetentionManager;
import dev.cuvee.controller.upkeep.retention.RetentionSettings;
import dev.cuvee.proto.Assignment;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.eclipse.jetty.server.Request;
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

  @Test
  void anErasureTakesTheOutputOfAnAttemptThatHasLostAnInput() throws IOException {
    QueueRig rig = new QueueRig(folder, new PairingGenerator());
    rig.publish("a", "b");
    QueueRig.FakeMinion minion = rig.connect("m", "1", 1);
    rig.schedule();
    Assignment work = minion.assignments.remove();
    String output = rig.upload(work).getOutputs(0).getFile();
    rig.catalog.update(tx -> tx.swap(Clicks.TABLE, SegmentSwap.delete(List.of(work.getInputs(0)))));

    DeepStore store = new LocalDeepStore(folder.resolve("store"), rig.clock);
    new RetentionManager(
            rig.catalog,
            store,
            folder.resolve("incoming"),
            rig.clock,
            RetentionSettings.from(Map.of()))
        .erase(Clicks.TABLE);

    assertThat(rig.filesInStore()).hasSize(1).doesNotContain(output);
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
