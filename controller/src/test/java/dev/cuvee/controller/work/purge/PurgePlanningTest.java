package dev.cuvee.controller.work.purge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cuvee.controller.queue.tasks.TaskControl;
import dev.cuvee.controller.queue.tasks.TaskOrder;
import dev.cuvee.controller.queue.tasks.TaskPolicy;
import dev.cuvee.controller.queue.tasks.TaskQueue;
import dev.cuvee.controller.state.catalog.Catalog;
import dev.cuvee.controller.state.catalog.SegmentSwap;
import dev.cuvee.controller.state.catalog.TestCatalog;
import dev.cuvee.controller.state.segments.SegmentRecords;
import dev.cuvee.controller.state.segments.StoredFile;
import dev.cuvee.controller.state.zookeeper.MemoryStore;
import dev.cuvee.controller.tasktype.TaskTypes;
import dev.cuvee.format.segment.Ledger;
import dev.cuvee.format.segment.SegmentSummary;
import dev.cuvee.format.time.TimeRange;
import dev.cuvee.proto.LineageEntry.Cause;
import dev.cuvee.proto.SegmentRecord;
import dev.cuvee.proto.SegmentRef;
import dev.cuvee.proto.SubtaskRecord;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a purge plans, on a fake clock and without minions, so that other work stays open. */
class PurgePlanningTest {
  private final TaskTypes types = TaskTypes.onClassPath();
  private volatile Instant now = Instant.parse("2030-01-01T00:00:00Z");
  private final Catalog catalog = TestCatalog.open(new MemoryStore(), () -> now, types);
  private final TaskQueue queue =
      new TaskQueue(catalog, types, TaskPolicy.from(Map.of()), () -> now, () -> now);

  @BeforeEach
  void addTable() {
    queue.beginTerm();
    TestCatalog.addTable(
        catalog,
        """
        {"schemaName": "t", "dateTimeFieldSpecs": [{"name": "ts", "dataType": "TIMESTAMP"}]}
        """,
        """
        {"tableName": "t", "tableType": "OFFLINE", "segmentsConfig": {"timeColumnName": "ts"},
         "task": {"taskTypeConfigsMap": {"MergeRollupTask": {"day.bucketTimePeriod": "1d"}}}}
        """);
  }

  @AfterEach
  void stop() {
    catalog.close();
  }

  @Test
  void waitsForAMergeAndTakesItsOutputButNoLaterUpload() {
    publish(List.of(), List.of(segment("a", 1), segment("b", 2)));
    queue.schedule(TaskOrder.manual("MergeRollupTask", Set.of("t"), ""));
    String purge = purge("ts >= epoch_ms(0)");
    queue.tick();
    assertThat(open(purge)).singleElement().returns("a", SubtaskRecord::getAwaitedFile);

    List<SegmentRecord> inputs = List.copyOf(catalog.table("t").liveSegments());
    now = now.minus(Duration.ofMinutes(5));
    catalog.update(
        tx ->
            tx.swap(
                "t", new SegmentSwap(Cause.REPLACE, inputs, List.of(segment("ab", 1)), "", "")));
    publish(List.of(), List.of(segment("later", 3)));
    catalog.state().openTasks().stream()
        .filter(task -> !task.name().equals(purge))
        .forEach(merge -> new TaskControl(queue).cancel(merge.name()));
    queue.tick();
    assertThat(open(purge))
        .flatMap(SubtaskRecord::getInputsList)
        .map(SegmentRef::getFile)
        .containsExactly("ab");
  }

  @ParameterizedTest
  @ValueSource(strings = {"PurgeTask", "RefreshSegmentTask", "MergeRollupTask"})
  void aTaskCoversWhatWasLoadedWhileTheClockRanAhead(String type) {
    now = now.plus(Duration.ofMinutes(7));
    publish(List.of(), List.of(segment("a", 1), segment("b", 2)));
    now = now.minus(Duration.ofMinutes(7));

    Map<String, String> settings =
        type.equals("PurgeTask") ? Map.of("where", "ts >= epoch_ms(0)", "erase", "true") : Map.of();
    assertThat(
            queue.schedule(TaskOrder.adHoc(type, "t", "", settings)).task().stream()
                .flatMap(task -> open(task).stream()))
        .flatMap(SubtaskRecord::getInputsList)
        .map(SegmentRef::getFile)
        .containsExactly("a", "b");
  }

  @Test
  void tinySegmentsShareSubtasks() {
    publish(List.of(), IntStream.range(0, 2_500).mapToObj(i -> segment("s" + i, i)).toList());
    assertThat(open(purge("__time >= epoch_ms(400)")))
        .map(SubtaskRecord::getInputsCount)
        .containsExactly(1_000, 1_000, 100);
  }

  private String purge(String where) {
    TaskOrder order = TaskOrder.adHoc("PurgeTask", "t", "", Map.of("where", where));
    return queue.schedule(order).task().orElseThrow();
  }

  private List<SubtaskRecord> open(String task) {
    return catalog.state().task(task).openSubtasks();
  }

  private void publish(List<SegmentRecord> replaced, List<SegmentRecord> added) {
    catalog.update(tx -> tx.swap("t", SegmentSwap.publish(replaced, added)));
  }

  private SegmentRecord segment(String name, long timeMs) {
    SegmentSummary summary =
        new SegmentSummary(new Ledger(1, Map.of()), new TimeRange(timeMs, timeMs), Map.of());
    return SegmentRecords.describe(name, new StoredFile(name, 1, 0), summary, now).build();
  }
}
