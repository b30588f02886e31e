package dev.cuvee.controller.queue.tasks;

import static dev.cuvee.controller.Clicks.TABLE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cuvee.controller.PairingGenerator;
import dev.cuvee.controller.queue.tasks.QueueRig.FakeMinion;
import dev.cuvee.controller.state.catalog.SegmentSwap;
import dev.cuvee.proto.SegmentRecord;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LargeTableTest {
  private final List<Integer> openAtEachPlan = new ArrayList<>();

  /** Finds twenty subtasks at first, and no more later. */
  private final class Counting extends PairingGenerator {
    @Override
    public Plan plan(Request request) {
      openAtEachPlan.add(request.open().size());
      List<PlannedSubtask> pairs = super.plan(request).subtasks();
      return new Plan(pairs.subList(0, openAtEachPlan.size() == 1 ? 20 : 0), List.of());
    }
  }

  @Test
  void aLargeTableIsPlannedAgainAsItsOpenSubtasksHalve(@TempDir Path folder) throws IOException {
    QueueRig rig = new QueueRig(folder, new Counting());
    List<SegmentRecord> segments =
        IntStream.range(0, 10_100)
            .mapToObj(i -> SegmentRecord.newBuilder().setName("s" + i).setFile("f" + i).build())
            .toList();
    rig.catalog.update(tx -> tx.swap(TABLE, SegmentSwap.publish(List.of(), segments)));
    FakeMinion minion = rig.connect("m", "session", 20);
    rig.schedule();

    List.copyOf(minion.assignments).forEach(rig::failForGood);

    assertThat(openAtEachPlan).containsExactly(0, 16, 8, 4, 2, 1, 0);
  }
}
