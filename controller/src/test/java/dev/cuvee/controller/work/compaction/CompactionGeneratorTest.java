package dev.cuvee.controller.work.compaction;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cuvee.controller.state.catalog.Catalog;
import dev.cuvee.controller.state.catalog.SegmentSwap;
import dev.cuvee.controller.state.catalog.TestCatalog;
import dev.cuvee.controller.state.segments.SegmentRecords;
import dev.cuvee.controller.state.segments.StoredFile;
import dev.cuvee.controller.tasktype.TaskGenerator.PlannedSubtask;
import dev.cuvee.controller.tasktype.TaskGenerator.Request;
import dev.cuvee.controller.tasktype.TaskGenerator.Subtask;
import dev.cuvee.format.Json;
import dev.cuvee.format.merge.MergeReport;
import dev.cuvee.format.segment.Ledger;
import dev.cuvee.format.segment.SegmentSummary;
import dev.cuvee.format.time.TimeRange;
import dev.cuvee.proto.LineageEntry.Cause;
import dev.cuvee.proto.SegmentRecord;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Plans and marks, over segments that are only records. */
class CompactionGeneratorTest {
  private static final long DAY = 86_400_000;
  private static final Instant NOW = Instant.ofEpochMilli(1_000 * DAY);

  private final Catalog catalog = TestCatalog.open(() -> NOW);
  private final CompactionGenerator generator = new CompactionGenerator();
  private int files;

  @BeforeEach
  void addTable() {
    TestCatalog.addTable(
        catalog,
        """
        {"schemaName": "t", "dateTimeFieldSpecs": [{"name": "ts", "dataType": "TIMESTAMP"}]}
        """,
        """
        {"tableName": "t", "tableType": "OFFLINE", "segmentsConfig": {"timeColumnName": "ts"}}
        """);
  }

  @Test
  void roundingBringsNoExpiryForwardEvenAfterALaterCut() {
    publish(List.of(segment(0, 2 * DAY + 5, 3)));
    commit(
        plan("'interval': '1970/1971', 'granularitySpec': {'queryGranularity': 'day'}").get(0),
        segment(0, 2 * DAY, 3));
    commit(
        plan("'interval': '1970-01-02/1971'").get(0), segment(0, 0, 1), segment(DAY, 2 * DAY, 2));

    List<SegmentRecord> pieces = List.copyOf(catalog.table("t").liveSegments());
    assertThat(pieces.get(0).getExpiryBasisMs()).isBetween(DAY - 1, 2 * DAY);
    assertThat(pieces.get(1).getExpiryBasisMs()).isEqualTo(2 * DAY + 5);
  }

  @Test
  void chunksRunSideBySideAndAnOverfullOneIsJoinedFirst() {
    publish(IntStream.range(0, 10_002).mapToObj(n -> segment(n, n, 1)).toList());
    publish(
        List.of(segment(DAY, DAY, 1), segment(DAY + 9, DAY + 9, 1), segment(5 * DAY, 5 * DAY, 1)));
    assertThat(plan("'interval': '1970/1971'"))
        .map(subtask -> subtask.configs().get("action") + " " + subtask.inputs().size())
        .containsExactly("COPY 10000", "COPY 2", "COMPACT 2", "COMPACT 1");
  }

  @Test
  void coversWhatWasLoadedWhileTheClockRanAhead() {
    publish(List.of(segment(DAY, DAY, 1)));
    CompactionOrder order = order("'interval': '1970/1971'");
    Instant corrected =
        Instant.ofEpochMilli(catalog.table("t").liveSegments().first().getPushMs() - 1_000);
    Request request = new Request(catalog.table("t"), Set.of(), List.of(), corrected, corrected);

    assertThat(generator.planAdHoc(request, order.toTaskOrder(order.named()).configs()).subtasks())
        .hasSize(1);
  }

  @Test
  void onlyWhatShapesRowsChangesTheFingerprint() {
    String daily = fingerprint("'interval': '1970/1971', 'segmentGranularity': 'day'");
    assertThat(
            fingerprint(
                """
                'interval': '2024/2025', 'tuningConfig': {'maxNumConcurrentSubTasks': 4},
                'granularitySpec': {'segmentGranularity': {'type': 'period', 'period': 'P1D'}}
                """))
        .isEqualTo(daily);
    assertThat(fingerprint("'interval': '1970/1971', 'segmentGranularity': 'hour'"))
        .isNotEqualTo(daily);
  }

  private static String fingerprint(String keys) {
    return order(keys).spec().fingerprint();
  }

  private static CompactionOrder order(String keys) {
    return CompactionOrder.parse(
        ("{'type': 'compact', 'dataSource': 't', " + keys + "}").replace('\'', '"'));
  }

  private List<PlannedSubtask> plan(String keys) {
    CompactionOrder order = order(keys);
    Request request = new Request(catalog.table("t"), Set.of(), List.of(), NOW, NOW);
    return generator.planAdHoc(request, order.toTaskOrder(order.named()).configs()).subtasks();
  }

  private void commit(PlannedSubtask planned, SegmentRecord... outputs) {
    List<SegmentRecord> accepted =
        generator.accept(
            new Subtask(catalog.table("t"), planned),
            List.of(outputs),
            Json.write(MergeReport.NONE),
            NOW);
    catalog.update(
        tx -> tx.swap("t", new SegmentSwap(Cause.REPLACE, planned.inputs(), accepted, "", "")));
  }

  private void publish(List<SegmentRecord> segments) {
    catalog.update(tx -> tx.swap("t", SegmentSwap.publish(List.of(), segments)));
  }

  private SegmentRecord segment(long startMs, long endMs, long rows) {
    String name = "s" + files++;
    SegmentSummary summary =
        new SegmentSummary(new Ledger(rows, Map.of()), new TimeRange(startMs, endMs), Map.of());
    return SegmentRecords.describe(name, new StoredFile(name, 1, 0), summary, NOW).build();
  }
}
