package dev.cuvee.controller;

import static dev.cuvee.controller.Clicks.TABLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.Ticker;
import com.google.common.io.Closer;
import dev.cuvee.controller.state.catalog.DefinitionWriter;
import dev.cuvee.controller.state.catalog.SegmentSwap;
import dev.cuvee.controller.state.catalog.TaskSnapshot;
import dev.cuvee.controller.state.deepstore.LocalDeepStore;
import dev.cuvee.controller.state.zookeeper.MetadataStore;
import dev.cuvee.controller.state.zookeeper.ZooKeeperStore;
import dev.cuvee.controller.tasktype.TaskTypes;
import dev.cuvee.proto.Assignment;
import dev.cuvee.proto.CommitReply.Outcome;
import dev.cuvee.proto.CommitRequest;
import dev.cuvee.proto.FileRange;
import dev.cuvee.proto.Hello;
import dev.cuvee.proto.ListTablesRequest;
import dev.cuvee.proto.MinionMessage;
import dev.cuvee.proto.SegmentRecord;
import dev.cuvee.proto.SegmentRef;
import dev.cuvee.proto.SnapshotReply;
import dev.cuvee.proto.SnapshotRequest;
import dev.cuvee.proto.StoredRecord;
import dev.cuvee.proto.SubtaskRecord;
import dev.cuvee.proto.WorkGrpc;
import dev.cuvee.proto.client.Cluster;
import dev.cuvee.proto.client.ControllerLink;
import dev.cuvee.proto.client.WorkVersion;
import io.grpc.health.v1.HealthCheckRequest;
import io.grpc.health.v1.HealthCheckResponse.ServingStatus;
import io.grpc.health.v1.HealthGrpc;
import io.grpc.reflection.v1.ServerReflectionGrpc;
import io.grpc.reflection.v1.ServerReflectionRequest;
import io.grpc.reflection.v1.ServiceResponse;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.recipes.locks.InterProcessMutex;
import org.apache.curator.test.TestingServer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A controller through its real seams: ZooKeeper, gRPC and HTTP. */
@Timeout(60)
class ControllerTest {
  private static final HttpClient HTTP = HttpClient.newHttpClient();
  private static TestingServer zooKeeper;

  private final Cluster cluster = new Cluster(zooKeeper.getConnectString(), "" + UUID.randomUUID());
  private final Closer started = Closer.create();
  private volatile long pauseNanos;

  /** It loses {@link #pauseNanos} before each reading, as in a process that is paused. */
  private final Ticker ticker =
      new Ticker() {
        private final AtomicLong lostNanos = new AtomicLong();

        @Override
        public long read() {
          return System.nanoTime() + lostNanos.addAndGet(pauseNanos);
        }
      };

  @TempDir private Path folder;

  @BeforeAll
  static void startZooKeeper() throws Exception {
    zooKeeper = TestZooKeeper.start();
  }

  @AfterAll
  static void stopZooKeeper() throws IOException {
    zooKeeper.close();
  }

  @AfterEach
  void stop() throws IOException {
    started.close();
  }

