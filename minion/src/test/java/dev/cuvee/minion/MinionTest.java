package dev.cuvee.minion;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.io.Closer;
import com.google.common.util.concurrent.Uninterruptibles;
import com.google.protobuf.ByteString;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.Json;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.schema.Schema;
import dev.cuvee.format.table.SchemaJson;
import dev.cuvee.minion.merge.MergeRollupExecutor;
import dev.cuvee.minion.task.TaskContext;
import dev.cuvee.minion.task.TaskExecutor;
import dev.cuvee.proto.Assignment;
import dev.cuvee.proto.AttemptId;
import dev.cuvee.proto.Chunk;
import dev.cuvee.proto.ControllerMessage;
import dev.cuvee.proto.Failure;
import dev.cuvee.proto.FileRange;
import dev.cuvee.proto.MinionMessage;
import dev.cuvee.proto.UploadedFile;
import dev.cuvee.proto.client.Chunks;
import dev.cuvee.proto.client.Cluster;
import io.grpc.Status;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import org.apache.curator.test.InstanceSpec;
import org.apache.curator.test.TestingServer;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The work loop against real ZooKeeper and gRPC, with a scripted controller and executor. */
class MinionTest {
  private static final AttemptId ATTEMPT =
      AttemptId.newBuilder().setTask("task").setAttempt(1).build();
  private static TestingServer zooKeeper;

  private interface Script {
    void run(TaskContext context) throws IOException;
  }

  private final Cluster cluster = new Cluster(zooKeeper.getConnectString(), "" + UUID.randomUUID());
  private final Closer started = Closer.create();
  private final MeterRegistry meters = new SimpleMeterRegistry();
  @TempDir private Path scratch;
  private FakeController controller;
  private String payload = "";
  private volatile Path attemptFolder;

  @BeforeAll
  static void startZooKeeper() throws Exception {
    Map<String, Object> loopback = Map.of("clientPortAddress", "127.0.0.1");
    zooKeeper =
        new TestingServer(
            new InstanceSpec(null, -1, -1, -1, true, -1, -1, -1, loopback, "127.0.0.1"), true);
  }

  @AfterAll
  static void stopZooKeeper() throws IOException {
    zooKeeper.close();
  }

  @BeforeEach
  void startController() throws Exception {
    controller = new FakeController(cluster);
    started.register(controller::close);
  }

  @AfterEach
  void leavesNothingBehind() throws IOException {
    started.close();
    assertThat(scratch).isEmptyDirectory();
  }

  @Test
  void anUnansweredUploadOrCommitIsRepeatedUnchanged() throws IOException {
    controller.uploadFailures.add(Status.UNAVAILABLE);
    controller.commitFailures.addAll(List.of(Status.UNAVAILABLE, Status.DEADLINE_EXCEEDED));
    assign(
        context -> {
          output(context, "first");
          output(context, "second");
          context.report("done");
        });

    awaitEnd("committed");
    assertThat(controller.commits).hasSize(3).containsOnly(controller.commits.get(0));
    assertThat(controller.commits.get(0).getOutputsList())
        .extracting(UploadedFile::getFile)
        .containsExactly("first", "second");
    assertThat(controller.commits.get(0).getReport()).isEqualTo("done");
  }

  @Test
  void aRefusedUploadFailsTheAttemptAndCommitsNothing() throws IOException {
    controller.uploadFailures.add(Status.INTERNAL.withDescription("disk full"));
    assign(context -> output(context, "only"));

    assertThat(awaitFailure().getReason()).contains("disk full");
    assertThat(controller.commits).isEmpty();
  }

  @Test
  void aPayloadWithAnUnknownKeyIsRefusedAndMayBeRetriedElsewhere() throws IOException {
    Schema schema =
        SchemaJson.parse(
            "{\"schemaName\": \"s\", \"dimensionFieldSpecs\": [{\"name\": \"a\", \"dataType\": \"INT\"}]}");
    MergeSpec spec = MergeSpec.concat(schema, null);
    payload = Json.write(spec).replace("\"changes\":{", "\"changes\":{\"futureRule\":1,");
    assign(new MergeRollupExecutor()::execute);

    Failure failure = awaitFailure();
    assertThat(failure.getReason()).contains("'futureRule'", "upgrade");
    assertThat(failure.getPermanent()).isFalse();
    assertThat(controller.commits).isEmpty();
  }

  @Test
  void badInputFailsForGood() throws IOException {
    assign(
        context -> {
          Files.writeString(context.scratchDir().resolve("spill"), "left over");
          throw new IOException(new InvalidInputException("The sum of 'n' overflows"));
        });

    Failure failure = awaitFailure();
    assertThat(failure.getReason()).isEqualTo("The sum of 'n' overflows");
    assertThat(failure.getPermanent()).isTrue();
  }

  @Test
  void runningOutOfMemoryIsReportedAndMayBeRetried() throws IOException {
    assign(
        context -> {
          throw new OutOfMemoryError("Java heap space");
        });

    assertThat(awaitFailure().getPermanent()).isFalse();
  }

  @Test
  void aDamagedChunkNeverReachesTheExecutor() throws IOException {
    controller.chunks.add(
        Chunk.newBuilder().setData(ByteString.copyFromUtf8("abc")).setCrc32C(1).build());
    assign(MinionTest::fetchThreeBytes);

    assertThat(awaitFailure().getReason()).contains("damaged in transit");
  }

