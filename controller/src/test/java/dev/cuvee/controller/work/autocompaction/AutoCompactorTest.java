package dev.cuvee.controller.work.autocompaction;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.cuvee.controller.queue.tasks.TaskControl;
import dev.cuvee.controller.queue.tasks.TaskPolicy;
import dev.cuvee.controller.queue.tasks.TaskQueue;
import dev.cuvee.controller.state.catalog.Catalog;
import dev.cuvee.controller.state.catalog.SegmentMarks;
import dev.cuvee.controller.state.catalog.SegmentSwap;
import dev.cuvee.controller.state.catalog.TestCatalog;
import dev.cuvee.controller.state.segments.SegmentRecords;
import dev.cuvee.controller.state.segments.StoredFile;
import dev.cuvee.controller.state.zookeeper.MemoryStore;
import dev.cuvee.controller.tasktype.TaskTypes;
import dev.cuvee.controller.work.autocompaction.AutoConfigs.Audit;
import dev.cuvee.controller.work.compaction.CompactionStatus;
import dev.cuvee.format.segment.Ledger;
import dev.cuvee.format.segment.SegmentSummary;
import dev.cuvee.format.time.Interval;
import dev.cuvee.format.time.TimeRange;
import dev.cuvee.proto.SegmentRecord;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The order and the pace of automatic tasks, on a fake clock and without minions. */
class AutoCompactorTest {
  private final MemoryStore store = new MemoryStore();
  private final TaskTypes types = TaskTypes.onClassPath();
  private volatile Instant now = Instant.parse("2030-01-01T00:00:00Z");
  private Catalog catalog;
  private TaskQueue queue;
  private AutoCompactor compactor;

  @BeforeEach
  void start() {
    catalog = TestCatalog.open(store, () -> now, types);
    queue = new TaskQueue(catalog, types, TaskPolicy.from(Map.of()), () -> now);
    queue.beginTerm();
    compactor = new AutoCompactor(catalog, queue, () -> now, Map.of());
  }

  @AfterEach
  void stop() {
    catalog.close();
  }

  @Test
  void thePriorityTableGoesFirstAndThenTheNewestOfAny() {
    table("a", "2024-03-01", "2024-03-04");
    table("b", "2024-03-02", "2024-03-05");
    table("c", "2024-01-01");
    new AutoConfigs(catalog)
        .changeLimits(old -> new CompactionCapacity(old.slotRatio(), old.maxSlots(), "c"));
    compactor.runForAll();
    List<String> order = new ArrayList<>();
    while (order.size() < 5) {
      CompactionStatus task = cancelTheOpenTask();
      order.add(task.dataSource() + task.interval().toString().substring(5, 10));
    }
    assertThat(order).containsExactly("c01-01", "b03-05", "a03-04", "b03-02", "a03-01");
  }

  @Test
  void aFailingChunkWaitsEverLongerThroughRestartsUntilItChanges() {
    table("a", "2024-03-01");
    compactor.runForAll();
    for (int minutes : List.of(1, 4, 16)) {
      cancelTheOpenTask();
      stop();
      start();
      assertThat(beginsATaskAfter(Duration.ofMinutes(minutes).minusSeconds(1))).isFalse();
      assertThat(beginsATaskAfter(Duration.ofSeconds(1))).isTrue();
    }
    cancelTheOpenTask();
    assertThat(beginsATaskAfter(Duration.ofSeconds(1))).isFalse();
    publish("a", "2024-03-01");
    assertThat(beginsATaskAfter(Duration.ZERO)).isTrue();
  }

  @Test
  void aChunkWithASegmentThatOptedOutIsLeftAlone() {
    table("a", "2024-03-01");
    String file = catalog.table("a").liveSegments().iterator().next().getFile();
    setOptedOut(file, true);
    assertThat(beginsATaskAfter(Duration.ZERO)).isFalse();
    setOptedOut(file, false);
    assertThat(beginsATaskAfter(Duration.ZERO)).isTrue();
  }

  @Test
  void capacityIsAShareOfTheSlotsAndAtLeastOne() {
    assertThat(CompactionCapacity.in(catalog.state()).capacity(0)).isOne();
    assertThat(CompactionCapacity.in(catalog.state()).capacity(45)).isEqualTo(4);
    assertThat(new CompactionCapacity(1, 3, "").capacity(45)).isEqualTo(3);
  }

  private boolean beginsATaskAfter(Duration time) {
    now = now.plus(time);
    compactor.runForAll();
    return !catalog.state().openTasks().isEmpty();
  }

  private CompactionStatus cancelTheOpenTask() {
    var open =
        await()
            .pollInterval(Duration.ofMillis(10))
            .until(() -> List.copyOf(catalog.state().openTasks()), tasks -> !tasks.isEmpty());
    assertThat(open).hasSize(1);
    new TaskControl(queue).cancel(open.get(0).name());
    return new CompactionStatus(open.get(0));
  }

  private void table(String name, String... days) {
    TestCatalog.addTable(
        catalog,
        """
        {"schemaName": "%s", "dateTimeFieldSpecs": [{"name": "ts", "dataType": "TIMESTAMP"}]}
        """
            .formatted(name),
        """
        {"tableName": "%s", "tableType": "OFFLINE", "segmentsConfig": {"timeColumnName": "ts"}}
        """
            .formatted(name));
    List.of(days).forEach(day -> publish(name, day));
    String config = "{\"dataSource\": \"%s\", \"skipOffsetFromLatest\": \"PT0S\"}".formatted(name);
    new AutoConfigs(catalog).save(AutoConfig.parse(config), new Audit("", "", ""));
  }

  private void publish(String table, String day) {
    String name = UUID.randomUUID().toString();
    TimeRange time = new TimeRange(Interval.millis(day), Interval.millis(day));
    SegmentSummary summary = new SegmentSummary(new Ledger(1, Map.of()), time, Map.of());
    SegmentRecord segment =
        SegmentRecords.describe(name, new StoredFile(name, 1, 0), summary, now).build();
    catalog.update(tx -> tx.swap(table, SegmentSwap.publish(List.of(), List.of(segment))));
  }

  private void setOptedOut(String file, boolean optedOut) {
    SegmentRecord.Builder segment = catalog.table("a").segment(file).orElseThrow().toBuilder();
    SegmentMarks.setOptedOut(segment, optedOut);
    catalog.update(tx -> new SegmentMarks(tx, "a").put(segment.build()));
  }
}
