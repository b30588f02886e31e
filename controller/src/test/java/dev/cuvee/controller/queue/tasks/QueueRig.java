package dev.cuvee.controller.queue.tasks;

import static dev.cuvee.controller.Clicks.TABLE;

import dev.cuvee.controller.Clicks;
import dev.cuvee.controller.PairingGenerator;
import dev.cuvee.controller.state.catalog.Catalog;
import dev.cuvee.controller.state.catalog.DefinitionWriter;
import dev.cuvee.controller.state.catalog.TestCatalog;
import dev.cuvee.controller.state.deepstore.DeepStore;
import dev.cuvee.controller.state.deepstore.LocalDeepStore;
import dev.cuvee.controller.state.zookeeper.MemoryStore;
import dev.cuvee.controller.tasktype.TaskGenerator;
import dev.cuvee.controller.tasktype.TaskTypes;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.proto.Assignment;
import dev.cuvee.proto.AttemptId;
import dev.cuvee.proto.CommitRequest;
import dev.cuvee.proto.ControllerMessage;
import dev.cuvee.proto.Failure;
import dev.cuvee.proto.Heartbeat;
import dev.cuvee.proto.Hello;
import dev.cuvee.proto.SegmentRecord;
import dev.cuvee.proto.SubtaskRecord;
import dev.cuvee.proto.client.WorkVersion;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.stream.Stream;

/** The real queue, catalog and deep store in one thread, with a fake clock and fake minions. */
final class QueueRig {
  /** Remembers what the queue tells it. */
  static final class FakeMinion implements MinionSession.Outbox {
    final Queue<Assignment> assignments = new ArrayDeque<>();
    final List<AttemptId> cancelled = new ArrayList<>();
    MinionSession session;
    boolean closed;

    @Override
    public void send(ControllerMessage message) {
      if (message.hasAssignment()) {
        assignments.add(message.getAssignment());
      } else if (message.hasCancel()) {
        cancelled.add(message.getCancel());
      }
    }

    @Override
    public void close(String reason) {
      closed = true;
    }
  }

  final MemoryStore metadata = new MemoryStore();
  final TaskTypes types;
  Catalog catalog;
  TaskQueue queue;
  TaskOutputs outputs;

  private final Path folder;
  private final DeepStore store;
  private Instant now = Instant.parse("2030-01-01T00:00:00Z");

  /** How far the wall clock is from the true time. */
  Duration clockError = Duration.ZERO;

  final InstantSource clock = () -> now.plus(clockError);

  QueueRig(Path folder, TaskGenerator generator) throws IOException {
    this.folder = folder;
    types = new TaskTypes(List.of(generator));
    store = new LocalDeepStore(folder.resolve("store"), clock);
    restart();
    catalog.update(tx -> new DefinitionWriter(tx).putTable(Clicks.config(1)));
  }

  /** Forgets all that is in memory. */
  void restart() {
    catalog = TestCatalog.open(metadata, clock, types);
    queue = new TaskQueue(catalog, types, TaskPolicy.from(Map.of()), clock, () -> now);
    outputs = new TaskOutputs(catalog, queue, types, store, clock);
    queue.beginTerm();
  }

  void pass(Duration time) {
    now = now.plus(time);
    queue.tick();
    outputs.deleteAbandoned();
  }

  void passWithHeartbeats(Duration time) {
    now = now.plus(time);
    queue
        .minions()
        .sessions
        .forEach(minion -> queue.heartbeat(minion, Heartbeat.getDefaultInstance()));
    pass(Duration.ZERO);
  }

  /** Each has ten rows. */
  void publish(String... names) throws IOException {
    for (String name : names) {
      Clicks.publish(catalog, store, folder, name, 10);
    }
  }

  Scheduled schedule() {
    return queue.schedule(TaskOrder.manual(PairingGenerator.TYPE, Set.of(), ""));
  }

  FakeMinion connect(String instance, String session, int slots, AttemptId... running) {
    return connect(
        Hello.newBuilder()
            .setInstance(instance)
            .setSession(session)
            .setSlots(slots)
            .addAllRunning(List.of(running)));
  }

  FakeMinion connect(Hello.Builder hello) {
    FakeMinion minion = new FakeMinion();
    minion.session =
        queue.connect(
            hello.addTaskTypes(PairingGenerator.TYPE).setWorkVersion(WorkVersion.CURRENT).build(),
            minion);
    return minion;
  }

  CommitRequest upload(Assignment work) throws IOException {
    return upload(work, PairingGenerator.rows(work.getInputsList()));
  }

  CommitRequest upload(Assignment work, long rows) throws IOException {
    return CommitRequest.newBuilder()
        .setAttempt(work.getAttempt())
        .addOutputs(outputs.store(work.getAttempt(), 0, Clicks.file(folder, rows)))
        .build();
  }

  /** Does the minion's assignments, and those that follow, until there are none. */
  void drain(FakeMinion minion) throws IOException {
    while (!minion.assignments.isEmpty()) {
      outputs.commit(upload(minion.assignments.remove()));
    }
  }

  /** Saves the table with one setting for the task type. */
  void configure(String key, String value) {
    String json =
        """
        {"tableName": "clicks", "tableType": "OFFLINE",
         "task": {"taskTypeConfigsMap": {"%s": {"%s": "%s"}}}}
        """
            .formatted(PairingGenerator.TYPE, key, value);
    catalog.update(
        tx ->
            new DefinitionWriter(tx).putTable(TableConfig.parse(json, Clicks.config(1).schema())));
  }

  TaskControl control() {
    return new TaskControl(queue);
  }

  void failForGood(Assignment work) {
    queue.fail(
        Failure.newBuilder()
            .setAttempt(work.getAttempt())
            .setReason("bad row")
            .setPermanent(true)
            .build());
  }

  SubtaskRecord firstSubtask(String task) {
    return catalog.state().task(task).subtask(0).orElseThrow();
  }

  TaskState state(String task) {
    return TaskState.of(catalog.state(), catalog.state().task(task));
  }

  List<String> liveNames() {
    return catalog.table(TABLE).liveSegments().stream().map(SegmentRecord::getName).toList();
  }

  List<String> filesInCatalog() {
    return catalog.table(TABLE).allSegments().stream()
        .map(SegmentRecord::getFile)
        .sorted()
        .toList();
  }

  List<String> filesInStore() throws IOException {
    try (Stream<Path> files = Files.list(store.localFolder(TABLE).orElseThrow())) {
      return files.map(file -> file.getFileName().toString()).sorted().toList();
    }
  }
}