  @Test
  void progressIsSentAndCancellingBreaksOffAFetch() throws IOException {
    assign(
        context -> {
          context.progress("Fetching", 7, 70);
          fetchThreeBytes(context);
        });
    await().until(() -> !controller.fetches.isEmpty() && hasHeardOf("Fetching"));

    controller.send(ControllerMessage.newBuilder().setCancel(ATTEMPT));

    awaitEnd("cancelled");
    assertThat(controller.commits).isEmpty();
  }

  @Test
  void anAttemptCarriesOnUnderANewLeader() throws Exception {
    CountDownLatch mayFinish = new CountDownLatch(1);
    assign(
        context -> {
          Uninterruptibles.awaitUninterruptibly(mayFinish);
          output(context, "result");
        });
    await().until(() -> attemptFolder != null);

    controller.close();
    startController();
    await().until(() -> !controller.heard.isEmpty());
    mayFinish.countDown();

    awaitEnd("committed");
    assertThat(controller.heard.get(0).getHello().getRunningList()).containsExactly(ATTEMPT);
    assertThat(controller.commits).hasSize(1);
  }

  @Test
  void aFetchGoesOnUnderANewLeaderFromItsLastByte() throws Exception {
    controller.chunks.add(Chunks.of(UTF_8.encode("abcde")));
    List<String> pieces = new CopyOnWriteArrayList<>();
    assign(
        context ->
            context.fetch(
                List.of(range(0, 3), range(10, 4), range(20, 2)),
                (range, offset, bytes) -> pieces.add(range + "@" + offset + UTF_8.decode(bytes))));
    await().until(() -> pieces.size() == 2);

    controller.close();
    controller = new FakeController(cluster, Chunks.of(UTF_8.encode("fghi")));
    started.register(controller::close);

    await().until(() -> pieces.size() == 4);
    assertThat(pieces).containsExactly("0@0abc", "1@0de", "1@2fg", "2@0hi");
    assertThat(controller.fetches.get(0).getRangesList())
        .containsExactly(range(12, 2), range(20, 2));
  }

  @Test
  void drainingAsksForNoMoreWorkAndWaitsForTheCommit() throws IOException {
    Minion minion =
        assign(
            context ->
                await()
                    .until(
                        () ->
                            controller.heard.stream()
                                .anyMatch(m -> m.getHeartbeat().getDraining())));
    await().until(() -> attemptFolder != null);

    minion.drain(Duration.ofMinutes(1));

    assertThat(controller.commits).hasSize(1);
  }

  @Test
  void theFolderOfAKilledMinionIsRemovedButNotThatOfALiveOne() throws IOException {
    Files.createFile(scratch.resolve("cuvee-minion-1.lock"));
    Path abandoned = Files.createDirectories(scratch.resolve("cuvee-minion-1/attempt-1"));
    assign(MinionTest::fetchThreeBytes);
    await().until(() -> attemptFolder != null);

    Minion.start(config(), meters, List.of()).close();

    assertThat(abandoned.getParent()).doesNotExist();
    assertThat(attemptFolder).exists();
  }

  @Test
  void aBadSettingIsNamed() {
    assertThatThrownBy(() -> MinionConfig.from(Map.of("minion.slots", "0")))
        .hasMessageStartingWith("minion.slots: '0' is not a whole number from 1");
  }

  private Minion assign(Script script) throws IOException {
    TaskExecutor executor =
        new TaskExecutor() {
          @Override
          public String taskType() {
            return "Scripted";
          }

          @Override
          public void execute(TaskContext context) throws IOException {
            attemptFolder = context.scratchDir();
            script.run(context);
          }
        };
    Minion minion = Minion.start(config(), meters, List.of(executor));
    started.register(minion::close);
    await().until(minion::isReady);
    controller.send(
        ControllerMessage.newBuilder()
            .setAssignment(
                Assignment.newBuilder()
                    .setAttempt(ATTEMPT)
                    .setTaskType("Scripted")
                    .setPayload(payload)));
    return minion;
  }

  private MinionConfig config() {
    return MinionConfig.from(
        Map.of(
            "controller.zk.str",
            cluster.zkAddress(),
            "controller.helix.cluster.name",
            cluster.name(),
            "dataDir",
            scratch.toString()));
  }

  private void awaitEnd(String outcome) {
    await()
        .until(() -> meters.find("cuvee.minion.attempts").tag("outcome", outcome).timer() != null);
    assertThat(attemptFolder).doesNotExist();
  }

  private Failure awaitFailure() {
    awaitEnd("failed");
    await().until(() -> controller.heard.stream().anyMatch(MinionMessage::hasFailure));
    return controller.heard.stream()
        .filter(MinionMessage::hasFailure)
        .findFirst()
        .orElseThrow()
        .getFailure();
  }

  private boolean hasHeardOf(String phase) {
    return controller.heard.stream()
        .flatMap(message -> message.getHeartbeat().getProgressList().stream())
        .anyMatch(progress -> progress.getPhase().equals(phase));
  }

  private static void output(TaskContext context, String text) throws IOException {
    context.addOutput(Files.writeString(context.scratchDir().resolve(text), text));
  }

  private static FileRange range(long offset, long length) {
    return FileRange.newBuilder().setOffset(offset).setLength(length).build();
  }

  private static void fetchThreeBytes(TaskContext context) throws IOException {
    context.fetch(
        List.of(FileRange.newBuilder().setLength(3).build()),
        (range, offset, bytes) -> {
          throw new AssertionError("No good bytes were sent");
        });
  }

  private static ConditionFactory await() {
    return Awaitility.await().pollInterval(Duration.ofMillis(10)).atMost(Duration.ofSeconds(30));
  }
}
