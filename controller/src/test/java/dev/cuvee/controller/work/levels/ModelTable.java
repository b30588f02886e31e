package dev.cuvee.controller.work.levels;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import dev.cuvee.controller.state.catalog.Catalog;
import dev.cuvee.controller.state.catalog.HeadWriter;
import dev.cuvee.controller.state.catalog.SegmentSwap;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.controller.state.catalog.TestCatalog;
import dev.cuvee.controller.state.catalog.Transaction;
import dev.cuvee.controller.state.catalog.WatermarkSource;
import dev.cuvee.controller.state.segments.SegmentRecords;
import dev.cuvee.controller.state.segments.StoredFile;
import dev.cuvee.controller.tasktype.TaskGenerator.Plan;
import dev.cuvee.controller.tasktype.TaskGenerator.PlannedSubtask;
import dev.cuvee.controller.tasktype.TaskGenerator.Request;
import dev.cuvee.controller.tasktype.TaskGenerator.Subtask;
import dev.cuvee.controller.tasktype.TaskTypes;
import dev.cuvee.format.Json;
import dev.cuvee.format.column.Column;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.merge.MergeReport;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.merge.MergeType;
import dev.cuvee.format.merge.Sharding;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.segment.Ledger;
import dev.cuvee.format.segment.MetricTotals;
import dev.cuvee.format.segment.Partitioning;
import dev.cuvee.format.segment.SegmentSummary;
import dev.cuvee.format.time.TimeRange;
import dev.cuvee.proto.LineageEntry.Cause;
import dev.cuvee.proto.SegmentRecord;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * The real catalog and generator, over segments that are lists of rows and a model of the engine.
 */
final class ModelTable {
  static final long HOUR = 3_600_000;
  static final long DAY = 24 * HOUR;
  static final String SCHEMA =
      """
      {"schemaName": "t",
       "dimensionFieldSpecs": [{"name": "key", "dataType": "INT"}],
       "metricFieldSpecs": [{"name": "n", "dataType": "LONG"}],
       "dateTimeFieldSpecs": [{"name": "ts", "dataType": "TIMESTAMP"}]}
      """;
  static final int ERASED = -1;

  /** {@code latestMs} is the latest original time among the rows that were folded into this one. */
  record Row(long timeMs, int key, long n, long latestMs) {
    static Row at(long timeMs, int key) {
      return new Row(timeMs, key, 1, timeMs);
    }
  }

  private final MergeRollupGenerator generator = new MergeRollupGenerator();
  private final Map<String, List<Row>> rowsByFile = new HashMap<>();
  private final List<PlannedSubtask> open = new ArrayList<>();
  private final Set<String> parked = new HashSet<>();
  private final Catalog catalog;
  private Instant now = Instant.ofEpochMilli(20_000 * DAY);
  private long rowsWritten;

  /** The keys are {@code key=value} with spaces between them. */
  ModelTable(String mergeKeys) {
    this(mergeKeys, "", "");
  }

  ModelTable(String mergeKeys, String segmentsConfig, String indexConfig) {
    catalog = TestCatalog.open(() -> now, new TaskTypes(List.of(generator)));
    TestCatalog.addTable(catalog, SCHEMA, config(mergeKeys, segmentsConfig, indexConfig));
    catalog.update(tx -> new HeadWriter(tx, "t").trackWatermarks(generator.taskType()));
  }

  static String config(String mergeKeys, String segmentsConfig, String indexConfig) {
    String keys =
        Splitter.on(' ')
            .omitEmptyStrings()
            .splitToStream(mergeKeys)
            .map(pair -> '"' + pair.replace("=", "\":\"") + '"')
            .collect(joining(","));
    return """
        {"tableName": "t", "tableType": "OFFLINE", "segmentsConfig": {%s "timeColumnName": "ts"},
         "tableIndexConfig": {%s}, "task": {"taskTypeConfigsMap": {"MergeRollupTask": {%s}}}}
        """
        .formatted(segmentsConfig, indexConfig, keys);
  }

