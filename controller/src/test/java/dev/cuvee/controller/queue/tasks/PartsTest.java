package dev.cuvee.controller.queue.tasks;

import static dev.cuvee.controller.Clicks.TABLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.cuvee.controller.Clicks;
import dev.cuvee.controller.PairingGenerator;
import dev.cuvee.controller.queue.tasks.QueueRig.FakeMinion;
import dev.cuvee.controller.state.catalog.DefinitionWriter;
import dev.cuvee.controller.state.catalog.SegmentSwap;
import dev.cuvee.proto.Assignment;
import dev.cuvee.proto.CommitReply.Outcome;
import dev.cuvee.proto.CommitRequest;
import dev.cuvee.proto.Failure;
import dev.cuvee.proto.LineageEntry;
import dev.cuvee.proto.SegmentRecord;
import dev.cuvee.proto.SubtaskRecord;
import dev.cuvee.proto.SubtaskRecord.State;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.eclipse.jetty.server.Request;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Segments a and b, of ten rows each, are merged in two parts. */
class PartsTest {
  private static final class InTwoParts extends PairingGenerator {
    @Override
    public Plan plan(Request request) {
      return new Plan(
          super.plan(request).subtasks().stream()
              .filter(pair -> pair.payload().equals("ab"))
              .map(pair -> pair.inParts(2))
              .toList(),
          List.of());
    }

    @Override
    public List<SegmentRecord> accept(
        Subtask subtask, List<SegmentRecord> outputs, String report, Instant now) {
      return outputs.stream()
          .map(output -> output.toBuilder().putCustom("report", report).build())
          .toList();
    }
  }

  @TempDir private Path folder;
  private QueueRig rig;
  private FakeMinion large;
  private FakeMinion small;
  private String task;
  private Assignment first;
  private Assignment second;

  @BeforeEach
  void start() throws IOException {
    rig = new QueueRig(folder, new InTwoParts());
    rig.publish("a", "b");
    large = rig.connect("large", "1", 8);
    small = rig.connect("small", "2", 1);
    task = rig.schedule().task().orElseThrow();
    first = large.assignments.remove();
    second = small.assignments.remove();
  }

  @Test
  void partsThatAnotherReleasePlannedAreDropped() throws IOException {
    CommitRequest made = rig.upload(first);
    rig.catalog.update(
        tx ->
            tx.state()
                .task(task)
                .subtasks()
                .forEach(part -> tx.putSubtask(part.toBuilder().clearWorkVersion().build())));

    assertThat(rig.outputs.commit(made).getReason()).contains("Another release");
    assertThat(rig.liveNames()).containsExactly("a", "b");
  }

  @Test
  void partsRunApartAndBecomeVisibleTogether() throws IOException {
    assertThat(List.of(first, second))
        .extracting(Assignment::getPart, Assignment::getParts, Assignment::getInputsCount)
        .containsExactly(tuple(0, 2, 2), tuple(1, 2, 2));
    CommitRequest early = rig.upload(second, 6).toBuilder().setReport("second").build();
    assertThat(commit(early)).isEqualTo(Outcome.STAGED);
    assertThat(commit(early)).isEqualTo(Outcome.STAGED);
    assertThat(rig.liveNames()).containsExactlyInAnyOrder("a", "b");
    assertThat(rig.schedule().task()).as("the inputs stay claimed").isEmpty();

    assertThat(commit(rig.upload(first, 14).toBuilder().setReport("first").build()))
        .isEqualTo(Outcome.COMMITTED);
    assertThat(commit(early)).isEqualTo(Outcome.COMMITTED);
    assertCommitted();
    assertThat(small.cancelled).isEmpty();
    assertThat(rig.catalog.table(TABLE).lineage())
        .extracting(LineageEntry::getToCount)
        .containsExactly(2);
    assertThat(rig.catalog.table(TABLE).liveSegments())
        .extracting(segment -> segment.getCustomOrThrow("report"))
        .containsOnly("first\nsecond");
  }

