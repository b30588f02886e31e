package dev.cuvee.controller.queue.tasks;

import static dev.cuvee.controller.Clicks.TABLE;
import static dev.cuvee.controller.PairingGenerator.TYPE;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import dev.cuvee.controller.Clicks;
import dev.cuvee.controller.PairingGenerator;
import dev.cuvee.controller.queue.tasks.QueueRig.FakeMinion;
import dev.cuvee.controller.state.catalog.DefinitionWriter;
import dev.cuvee.controller.state.catalog.SegmentSwap;
import dev.cuvee.controller.state.catalog.TaskSnapshot;
import dev.cuvee.controller.state.zookeeper.MetadataStore;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.schema.Schema;
import dev.cuvee.format.table.SchemaJson;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.proto.Assignment;
import dev.cuvee.proto.CommitReply.Outcome;
import dev.cuvee.proto.CommitRequest;
import dev.cuvee.proto.ControllerMessage;
import dev.cuvee.proto.Hello;
import dev.cuvee.proto.SubtaskRecord.State;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TaskLimitsTest {
  private static final Duration SECOND = Duration.ofSeconds(1);

  @TempDir private Path folder;
  private QueueRig rig;

  @BeforeEach
  void start() throws IOException {
    rig = new QueueRig(folder, new PairingGenerator());
    rig.publish("a", "b");
  }

  @Test
  void aTimeOutStopsTheAttemptPublishesNothingAndNamesTheLimit() throws IOException {
    rig.control()
        .putConfigs(
            Map.of("PairingTask.timeoutMs", "1", "PairingTask.minion_untagged.timeoutMs", "5000"));
    String task = schedule();
    FakeMinion minion = rig.connect("m", "1", 1);
    CommitRequest late = rig.upload(minion.assignments.remove());
    rig.pass(Duration.ofSeconds(5));
    assertThat(minion.cancelled).isEmpty();

    rig.pass(Duration.ofMillis(1));

    assertThat(minion.cancelled).containsExactly(late.getAttempt());
    assertThat(rig.outputs.commit(late).getOutcome()).isEqualTo(Outcome.LEASE_LOST);
    assertThat(rig.state(task)).isEqualTo(TaskState.TIMED_OUT);
    assertThat(rig.firstSubtask(task).getInfo())
        .contains("5000 ms", "PairingTask.minion_untagged.timeoutMs");
    assertThat(rig.liveNames()).containsExactly("a", "b");
    assertThat(rig.filesInStore()).isEqualTo(rig.filesInCatalog());
  }

  @Test
  void aTagThatNoMinionHasIsReportedAtOnceAndClaimsNothing() {
    FakeMinion plain = rig.connect("plain", "1", 1);
    rig.configure("minionInstanceTag", "big");
    Scheduled refused = rig.schedule();
    assertThat(refused.task()).isEmpty();
    assertThat(refused.obstacles()).singleElement().asString().contains("clicks_OFFLINE", "'big'");

    FakeMinion big = rig.connect(Hello.newBuilder().setSession("2").setSlots(1).addTags("big"));
    rig.control().cancel(schedule());
    assertThat(big.assignments).hasSize(1);
    assertThat(plain.assignments).isEmpty();

    rig.queue.schedule(TaskOrder.manual(TYPE, Set.of(), "minion_untagged"));
    assertThat(plain.assignments).as("the caller's tag wins").hasSize(1);
  }

  @Test
  void theOpenWorkOfATableWhoseConfigBecameUnusableIsDropped() throws IOException {
    String task = schedule();
    rig.metadata.write(
        rig.metadata.readAll().entrySet().stream()
            .filter(record -> record.getKey().startsWith("table-"))
            .map(
                record ->
                    MetadataStore.put(
                        record.getKey(),
                        ByteString.copyFrom(
                            record
                                .getValue()
                                .toString(ISO_8859_1)
                                .replace("\"OFFLINE\"", "\"STRANGE\""),
                            ISO_8859_1)))
            .toList());
    rig.restart();

    FakeMinion minion = rig.connect("m", "1", 1);

    assertThat(minion.assignments).isEmpty();
    assertThat(rig.catalog.state().task(task).subtasks())
        .singleElement()
        .satisfies(subtask -> assertThat(subtask.getInfo()).contains("STRANGE"));
    assertThat(rig.catalog.state().openTasks()).isEmpty();
  }

  @Test
  void workWaitsForAMinionThatUnderstandsIt() {
    // The first release says hello without a work version.
    Hello hello =
        Hello.newBuilder()
            .setInstance("old")
            .setSession("1")
            .setSlots(1)
            .addTaskTypes(TYPE)
            .build();
    List<ControllerMessage> sent = new ArrayList<>();
    rig.queue.connect(
        hello,
        new MinionSession.Outbox() {
          @Override
          public void send(ControllerMessage message) {
            sent.add(message);
          }

          @Override
          public void close(String reason) {}
        });

    Scheduled waiting = rig.schedule();

    assertThat(sent).noneMatch(ControllerMessage::hasAssignment);
    assertThat(waiting.obstacles()).singleElement().asString().contains("upgrade old");
    assertThat(rig.connect("new", "2", 1).assignments).hasSize(1);
  }

  @Test
  void workThatNoMinionCanRunIsReportedAndDoesNotWaitForEver() {
    rig.connect(Hello.newBuilder().setSlots(1).addTags("big"));
    Scheduled waiting = rig.schedule();
    assertThat(waiting.obstacles()).singleElement().asString().contains("minion_untagged");
    String task = waiting.task().orElseThrow();
    rig.pass(SECOND);
    rig.passWithHeartbeats(Duration.ofHours(1));
    assertThat(rig.state(task)).isEqualTo(TaskState.NOT_STARTED);

    rig.pass(SECOND);

    assertThat(rig.state(task)).isEqualTo(TaskState.ABORTED);
    assertThat(rig.queue.schedule(TaskOrder.timed(TYPE, Set.of())).task()).isPresent();
  }

  @Test
  void aHeldSubtaskHoldsUpNeitherItsOwnTaskNorALaterOne() throws IOException {
    rig.publish(IntStream.range(10, 48).mapToObj(n -> "s" + n).toArray(String[]::new));
    String task = schedule();
    FakeMinion minion = rig.connect("m", "1", 4);
    assertThat(rig.catalog.state().task(task).subtasks()).hasSize(20);
    minion.assignments.remove();

    rig.drain(minion);
    assertThat(rig.liveNames()).hasSize(3).startsWith("a", "b");
    assertThat(rig.state(task)).isEqualTo(TaskState.IN_PROGRESS);

    rig.publish("z");
    String later = schedule();
    rig.drain(minion);
    assertThat(rig.state(later)).isEqualTo(TaskState.COMPLETED);
  }

  @Test
  void aRerunRedoesOnlyWhatFailed() throws IOException {
    rig.publish(IntStream.range(10, 28).mapToObj(n -> "s" + n).toArray(String[]::new));
    String task = schedule();
    FakeMinion minion = rig.connect("m", "1", 10);
    for (int i = 0; i < 9; i++) {
      rig.outputs.commit(rig.upload(minion.assignments.remove()));
    }
    Assignment last = minion.assignments.remove();
    rig.failForGood(last);
    rig.drain(minion);
    assertThat(rig.state(task)).isEqualTo(TaskState.FAILED);
    assertThat(rig.liveNames()).hasSize(3);

    schedule();

    assertThat(minion.assignments).hasSize(1);
    assertThat(minion.assignments.remove().getInputsList())
        .containsAnyElementsOf(last.getInputsList());
  }

  @Test
  void tablesTakeTurnsAlthoughOneCameFirstWithABacklog() throws IOException {
    rig.publish("c", "d", "e", "f", "g", "h");
    schedule();
    FakeMinion minion = rig.connect("m", "1", 1);
    Schema schema =
        SchemaJson.parse(SchemaJson.write(Clicks.config(1).schema()).replace(TABLE, "views"));
    rig.catalog.update(
        tx -> {
          new DefinitionWriter(tx)
              .putTable(TableConfig.parse(Clicks.config(1).json().replace(TABLE, "views"), schema));
          tx.swap(
              "views", SegmentSwap.publish(List.of(), List.copyOf(tx.table(TABLE).liveSegments())));
        });
    schedule();

    List<String> order = new ArrayList<>();
    for (int i = 0; i < 6; i++) {
      Assignment work = minion.assignments.remove();
      order.add(work.getTable());
      rig.outputs.commit(rig.upload(work));
    }

    assertThat(order).containsExactly(TABLE, "views", TABLE, "views", TABLE, "views");
  }

  @Test
  void clusterConfigsLimitAMinionsSubtasksAndTheirAttempts() throws IOException {
    rig.publish("c", "d");
    rig.control()
        .putConfigs(
            Map.of(
                "PairingTask.numConcurrentTasksPerInstance",
                "1",
                "PairingTask.maxAttemptsPerTask",
                "1"));
    String task = schedule();
    FakeMinion minion = rig.connect("m", "1", 4);
    assertThat(minion.assignments).hasSize(1);

    rig.queue.disconnect(minion.session);

    assertThat(rig.firstSubtask(task).getState()).isEqualTo(State.TASK_ERROR);
    assertThatThrownBy(() -> rig.control().putConfigs(Map.of("PairingTask.timeoutMs", "1h")))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining("PairingTask.timeoutMs: '1h'");
  }

  @Test
  void aFailedTaskIsListedForLongerThanACompletedOne() throws IOException {
    FakeMinion minion = rig.connect("m", "1", 1);
    String failed = schedule();
    rig.failForGood(minion.assignments.remove());
    schedule();
    rig.drain(minion);

    rig.pass(Duration.ofHours(23));
    assertThat(rig.catalog.state().tasks()).hasSize(2);
    rig.pass(Duration.ofHours(2));
    assertThat(rig.catalog.state().tasks()).extracting(TaskSnapshot::name).containsExactly(failed);
    rig.pass(Duration.ofDays(2));
    assertThat(rig.catalog.state().tasks()).isEmpty();
  }

  private String schedule() {
    return rig.schedule().task().orElseThrow();
  }
}
