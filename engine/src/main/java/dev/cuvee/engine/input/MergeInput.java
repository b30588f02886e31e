package dev.cuvee.engine.input;

import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.column.Column;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.column.TimeColumn;
import dev.cuvee.format.filter.RowFilter;
import dev.cuvee.format.merge.KeptColumns;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.merge.MergeType;
import dev.cuvee.format.merge.Metric;
import dev.cuvee.format.merge.SegmentMetrics;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.schema.FieldSpec;
import dev.cuvee.format.segment.Folding;
import dev.cuvee.format.segment.ForeignLayout;
import dev.cuvee.format.segment.HelperColumn;
import dev.cuvee.format.segment.Ledger;
import dev.cuvee.format.segment.MetricTotals;
import dev.cuvee.format.segment.ParquetLayout;
import dev.cuvee.format.segment.SegmentReader;
import dev.cuvee.format.segment.SegmentSchema;
import dev.cuvee.format.segment.StoredRowGroup;
import dev.cuvee.format.text.DefaultValues;
import dev.cuvee.format.time.TimeRange;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A merge's segments, seen as row groups of the output's columns: erased, filled in, widened and
 * given their helpers.
 */
public final class MergeInput {
  private final MergeType type;
  private final List<SegmentReader> segments;
  private final List<StoredRowGroup> groups;
  private final Map<Column, ColumnSource> sources = new LinkedHashMap<>();
  private final Map<Column, Extent> extents = new HashMap<>();
  private final Map<StoredRowGroup, Long> decodedBytes = new HashMap<>();
  private final Map<String, FieldSource> fields;
  private final SegmentSchema outputSchema;
  private final List<Column> keptColumns;
  private final @Nullable TimeColumn time;

  /** The segments have rows. */
  public MergeInput(MergeSpec spec, List<SegmentReader> segments) {
    SegmentSchema table = spec.storedSchema();
    this.type = spec.type();
    this.segments = segments;
    this.groups = segments.stream().flatMap(segment -> segment.rowGroups().stream()).toList();
    this.time = table.time();
    this.fields = fieldSources(spec, table);
    checkColumns();
    for (Column column : table.columns()) {
      sources.put(column, sourceOf(column, spec));
    }
    addHelpers(spec, table);
    Folding folding = folding(spec);
    this.keptColumns =
        KeptColumns.writtenBy(spec, folding.helpers()).stream()
            .filter(helper -> folding.helpers().contains(helper.name()))
            .toList();
    keptColumns.forEach(helper -> sources.put(helper, keptSource(helper)));
    List<String> metrics = new ArrayList<>(table.metrics());
    sources.keySet().stream()
        .map(Column::name)
        .filter(HelperColumn::isTotalled)
        .forEach(metrics::add);
    // Files with another writer's columns keep them. A table's segments get its own.
    ParquetLayout layout =
        segments.get(0).layout() instanceof ForeignLayout foreign ? foreign : table.layout();
    this.outputSchema =
        table.with(List.copyOf(sources.keySet()), metrics).with(folding).with(layout);
    groups.forEach(this::measure);
  }

  /** Refuses inputs whose metrics the spec would combine into a wrong total. */
  private Folding folding(MergeSpec spec) {
    List<SegmentMetrics> inputs = segments.stream().map(SegmentMetrics::of).toList();
    Folding folding = SegmentMetrics.afterMerge(spec, inputs);
    for (Metric count : spec.metrics().defined()) {
      if (sources.containsKey(HelperColumn.ROWS.beside(field(count.name()).column()))) {
        inputs.forEach(input -> input.checkCanDerive(count, spec.schema()));
      }
    }
    return segments.stream().anyMatch(segment -> segment.summary().hasMicros())
        ? folding.with(folding.rounding().ofMicros())
        : folding;
  }

  private void measure(StoredRowGroup group) {
    long bytes = 0;
    for (Map.Entry<Column, ColumnSource> entry : sources.entrySet()) {
      Extent extent = entry.getValue().extent(group);
      extents.merge(entry.getKey(), extent, Extent::plus);
      bytes += extent.bytes();
    }
    decodedBytes.put(group, bytes);
  }

  /** The stored columns that a merge never reads, and that are not worth fetching. */
  public static Set<String> unread(MergeSpec spec) {
    Set<String> unread =
        new HashSet<>(spec.type() == MergeType.DEDUP ? List.of() : spec.changes().erased());
    spec.metrics().defined().forEach(metric -> unread.remove(metric.source()));
    unread.removeAll(spec.metrics().distinct());
    spec.rowFilter().ifPresent(filter -> unread.removeAll(filter.columns()));
    return unread;
  }

  private static Map<String, FieldSource> fieldSources(MergeSpec spec, SegmentSchema table) {
    Map<String, FieldSource> fields = new HashMap<>();
    List<FieldSpec> declared = spec.schema().fields();
    for (int i = 0; i < declared.size(); i++) {
      FieldSpec field = declared.get(i);
      fields.put(
          field.name(),
          FieldSource.orElse(table.columns().get(i), filler -> DefaultValues.add(field, filler)));
    }
    return fields;
  }

  private ColumnSource sourceOf(Column column, MergeSpec spec) {
    if (spec.erases(column.name())) {
      return FieldSource.erased(column);
    }
    String from = spec.metrics().get(column.name()).source();
    return from == null
        ? field(column.name())
        : new FilledSource(
            field(column.name()),
            from.equals(Metric.ONE) ? FieldSource.ONES : field(from),
            spec.metrics().get(column.name()).rule());
  }