  @Test
  void onlyTheFailedPartIsRetriedEvenAfterARestart() throws IOException {
    commit(rig.upload(first, 14));
    rig.upload(second, 6);
    rig.queue.fail(Failure.newBuilder().setAttempt(second.getAttempt()).setReason("disk").build());
    rig.pass(Duration.ZERO);
    rig.restart();
    rig.pass(Duration.ofMinutes(1));

    FakeMinion other = rig.connect("other", "3", 4);
    assertThat(other.assignments).extracting(Assignment::getPart).containsExactly(1);
    commit(rig.upload(other.assignments.remove(), 6));
    assertCommitted();
  }

  @Test
  void aPartMayHaveNoOutput() throws IOException {
    commit(rig.upload(first, 20));
    commit(CommitRequest.newBuilder().setAttempt(second.getAttempt()).build());

    assertThat(rig.liveNames()).containsExactly("ab");
  }

  @Test
  void aStoppedQueueKeepsFinishedParts() throws IOException {
    commit(rig.upload(first, 14));
    rig.control().stop(PairingGenerator.TYPE);
    rig.control().resume(PairingGenerator.TYPE);

    assertThat(large.assignments).extracting(Assignment::getPart).containsExactly(1);
    commit(rig.upload(large.assignments.remove(), 6));
    assertCommitted();
  }

  @Test
  void aPartThatIsGivenUpStopsTheOthersAndIsParkedOnce() {
    rig.failForGood(second);

    assertThat(large.cancelled).containsExactly(first.getAttempt());
    assertThat(rig.state(task)).isEqualTo(TaskState.FAILED);
    assertThat(rig.firstSubtask(task).getInfo()).contains(task + "_1", "bad row");
    assertThat(ParkedWork.of(rig.catalog.state(), rig.catalog.table(TABLE))).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource({
    "lostRow, TASK_ERROR",
    "failure, TASK_ERROR",
    "timeOut, TIMED_OUT",
    "cancel, TASK_ABORTED",
    "deletedInput, DROPPED",
    "newConfig, DROPPED",
    "deletedTask,"
  })
  void anyOtherEndPublishesNothingAndLeavesNoFile(String cause, State end) throws IOException {
    commit(rig.upload(first, 14));
    rig.restart();
    rig.connect("small", "2", 1, second.getAttempt());
    switch (cause) {
      case "lostRow" -> commit(rig.upload(second, 4));
      case "failure" -> rig.failForGood(second);
      case "timeOut" -> rig.passWithHeartbeats(Duration.ofHours(2));
      case "cancel" -> rig.control().cancel(task);
      case "deletedTask" -> rig.control().delete(task);
      case "newConfig" ->
          rig.catalog.update(tx -> new DefinitionWriter(tx).putTable(Clicks.sorted()));
      default -> {
        CommitRequest late = rig.upload(second, 6);
        SegmentRecord input = second.getInputs(0);
        rig.catalog.update(tx -> tx.swap(TABLE, SegmentSwap.delete(List.of(input))));
        commit(late);
      }
    }
    rig.pass(Duration.ZERO);

    assertThat(rig.liveNames()).isNotEmpty().isSubsetOf("a", "b");
    assertThat(rig.filesInStore()).hasSize(2).isEqualTo(rig.filesInCatalog());
    if (end != null) {
      assertThat(rig.catalog.state().task(task).subtasks())
          .extracting(SubtaskRecord::getState)
          .startsWith(end, end);
    }
  }

  private Outcome commit(CommitRequest request) throws IOException {
    return rig.outputs.commit(request).getOutcome();
  }

  private void assertCommitted() throws IOException {
    assertThat(rig.state(task)).isEqualTo(TaskState.COMPLETED);
    assertThat(rig.liveNames()).containsExactlyInAnyOrder("ab", "ab1");
    assertThat(rig.filesInStore()).hasSize(4).isEqualTo(rig.filesInCatalog());
  }
}
