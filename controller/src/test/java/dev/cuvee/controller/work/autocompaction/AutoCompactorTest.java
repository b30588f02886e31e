package dev.cuvee.controller.work.autocompaction;

import static com.google.common.collect.Iterables.getOnlyElement;
import static org.assertj.core.api.Assertions.assertThat;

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
import dev.cuvee.controller.work.compaction.Compactions;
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
  private Instant now = Instant.parse("2030-01-01T00:00:00Z");
  private Catalog catalog;
  private TaskQueue queue;
  private AutoCompactor compactor;

  @BeforeEach
  void start() {
    catalog = TestCatalog.open(store, () -> now, types);
    queue = new TaskQueue(catalog, types, TaskPolicy.from(Map.of()), () -> now, () -> now);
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
    catalog.update(
        tx ->
            AutoConfigs.changeLimits(
                tx, old -> new CompactionCapacity(old.slotRatio(), old.maxSlots(), "c")));
    compactor.runForAll();
    assertThat(drain()).containsExactly("c01-01", "b03-05", "a03-04", "b03-02", "a03-01");
  }

  @Test
  void aClaimedChunkIsLeftToTheNextSearchAndTheOthersKeepTheirOrder() {
    table("a", "2024-03-01", "2024-03-05");
    table("b", "2024-03-03");
    String manual = "{'type': 'compact', 'dataSource': 'a', 'interval': '2024-03-05/P1D'}";
    String id = new Compactions(catalog, queue).submit(manual.replace('\'', '"'));
    compactor.runForAll();
    new TaskControl(queue).cancel(Compactions.taskName(id));
    assertThat(drain()).containsExactly("b03-03", "a03-01");
    compactor.runForAll();
    assertThat(drain()).containsExactly("a03-05");
  }

  @Test
  void aSearchTakesEachChunkOnceEvenIfItsTaskIsDeletedOrRowsKeepComing() {
    table("a", "2024-03-01", "2024-03-02");
    compactor.runForAll();
    publish("a", "2024-03-02");
    new TaskControl(queue).delete(getOnlyElement(catalog.state().openTasks()).name());
    assertThat(drain()).containsExactly("a03-01");
  }

  @Test
  void anEditedConfigOrANewLeaderWaitsForTheNextSearch() {
    table("a", "2024-03-01", "2024-03-02", "2024-03-03", "2024-03-04");
    compactor.runForAll();
    configure("a", "PT1S");
    assertThat(drain()).containsExactly("a03-04");
    compactor.runForAll();
    queue.endTerm();
    queue.beginTerm();
    assertThat(drain()).containsExactly("a03-03");
  }

  @Test
  void aStoppedQueueHoldsTheSearchUntilItIsResumed() {
    table("a", "2024-03-01", "2024-03-02");
    new TaskControl(queue).stop(Compactions.TASK_TYPE);
    compactor.runForAll();
    assertThat(catalog.state().tasks()).isEmpty();
    new TaskControl(queue).resume(Compactions.TASK_TYPE);
    assertThat(drain()).containsExactly("a03-02", "a03-01");
  }

  @Test
  void aFailingChunkWaitsEverLongerThroughRestartsUntilItChanges() {
    table("a", "2024-03-01");
    compactor.runForAll();
    for (int minutes : List.of(1, 4, 16)) {
      assertThat(drain()).hasSize(1);
      stop();
      start();
      assertThat(beginsATaskAfter(Duration.ofMinutes(minutes).minusSeconds(1))).isFalse();
      assertThat(beginsATaskAfter(Duration.ofSeconds(1))).isTrue();
    }
    assertThat(drain()).hasSize(1);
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

  /** Cancels each task as it begins, and lists their tables and days. */
  private List<String> drain() {
    List<String> order = new ArrayList<>();
    while (!catalog.state().openTasks().isEmpty()) {
      CompactionStatus task = new CompactionStatus(getOnlyElement(catalog.state().openTasks()));
      order.add(task.dataSource() + task.interval().toString().substring(5, 10));
      new TaskControl(queue).cancel(task.task().name());
    }
    return order;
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
    configure(name, "PT0S");
  }

  private void configure(String table, String offset) {
    String json =
        "{\"dataSource\": \"%s\", \"skipOffsetFromLatest\": \"%s\"}".formatted(table, offset);
    catalog.update(tx -> AutoConfigs.save(tx, AutoConfig.parse(json), new Audit("", "", "")));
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