  private void checkColumns() {
    for (SegmentReader segment : segments) {
      if (segment.layout() instanceof ForeignLayout foreign
          ? !(segments.get(0).layout() instanceof ForeignLayout first && first.isLike(foreign))
          : segments.get(0).layout() instanceof ForeignLayout) {
        throw new InvalidInputException(
            "%s and %s have different Parquet schemas"
                .formatted(segments.get(0).name(), segment.name()));
      }
      for (Column stored : segment.columns()) {
        FieldSource field = fields.get(stored.name());
        if (field == null
            ? !HelperColumn.isHidden(stored.name())
            : !field.column().canRead(stored)) {
          throw new InvalidInputException(
              "Segment %s holds '%s' as %s, which the schema %s"
                  .formatted(
                      segment.name(),
                      stored.name(),
                      stored.describeType(),
                      field == null ? "lacks" : "has as " + field.column().describeType()));
        }
      }
    }
  }

  /** Adds the helpers of the metrics' aggregations, and a dedup's. */
  private void addHelpers(MergeSpec spec, SegmentSchema table) {
    Set<String> stored =
        segments.stream()
            .flatMap(segment -> segment.columns().stream())
            .map(Column::name)
            .collect(Collectors.toSet());
    boolean rollup = spec.type() == MergeType.ROLLUP;
    for (String name : table.metrics()) {
      if (spec.erases(name)) {
        continue;
      }
      ColumnSource metric = source(field(name).column());
      for (HelperColumn kind : spec.metrics().get(name).aggregation().helpers(metric.column())) {
        ColumnSource helper =
            kind == HelperColumn.ROWS
                ? FieldSource.rowCount(kind.beside(metric.column()))
                : new HelperSource(kind, metric, field(time().name()), time());
        boolean timeIsLost = kind == HelperColumn.TIME && spec.changes().rounding() != null;
        if (rollup || timeIsLost || stored.contains(helper.column().name())) {
          sources.put(helper.column(), helper);
        }
      }
    }
    List<FieldSource> erasing =
        spec.type() == MergeType.DEDUP
            ? spec.changes().erased().stream().map(this::field).toList()
            : List.of();
    if (!rollup && (!erasing.isEmpty() || stored.contains(ErasedFingerprints.COLUMN.name()))) {
      sources.put(ErasedFingerprints.COLUMN, new ErasedFingerprints(erasing));
    }
  }

  /** A null in such a helper is right for a loaded row, so a merge that folds nothing copies it. */
  private ColumnSource keptSource(Column helper) {
    ColumnSource stored = FieldSource.orElse(helper, ColumnVector::addNull);
    return type == MergeType.ROLLUP && helper.type() == DataType.BYTES
        ? new SketchSource(
            HelperColumn.of(helper.name()).orElseThrow(),
            stored,
            field(HelperColumn.ownerOf(helper.name())))
        : stored;
  }

  /** The output's helpers that keep answers, with the row count first. */
  public List<Column> keptColumns() {
    return keptColumns;
  }

  private FieldSource field(String name) {
    return Objects.requireNonNull(fields.get(name));
  }

  public boolean hasField(String name) {
    return fields.keySet().stream().anyMatch(name::equalsIgnoreCase);
  }

  /** A field as the segments hold it, before it is erased or filled from another. */
  public ColumnSource asStored(String name) {
    return field(name);
  }

  /** Which of the group's rows the filter keeps. */
  public boolean[] matches(RowFilter filter, StoredRowGroup group) throws IOException {
    Map<String, ColumnVector> vectors = new HashMap<>();
    for (String name : filter.columns()) {
      vectors.put(name, field(name).readAll(group));
    }
    return filter.matches(name -> Objects.requireNonNull(vectors.get(name)), group.rows());
  }

  public Column timeColumn() {
    return field(time().name()).column();
  }

  /** The values that a row group's metrics take from other columns. */
  public Ledger filled(StoredRowGroup group) throws IOException {
    Map<String, MetricTotals> totals = new HashMap<>();
    for (ColumnSource source : sources.values()) {
      if (source instanceof FilledSource filled) {
        totals.put(filled.column().name(), filled.filledTotals(group));
      }
    }
    return new Ledger(0, totals);
  }

  public SegmentSchema outputSchema() {
    return outputSchema;
  }

  /** The columns that a rollup groups by, or all columns for the other merge types. */
  public List<Column> unfoldedColumns() {
    Set<String> metrics = Set.copyOf(outputSchema.metrics());
    return outputSchema.columns().stream()
        .filter(
            column ->
                type != MergeType.ROLLUP
                    || !(metrics.contains(column.name()) || HelperColumn.isHidden(column.name())))
        .toList();
  }

  public TimeColumn time() {
    return Objects.requireNonNull(time, "The table has no time column");
  }

  public List<SegmentReader> segments() {
    return segments;
  }

  public List<StoredRowGroup> groups() {
    return groups;
  }

  public long rows() {
    return groups.stream().mapToLong(StoredRowGroup::rows).sum();
  }

  public TimeRange timeRange() {
    return segments.stream().map(this::timeRangeOf).reduce(TimeRange::union).orElseThrow();
  }

  private TimeRange timeRangeOf(SegmentReader segment) {
    TimeRange range = segment.summary().time();
    if (range == null) {
      throw new InvalidInputException(
          "Segment %s was written without the time column '%s'"
              .formatted(segment.name(), time().name()));
    }
    return range;
  }

  public ColumnSource source(Column column) {
    return Objects.requireNonNull(sources.get(column));
  }

  public Extent extent(Column column) {
    return Objects.requireNonNull(extents.get(column));
  }

  /** The size of a row group's values in vectors. */
  public long decodedBytes(StoredRowGroup group) {
    return decodedBytes.getOrDefault(group, 0L);
  }
}