  @Test
  void aTaskGoesFromScheduleToCompleted() throws Exception {
    Controller controller = startWithTable();
    publish(controller, "a", 100_000);
    publish(controller, "b", 100_000);
    String task =
        json(controller, "POST", "/tasks/schedule?taskType=PairingTask&tableName=clicks_OFFLINE")
            .get("PairingTask")
            .asText();
    String taskPath = "/tasks/task/" + task;
    assertThat(json(controller, "GET", taskPath + "/state").asText()).isEqualTo("NOT_STARTED");

    ControllerLink link = link();
    var stream = WorkGrpc.newBlockingV2Stub(link.control()).connect();
    Hello hello =
        Hello.newBuilder()
            .setWorkVersion(WorkVersion.CURRENT)
            .setInstance("m")
            .setSlots(1)
            .addTaskTypes("PairingTask")
            .build();
    stream.write(MinionMessage.newBuilder().setHello(hello).build());
    assertThat(stream.read().hasWelcome()).isTrue();
    Assignment work = stream.read().getAssignment();
    assertThat(json(controller, "GET", taskPath + "/state").asText()).isEqualTo("IN_PROGRESS");

    Path notASegment = Files.writeString(folder.resolve("text"), "not a segment at all");
    assertThatIOException()
        .isThrownBy(() -> link.segments().upload(work.getAttempt(), 0, notASegment, Path::toString))
        .withMessageContaining("cannot be read");
    Path output = Clicks.file(folder, 200_000);
    CommitRequest commit =
        CommitRequest.newBuilder()
            .setAttempt(work.getAttempt())
            .addOutputs(link.segments().upload(work.getAttempt(), 0, output, Path::toString))
            .build();
    assertThat(WorkGrpc.newBlockingStub(link.control()).commit(commit).getOutcome())
        .isEqualTo(Outcome.COMMITTED);

    link.segments()
        .download(
            TABLE, List.of(snapshot(link, "").getSegments(0)), List.of(folder.resolve("copy")));
    assertThat(folder.resolve("copy")).hasSameBinaryContentAs(output);
    assertThat(folder.resolve("store/.incoming")).isEmptyDirectory();
    JsonNode debug = json(controller, "GET", taskPath + "/debug?verbosity=1");
    assertThat(debug.get("taskState").asText()).isEqualTo("COMPLETED");
    assertThat(debug.at("/subtaskInfos/0/taskConfig/configs/segmentName").asText())
        .isEqualTo("a,b");
    assertThat(json(controller, "GET", "/tasks/subtask/" + task + "/state").get(task + "_0"))
        .hasToString("\"COMPLETED\"");
    assertThat(json(controller, "GET", "/tasks/PairingTask/taskcounts").get(task).get("completed"))
        .hasToString("1");
    assertThat(call(controller, "GET", "/metrics").body())
        .contains("cuvee_subtasks{state=\"completed\",type=\"PairingTask\"} 1.0");
  }

  @Test
  void thousandsOfRangesArriveInOneFetch() throws IOException {
    Controller controller = startWithTable();
    List<SegmentRecord> segments =
        List.of(publish(controller, "small", 10), publish(controller, "large", 200_000));
    List<byte[]> contents = List.of(contentOf(segments.get(0)), contentOf(segments.get(1)));
    Random random = new Random(1);
    List<FileRange> ranges = new ArrayList<>();
    ByteArrayOutputStream expected = new ByteArrayOutputStream();
    for (int i = 0; i < 3_000; i++) {
      byte[] content = contents.get(i % 2);
      int offset = random.nextInt(content.length);
      int length = Math.min(content.length - offset, i % 101 == 0 ? 1 << 20 : random.nextInt(50));
      ranges.add(range(segments.get(i % 2).getFile(), offset, length));
      expected.write(content, offset, length);
    }

    ByteArrayOutputStream received = new ByteArrayOutputStream();
    long[] receivedByRange = new long[ranges.size()];
    link()
        .segments()
        .fetch(
            TABLE,
            ranges,
            (range, offset, bytes) -> {
              assertThat(offset).isEqualTo(receivedByRange[range]);
              receivedByRange[range] += Channels.newChannel(received).write(bytes);
            });

    assertThat(received.toByteArray()).isEqualTo(expected.toByteArray());
    assertThat(receivedByRange)
        .isEqualTo(ranges.stream().mapToLong(FileRange::getLength).toArray());
  }

  @Test
  void aBadFetchNamesItsCause() throws IOException {
    SegmentRecord segment = publish(startWithTable(), "a", 10);
    ControllerLink link = link();
    Map.of(
            range(segment.getFile(), 1, segment.getBytes()), "may be cut short",
            range(segment.getFile(), -1, 1), "at offset -1",
            range("../clicks/" + segment.getFile(), 0, 1), "cannot name",
            range("absent.parquet", 0, 1), "NOT_FOUND")
        .forEach(
            (range, cause) ->
                assertThatIOException()
                    .isThrownBy(() -> link.segments().fetch(TABLE, List.of(range), (r, o, b) -> {}))
                    .withMessageContaining(cause));

    byte[] damaged = contentOf(segment);
    damaged[5] ^= 1;
    Files.write(pathOf(segment), damaged);
    assertThatIOException()
        .isThrownBy(
            () ->
                link.segments().download(TABLE, List.of(segment), List.of(folder.resolve("copy"))))
        .withMessageContaining("Segment a is damaged");
  }

  @Test
  void aStandbyTakesOverWithAllThatWasAcknowledged() throws Exception {
    Controller first = startWithTable();
    publish(first, "a", 10);
    Controller second = start(false);
    ControllerLink link = link();
    String tag = snapshot(link, "").getTag();

    first.close();

    await().ignoreExceptions().until(() -> snapshot(link, tag).getUnchanged());
    assertThat(call(second, "GET", "/health").body()).isEqualTo("OK");
    publish(second, "b", 10);
    assertThat(snapshot(link, tag).getSegmentsList())
        .extracting(SegmentRecord::getName)
        .containsExactly("a", "b");
  }