  void reconfigure(String mergeKeys) {
    TestCatalog.addTable(catalog, SCHEMA, config(mergeKeys, "", ""));
  }

  void change(Consumer<Transaction> change) {
    catalog.update(change);
  }

  void setNow(long millis) {
    now = Instant.ofEpochMilli(millis);
  }

  /** Adds rows with the keys 0, 1, 2..., spread evenly from the first time to the last. */
  void add(String name, long firstMs, long lastMs, int count) {
    List<Row> rows = new ArrayList<>();
    for (int row = 0; row < count; row++) {
      rows.add(Row.at(firstMs + (lastMs - firstMs) * row / Math.max(1, count - 1), row));
    }
    add(name, rows);
  }

  void add(String name, List<Row> rows) {
    add(name, rows, Map.of());
  }

  void add(String name, List<Row> rows, Map<String, String> custom) {
    SegmentRecord segment = store(name, rows).toBuilder().putAllCustom(custom).build();
    catalog.update(tx -> tx.swap("t", SegmentSwap.publish(List.of(), List.of(segment))));
  }

  Plan plan() {

    Set<String> claimed = new HashSet<>(parked);
    open.forEach(subtask -> subtask.inputs().forEach(input -> claimed.add(input.getFile())));
    return generator.plan(new Request(snapshot(), claimed, List.copyOf(open), now, now));
  }

  /** The inputs of each subtask that would be planned now, as {@code A+B}. */
  List<String> plannedInputs() {
    return plan().subtasks().stream()
        .map(subtask -> subtask.inputs().stream().map(SegmentRecord::getName).collect(joining("+")))
        .toList();
  }

  /** Plans, and returns all subtasks that are then open. */
  List<PlannedSubtask> start() {
    open.addAll(plan().subtasks());
    return List.copyOf(open);
  }

  void failForGood(PlannedSubtask subtask) {
    open.remove(subtask);
    subtask.inputs().forEach(input -> parked.add(input.getFile()));
  }

  /** Runs all that is due, as one task does, and returns the number of rounds that it took. */
  int drain() {
    int rounds = 0;
    while (!start().isEmpty()) {
      assertThat(++rounds).as("rounds without settling").isLessThan(200);
      // All name their outputs before any commits, as subtasks that run side by side do.
      Lists.newArrayList(open).stream().map(this::execute).toList().forEach(Runnable::run);
    }
    return rounds;
  }

  /** Merges, and returns the commit. */
  Runnable execute(PlannedSubtask planned) {
    return execute(planned, rows -> rows);
  }

  Runnable execute(PlannedSubtask planned, Function<List<Row>, List<Row>> faultyWriter) {
    MergeSpec spec = Json.read(planned.payload(), MergeSpec.class);
    Subtask subtask = new Subtask(snapshot(), planned);
    List<Row> input = planned.inputs().stream().flatMap(each -> rows(each).stream()).toList();
    List<Row> merged = merge(input, spec);
    List<SegmentRecord> outputs = new ArrayList<>();
    for (List<Row> cell : cells(faultyWriter.apply(merged), spec, planned.parts())) {
      for (List<Row> rows : Lists.partition(cell, (int) spec.layout().maxRows())) {
        outputs.add(store(generator.outputName(subtask, outputs.size(), summary(rows)), rows));
      }
    }
    List<Row> copies = new ArrayList<>();
    if (spec.type() == MergeType.DEDUP) {
      Set<Row> seen = new HashSet<>();
      input.stream().filter(row -> !seen.add(row)).forEach(copies::add);
    }
    Ledger dropped = copies.isEmpty() ? Ledger.EMPTY : summary(copies).ledger();
    long folded = (long) input.size() - merged.size() - copies.size();
    String report = Json.write(new MergeReport(folded, dropped, Ledger.EMPTY));
    generator.proof(subtask, report).check(planned.inputs(), outputs);
    List<SegmentRecord> accepted = generator.accept(subtask, outputs, report, now);
    return () -> {
      catalog.update(
          tx -> tx.swap("t", new SegmentSwap(Cause.REPLACE, planned.inputs(), accepted, "", "")));
      open.remove(planned);
      rowsWritten += merged.size();
    };
  }

