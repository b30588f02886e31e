package dev.cuvee.controller.queue.tasks;

import static dev.cuvee.controller.Clicks.TABLE;
import static dev.cuvee.controller.PairingGenerator.TYPE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cuvee.controller.Clicks;
import dev.cuvee.controller.PairingGenerator;
import dev.cuvee.controller.queue.tasks.QueueRig.FakeMinion;
import dev.cuvee.controller.state.catalog.DefinitionWriter;
import dev.cuvee.controller.state.catalog.NotLeaderException;
import dev.cuvee.controller.state.catalog.OutcomeUnknownException;
import dev.cuvee.controller.state.catalog.SegmentSwap;
import dev.cuvee.format.Json;
import dev.cuvee.format.merge.Receipt;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.proto.Assignment;
import dev.cuvee.proto.CommitReply;
import dev.cuvee.proto.CommitReply.Outcome;
import dev.cuvee.proto.CommitRequest;
import dev.cuvee.proto.Failure;
import dev.cuvee.proto.Heartbeat;
import dev.cuvee.proto.LineageEntry;
import dev.cuvee.proto.SegmentRecord;
import dev.cuvee.proto.SubtaskRecord;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.eclipse.jetty.server.Request;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TaskQueueTest {
  private static final Duration SECOND = Duration.ofSeconds(1);
  private static final Duration PAST_LEASE = TaskPolicy.LEASE.plus(SECOND);

  @TempDir private Path folder;
  private QueueRig rig;

  @BeforeEach
  void start() throws IOException {
    rig = new QueueRig(folder, new PairingGenerator());
    rig.publish("a", "b");
  }

  @Test
  void aSubtaskOfAnotherReleaseIsPlannedAgainInItsTask() throws IOException {
    String task = schedule();
    SubtaskRecord stored = rig.firstSubtask(task).toBuilder().clearWorkVersion().build();
    rig.catalog.update(tx -> tx.putSubtask(stored));
    rig.drain(rig.connect("m", "1", 1));

    assertThat(rig.catalog.state().task(task).subtasks())
        .extracting(SubtaskRecord::getState)
        .containsExactly(SubtaskRecord.State.DROPPED, SubtaskRecord.State.COMPLETED);
    assertThat(rig.liveNames()).containsExactly("ab");
  }

  @Test
  void oneCallDrainsEveryRoundWithOneWriteForEachSubtask() throws IOException {
    rig.publish("c", "d", "e", "f", "g", "h");
    FakeMinion minion = rig.connect("m", "1", 2);
    int writes = rig.metadata.writeCount();
    String task = schedule();
    assertThat(minion.assignments).as("one for each slot").hasSize(2);
    assertThat(rig.schedule().task()).as("all inputs are claimed").isEmpty();

    rig.drain(minion);

    assertThat(rig.state(task)).isEqualTo(TaskState.COMPLETED);
    assertThat(PairingGenerator.rows(List.copyOf(rig.catalog.table(TABLE).liveSegments())))
        .isEqualTo(80);
    assertThat(rig.catalog.table(TABLE).watermarks(TYPE)).isEqualTo(Map.of("segments", 1L));
    assertThat(rig.schedule().task()).isEmpty();
    assertThat(rig.metadata.writeCount() - writes).isEqualTo(1 + 7);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aCommitWhoseOutcomeIsUnknownKeepsItsFilesAndLandsOnce(boolean landed) throws IOException {
    String task = schedule();
    CommitRequest commit = rig.upload(rig.connect("m", "1", 1).assignments.remove());
    rig.metadata.failAfter(0, landed);
    assertThatThrownBy(() -> rig.outputs.commit(commit))
        .isInstanceOf(OutcomeUnknownException.class);
    assertThatThrownBy(rig.outputs::deleteAbandoned).isInstanceOf(NotLeaderException.class);

    rig.restart();
    assertThat(rig.outputs.commit(commit).getOutcome()).isEqualTo(Outcome.COMMITTED);
    assertThat(rig.outputs.commit(commit).getOutcome()).isEqualTo(Outcome.COMMITTED);

    assertThat(rig.state(task)).isEqualTo(TaskState.COMPLETED);
    assertThat(rig.liveNames()).containsExactly("ab");
    assertThat(rig.catalog.table(TABLE).lineage()).hasSize(1);
    assertNoFileIsMissingOrLeftOver();
  }

  @Test
  void aCommitRepeatedAfterItsTaskExpiredDeletesNothing() throws IOException {
    String task = schedule();
    CommitRequest commit = rig.upload(rig.connect("m", "1", 1).assignments.remove());
    rig.outputs.commit(commit);
    rig.pass(Duration.ofDays(2));

    assertThat(rig.catalog.state().findTask(task)).isEmpty();
    assertThat(rig.outputs.commit(commit).getOutcome()).isEqualTo(Outcome.LEASE_LOST);
    assertNoFileIsMissingOrLeftOver();
  }

  @Test
  void aSilentMinionLosesItsLeaseAndCannotCommit() throws IOException {
    String task = schedule();
    FakeMinion slow = rig.connect("slow", "1", 1);
    CommitRequest late = rig.upload(slow.assignments.remove());
    rig.pass(PAST_LEASE);
    FakeMinion other = rig.connect("other", "2", 1);
    rig.pass(SECOND);

    assertThat(slow.closed).isTrue();
    assertThat(other.assignments).hasSize(1);
    assertThat(rig.outputs.commit(late).getOutcome()).isEqualTo(Outcome.LEASE_LOST);
    assertThat(rig.connect("slow", "1", 1, late.getAttempt()).cancelled)
        .containsExactly(late.getAttempt());
    rig.drain(other);
    assertThat(rig.state(task)).isEqualTo(TaskState.COMPLETED);
    assertNoFileIsMissingOrLeftOver();
  }

  @Test
  void heartbeatsKeepALease() throws IOException {
    schedule();
    FakeMinion minion = rig.connect("m", "1", 1);
    for (int i = 0; i < 100; i++) {
      rig.queue.heartbeat(minion.session, Heartbeat.getDefaultInstance());
      rig.pass(SECOND);
    }
    assertThat(rig.outputs.commit(rig.upload(minion.assignments.remove())).getOutcome())
        .isEqualTo(Outcome.COMMITTED);
  }

  @Test
  void aDeleteDuringTheWorkWinsAndTheRestIsPlannedAgain() throws IOException {
    rig.publish("c");
    String task = schedule();
    FakeMinion minion = rig.connect("m", "1", 1);
    Assignment work = minion.assignments.remove();
    CommitRequest commit = rig.upload(work);
    rig.catalog.update(tx -> tx.swap(TABLE, SegmentSwap.delete(List.of(work.getInputs(0)))));

    CommitReply reply = rig.outputs.commit(commit);
    assertThat(reply.getOutcome()).isEqualTo(Outcome.OUTDATED);
    assertThat(rig.outputs.commit(commit)).isEqualTo(reply);
    rig.drain(minion);
    assertThat(rig.liveNames()).containsExactly("bc");
    assertThat(rig.state(task)).isEqualTo(TaskState.COMPLETED);
    assertNoFileIsMissingOrLeftOver();
  }

  @Test
  void aConfigEditCancelsTheAttemptAndPlansAgain() throws IOException {
    String task = schedule();
    FakeMinion minion = rig.connect("m", "1", 1);
    CommitRequest commit = rig.upload(minion.assignments.remove());
    rig.catalog.update(tx -> new DefinitionWriter(tx).putTable(Clicks.sorted()));
    rig.pass(SECOND);

    assertThat(minion.cancelled).containsExactly(commit.getAttempt());
    assertThat(rig.outputs.commit(commit).getOutcome()).isEqualTo(Outcome.OUTDATED);
    rig.drain(minion);
    assertThat(rig.state(task)).isEqualTo(TaskState.COMPLETED);
    assertNoFileIsMissingOrLeftOver();
  }

  @Test
  void anEditThatNoTaskDependsOnDisturbsNone() throws IOException {
    rig.configure("schedule", "0 0 3 * * ?");
    schedule();
    FakeMinion minion = rig.connect("m", "1", 1);
    CommitRequest commit = rig.upload(minion.assignments.remove());
    String edited =
        """
        {"task": {"taskTypeConfigsMap": {"PairingTask": {"schedule": "0 0 4 * * ?"}}},
         "segmentsConfig": {"replication": "3", "deletedSegmentsRetentionPeriod": "1d"},
         "tableIndexConfig": {"loadMode": "MMAP"}, "description": "Clicks",
         "tableType": "OFFLINE", "tableName": "clicks"}
        """;

    rig.catalog.update(
        tx ->
            new DefinitionWriter(tx).putTable(TableConfig.parse(edited, tx.table(TABLE).schema())));
    rig.pass(SECOND);

    assertThat(minion.cancelled).isEmpty();
    assertThat(rig.outputs.commit(commit).getOutcome()).isEqualTo(Outcome.COMMITTED);
    assertThat(rig.catalog.table(TABLE).config().json()).contains("0 0 4 * * ?", "MMAP");
  }

  @Test
  void aSegmentReplacedDuringTheWorkStaysAndIsMergedInstead() throws IOException {
    String task = schedule();
    FakeMinion minion = rig.connect("m", "1", 1);
    Assignment work = minion.assignments.remove();
    CommitRequest commit = rig.upload(work);
    SegmentRecord old = work.getInputs(0);
    SegmentRecord corrected = old.toBuilder().setFile("corrected").build();

    rig.catalog.update(tx -> tx.swap(TABLE, SegmentSwap.publish(List.of(old), List.of(corrected))));

    assertThat(rig.outputs.commit(commit).getOutcome()).isEqualTo(Outcome.OUTDATED);
    assertThat(rig.catalog.table(TABLE).isLive("corrected")).isTrue();
    assertThat(minion.assignments.element().getInputsList())
        .extracting(SegmentRecord::getFile)
        .containsExactlyInAnyOrder("corrected", work.getInputs(1).getFile());
    rig.drain(minion);
    assertThat(rig.state(task)).isEqualTo(TaskState.COMPLETED);
  }

  @Test
  void workWhoseMinionDiesAfterItsUploadIsCommittedOnceByAnother() throws IOException {
    rig.publish("c", "d");
    String task = schedule();
    FakeMinion killed = rig.connect("killed", "1", 1);
    rig.upload(killed.assignments.remove());

    rig.queue.disconnect(killed.session);
    FakeMinion other = rig.connect("other", "2", 1);
    rig.pass(SECOND);
    rig.drain(other);

    assertThat(rig.state(task)).isEqualTo(TaskState.COMPLETED);
    assertThat(rig.catalog.table(TABLE).liveSegments())
        .extracting(SegmentRecord::getRows)
        .containsExactly(40L);
    assertNoFileIsMissingOrLeftOver();
  }

  @Test
  void outputsThatLoseARowAreRefused() throws IOException {
    String task = schedule();
    CommitRequest commit = rig.upload(rig.connect("m", "1", 1).assignments.remove(), 19);

    CommitReply reply = rig.outputs.commit(commit);

    assertThat(reply.getOutcome()).isEqualTo(Outcome.REJECTED);
    assertThat(reply.getReason()).contains("20 rows went in, 19 came out");
    assertThat(rig.liveNames()).containsExactly("a", "b");
    assertThat(rig.state(task)).isEqualTo(TaskState.FAILED);
    assertNoFileIsMissingOrLeftOver();
  }

  @Test
  void outputsWithTheRightRowCountButOtherValuesAreRefusedForAnyTaskType() throws IOException {
    schedule();
    Assignment work = rig.connect("m", "1", 1).assignments.remove();
    CommitRequest commit =
        rig.upload(work, 19).toBuilder()
            .addOutputs(rig.outputs.store(work.getAttempt(), 1, Clicks.file(folder, 1)))
            .build();

    assertThat(rig.outputs.commit(commit).getReason()).contains("the sum of 'n' was 0 and is now");
    assertThat(rig.liveNames()).containsExactly("a", "b");
  }

  @Test
  void theLineageEntryKeepsTheReceipt() throws IOException {
    schedule();
    rig.drain(rig.connect("m", "1", 1));

    LineageEntry entry = rig.catalog.table(TABLE).lineage().iterator().next();
    Receipt receipt = Json.read(entry.getReceipt(), Receipt.class);

    assertThat(List.of(receipt.inputRows(), receipt.outputRows())).containsOnly(20L);
    assertThat(receipt.lines())
        .contains(new Receipt.Line("n", "sum", BigDecimal.ZERO, BigDecimal.ZERO, null));
  }

  @Test
  void aSubtaskThatAlwaysFailsBacksOffIsGivenUpAndHoldsUpNoOther() throws IOException {
    rig.publish("c", "d");
    String task = schedule();
    FakeMinion minion = rig.connect("m", "1", 1);
    fail(minion.assignments.remove());
    rig.drain(minion);
    assertThat(rig.liveNames()).containsExactly("a", "b", "cd");

    for (int failures = 1; failures < 5; failures++) {
      rig.passWithHeartbeats(TaskPolicy.backOffAfter(failures).minusMillis(1));
      assertThat(minion.assignments).isEmpty();
      rig.pass(Duration.ofMillis(1));
      fail(minion.assignments.remove());
    }

    assertThat(rig.state(task)).isEqualTo(TaskState.FAILED);
    SubtaskRecord failed = rig.catalog.state().task(task).subtask(0).orElseThrow();
    assertThat(failed.getInfo()).isEqualTo("disk full");
    assertThat(rig.schedule().task()).as("a new call tries again").isPresent();
  }

  @Test
  void aRunningAttemptSurvivesARestartOfTheController() throws IOException {
    String task = schedule();
    rig.restart();
    assertThat(rig.state(task)).isEqualTo(TaskState.NOT_STARTED);
    Assignment work = rig.connect("m", "1", 1).assignments.remove();
    rig.restart();

    FakeMinion back = rig.connect("m", "1", 1, work.getAttempt());
    rig.pass(TaskPolicy.LEASE);
    rig.queue.heartbeat(back.session, Heartbeat.getDefaultInstance());
    rig.pass(SECOND);

    assertThat(back.cancelled).isEmpty();
    assertThat(rig.outputs.commit(rig.upload(work)).getOutcome()).isEqualTo(Outcome.COMMITTED);
  }

  @Test
  void aMinionThatRestartedWithTheControllerIsNotWaitedFor() throws IOException {
    String task = schedule();
    rig.connect("m", "1", 1);
    rig.restart();

    FakeMinion reborn = rig.connect("m", "2", 1);
    rig.pass(SECOND);
    rig.drain(reborn);

    assertThat(rig.state(task)).isEqualTo(TaskState.COMPLETED);
  }

  @Test
  void anAttemptThatNobodyClaimsAfterARestartRunsElsewhere() throws IOException {
    String task = schedule();
    rig.connect("gone", "1", 1);
    rig.restart();
    rig.pass(PAST_LEASE);

    FakeMinion other = rig.connect("other", "2", 1);
    rig.pass(SECOND);
    rig.drain(other);

    assertThat(rig.state(task)).isEqualTo(TaskState.COMPLETED);
  }

  @Test
  void aLostConnectionGivesTheWorkToAnotherMinion() {
    schedule();
    FakeMinion killed = rig.connect("killed", "1", 1);
    FakeMinion other = rig.connect("other", "2", 1);
    rig.queue.disconnect(killed.session);
    rig.pass(SECOND);

    assertThat(other.assignments.remove().getAttempt().getAttempt()).isEqualTo(2);
  }

  @Test
  void theTaskOfADeletedTableFailsEvenWithNoMinion() {
    String task = schedule();
    rig.catalog.update(tx -> new DefinitionWriter(tx).dropTable(TABLE));
    rig.catalog.update(tx -> new DefinitionWriter(tx).putTable(Clicks.config(1)));
    rig.pass(SECOND);

    assertThat(rig.state(task)).isEqualTo(TaskState.FAILED);
  }

  @Test
  void aGeneratorThatFailsInAFollowUpFailsTheTaskButNotTheCommit() throws IOException {
    rig =
        new QueueRig(
            folder.resolve("other"),
            new PairingGenerator() {
              @Override
              public Plan plan(Request request) {
                if (!request.table().lineage().isEmpty()) {
                  throw new IllegalStateException("a bug");
                }
                return super.plan(request);
              }
            });
    rig.publish("a", "b");
    String task = schedule();
    rig.drain(rig.connect("m", "1", 1));

    assertThat(rig.liveNames()).containsExactly("ab");
    assertThat(rig.state(task)).isEqualTo(TaskState.FAILED);
    assertThat(rig.schedule().errorsByTable()).isEqualTo(Map.of("clicks_OFFLINE", "a bug"));
  }

  private String schedule() {
    return rig.schedule().task().orElseThrow();
  }

  private void fail(Assignment work) {
    rig.queue.fail(
        Failure.newBuilder().setAttempt(work.getAttempt()).setReason("disk full").build());
  }

  private void assertNoFileIsMissingOrLeftOver() throws IOException {
    assertThat(rig.filesInStore()).isEqualTo(rig.filesInCatalog());
  }
}