  @Test
  void simultaneousTriggersOnTwoControllersClaimEachInputOnce() throws Exception {
    List<Controller> controllers = List.of(startWithTable(), start(false));
    for (String name : List.of("a", "b", "c", "d")) {
      publish(controllers.get(0), name, 10);
    }
    List<Callable<Integer>> triggers = new ArrayList<>();
    for (int i = 0; i < 10; i++) {
      Controller controller = controllers.get(i % 2);
      triggers.add(() -> call(controller, "POST", "/tasks/schedule").statusCode());
    }
    ExecutorService callers = Executors.newFixedThreadPool(triggers.size());
    started.register(callers::shutdown);

    for (Future<Integer> status : callers.invokeAll(triggers)) {
      assertThat(status.get()).isEqualTo(200);
    }

    assertThat(controllers.get(0).catalog().state().openTasks())
        .flatExtracting(TaskSnapshot::subtasks)
        .flatExtracting(SubtaskRecord::getInputsList)
        .extracting(SegmentRef::getName)
        .containsExactlyInAnyOrder("a", "b", "c", "d");
  }

  @Test
  void aStandaloneControllerDoesNotWaitForTheSessionOfItsPredecessor() throws Exception {
    CuratorFramework lingering = started.register(cluster.connect());
    new InterProcessMutex(lingering, cluster.rootPath() + "/election").acquire();

    assertThat(start(true).isReady()).isTrue();
  }

  @Test
  void aLeaderThatFindsItselfFencedLoadsAgain() throws Exception {
    Controller controller = startWithTable();
    publish(controller, "a", 10);
    publish(controller, "b", 10);
    ZooKeeperStore.beginTerm(started.register(cluster.connect()), cluster);

    assertThat(call(controller, "POST", "/tasks/schedule").statusCode()).isEqualTo(503);
    await().until(controller::isReady);
    assertThat(json(controller, "POST", "/tasks/schedule").get("PairingTask").asText())
        .startsWith("Task_PairingTask_");
  }

  @Test
  void aChoreThatFindsItsLeaderFencedIsA503() throws Exception {
    Controller controller = startWithTable();
    SegmentRecord segment = publish(controller, "a", 10);
    controller.catalog().update(tx -> tx.swap(TABLE, SegmentSwap.delete(List.of(segment))));
    ZooKeeperStore.beginTerm(started.register(cluster.connect()), cluster);

    HttpResponse<String> reply =
        call(controller, "POST", "/periodictask/run?taskname=RetentionManager");

    assertThat(reply.statusCode()).as(reply.body()).isEqualTo(503);
    assertThat(pathOf(segment)).exists();
  }

  @Test
  void aLeaderThatWasPausedGivesNoSnapshotUntilItHasRenewedItsLease() throws Exception {
    Controller controller = startWithTable();
    ControllerLink link = link();
    String tag = snapshot(link, "").getTag();
    var health = HealthGrpc.newBlockingV2Stub(link.control());
    var watch = health.watch(HealthCheckRequest.getDefaultInstance());
    HealthCheckRequest work = HealthCheckRequest.newBuilder().setService("cuvee.Work").build();
    assertThat(watch.read().getStatus()).isEqualTo(ServingStatus.SERVING);
    assertThat(call(controller, "GET", "/metrics").body()).contains("cuvee_leader 1", TABLE);

    pauseNanos = Duration.ofMinutes(1).toNanos();
    assertThat(watch.read().getStatus()).isEqualTo(ServingStatus.NOT_SERVING);
    assertThat(health.check(work).getStatus()).isEqualTo(ServingStatus.NOT_SERVING);
    assertThat(call(controller, "GET", "/metrics").body())
        .contains("cuvee_leader 0")
        .doesNotContain(TABLE, "cuvee_queue", "cuvee_minions_online");
    assertThatThrownBy(() -> snapshot(link, tag)).hasMessageStartingWith("UNAVAILABLE");
    assertThatThrownBy(() -> link.catalog().listTables(ListTablesRequest.getDefaultInstance()))
        .hasMessageStartingWith("UNAVAILABLE");

    pauseNanos = 0;
    await().until(controller::leads);
    assertThat(snapshot(link, tag).getUnchanged()).isTrue();
    assertThat(health.check(work).getStatus()).isEqualTo(ServingStatus.SERVING);
  }