  private static List<Row> merge(List<Row> input, MergeSpec spec) {
    List<Row> rows = spec.type() == MergeType.DEDUP ? input.stream().distinct().toList() : input;
    Map<Object, Row> merged = new LinkedHashMap<>();
    for (Row row : rows) {
      long timeMs =
          spec.changes().rounding() == null
              ? row.timeMs()
              : spec.changes().rounding().floor(row.timeMs());
      int key = spec.changes().erased().isEmpty() ? row.key() : ERASED;
      merged.merge(
          spec.type() == MergeType.ROLLUP ? Row.at(timeMs, key) : merged.size(),
          new Row(timeMs, key, row.n(), row.latestMs()),
          (a, b) -> new Row(timeMs, key, a.n() + b.n(), Math.max(a.latestMs(), b.latestMs())));
    }
    return List.copyOf(merged.values());
  }

  private static Collection<List<Row>> cells(List<Row> rows, MergeSpec spec, int parts) {
    Sharding sharding = spec.layout().sharding();
    Function<Row, List<Long>> cell =
        row ->
            List.of(
                spec.layout().bucket().floor(row.timeMs()),
                (long) Math.floorMod(row.key(), sharding == null ? parts : sharding.shards()),
                spec.layout().partitions().isEmpty()
                    ? 0L
                    : partition(row, spec.layout().partitions().get(0)));
    return rows.stream().collect(groupingBy(cell, LinkedHashMap::new, toList())).values();
  }

  private static long partition(Row row, Partitioning modulo) {
    return Math.floorMod(row.key(), modulo.numPartitions());
  }

  private SegmentRecord store(String name, List<Row> rows) {
    StoredFile file = new StoredFile("file" + rowsByFile.size(), rows.size(), 0);
    rowsByFile.put(file.name(), rows);
    return SegmentRecords.describe(name, file, summary(rows), now).build();
  }

  private SegmentSummary summary(List<Row> rows) {
    Map<String, Integer> partitions = new HashMap<>();
    for (Partitioning modulo : snapshot().config().segmentSchema().partitions()) {
      if (rows.stream().map(row -> partition(row, modulo)).distinct().count() == 1) {
        partitions.put(modulo.key(), (int) partition(rows.get(0), modulo));
      }
    }
    ColumnVector counts = new ColumnVector(Column.of("n", DataType.LONG));
    rows.forEach(row -> counts.addLong(row.n()));
    LongSummaryStatistics times = rows.stream().mapToLong(Row::timeMs).summaryStatistics();
    return new SegmentSummary(
        new Ledger(rows.size(), Map.of("n", MetricTotals.of(counts))),
        rows.isEmpty() ? null : new TimeRange(times.getMin(), times.getMax()),
        partitions);
  }

  TableSnapshot snapshot() {
    return catalog.table("t");
  }

  List<SegmentRecord> segments() {
    return List.copyOf(snapshot().liveSegments());
  }

  List<String> names() {
    return Lists.transform(segments(), SegmentRecord::getName);
  }

  /** The first and last epoch day of each segment, as {@code 3-5}. */
  List<String> days() {
    return Lists.transform(segments(), s -> s.getStartMs() / DAY + "-" + s.getEndMs() / DAY);
  }

  List<Row> rows(SegmentRecord segment) {
    return rowsByFile.get(segment.getFile());
  }

  List<Row> rows() {
    return segments().stream().flatMap(segment -> rows(segment).stream()).toList();
  }

  Map<String, Long> watermarks() {
    return snapshot().watermarks(generator.taskType());
  }

  Map<String, Long> watermarksFromScratch() {
    return generator.watermarks(snapshot(), WatermarkSource.EVERYTHING, now);
  }

  long rowsWritten() {
    return rowsWritten;
  }
}