  @Test
  void reflectionListsAndDescribesTheServices() throws Exception {
    startWithTable();
    var reflection =
        ServerReflectionGrpc.newBlockingV2Stub(link().control()).serverReflectionInfo();

    reflection.write(ServerReflectionRequest.newBuilder().setListServices("").build());
    assertThat(reflection.read().getListServicesResponse().getServiceList())
        .map(ServiceResponse::getName)
        .contains("cuvee.Work", "cuvee.Segments", "cuvee.Tables", "grpc.health.v1.Health");
    reflection.write(
        ServerReflectionRequest.newBuilder().setFileContainingSymbol("cuvee.Work.Commit").build());
    assertThat(reflection.read().getFileDescriptorResponse().getFileDescriptorProtoList())
        .contains(CommitRequest.getDescriptor().getFile().toProto().toByteString());
  }

  @Test
  void aCatalogOfANewerFormatStopsTheStart() throws IOException {
    MetadataStore store = ZooKeeperStore.beginTerm(started.register(cluster.connect()), cluster);
    StoredRecord newer = StoredRecord.newBuilder().setFormatVersion(99).build();
    store.write(List.of(MetadataStore.put("newer", newer.toByteString())));

    assertThatIOException().isThrownBy(() -> start(true)).withMessageContaining("newer Cuvée");
  }

  @Test
  void aCallersMistakeIsA4xxInPinotsShape() throws Exception {
    Controller controller = startWithTable();
    for (String path :
        List.of("/nope", "/tasks/Nope/tasks", "/tasks/task/nope/state", "/tasks/subtask/x/state")) {
      assertThat(json(controller, "GET", path).get("code").asInt()).as(path).isEqualTo(404);
    }
    HttpResponse<String> reply = call(controller, "POST", "/tasks/schedule?tableName=nope");
    assertThat(reply.statusCode()).isEqualTo(404);
    assertThat(reply.body()).isEqualTo("{\"code\":404,\"error\":\"Table 'nope' not found.\"}");
    assertThat(json(controller, "GET", "/tasks/schedule").get("code").asInt()).isEqualTo(405);
  }

  private Controller start(boolean standalone) throws IOException {
    ControllerConfig config =
        ControllerConfig.from(
            Map.of(
                "controller.zk.str", cluster.zkAddress(),
                "controller.helix.cluster.name", cluster.name(),
                "controller.port", "0",
                "controller.data.dir", folder.resolve("store").toString(),
                "controller.standalone", String.valueOf(standalone)));
    Controller controller =
        Controller.start(
            config,
            new TaskTypes(List.of(new PairingGenerator())),
            ticker,
            new PrometheusMeterRegistry(PrometheusConfig.DEFAULT),
            () -> true);
    started.register(controller::close);
    return controller;
  }

  private Controller startWithTable() throws IOException {
    Controller controller = start(false);
    controller.catalog().update(tx -> new DefinitionWriter(tx).putTable(Clicks.config(1)));
    return controller;
  }

  private SegmentRecord publish(Controller controller, String name, long rows) throws IOException {
    LocalDeepStore store = new LocalDeepStore(folder.resolve("store"), InstantSource.system());
    return Clicks.publish(controller.catalog(), store, folder, name, rows);
  }

  private Path pathOf(SegmentRecord segment) {
    return folder.resolve("store").resolve(TABLE).resolve(segment.getFile());
  }

  private byte[] contentOf(SegmentRecord segment) throws IOException {
    return Files.readAllBytes(pathOf(segment));
  }

  private ControllerLink link() {
    ControllerLink link = ControllerLink.open(cluster);
    started.register(link::close);
    return link;
  }

  private static SnapshotReply snapshot(ControllerLink link, String knownTag) {
    return link.catalog()
        .getSnapshot(SnapshotRequest.newBuilder().setTable(TABLE).setKnownTag(knownTag).build());
  }

  private static FileRange range(String file, long offset, long length) {
    return FileRange.newBuilder().setFile(file).setOffset(offset).setLength(length).build();
  }

  private static JsonNode json(Controller controller, String method, String path) throws Exception {
    return new ObjectMapper().readTree(call(controller, method, path).body());
  }

  private static HttpResponse<String> call(Controller controller, String method, String path)
      throws Exception {
    return HTTP.send(
        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + controller.port() + path))
            .method(method, HttpRequest.BodyPublishers.noBody())
            .build(),
        HttpResponse.BodyHandlers.ofString());
  }
}
