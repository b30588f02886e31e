package dev.cuvee.engine.sort;

import dev.cuvee.engine.fold.Fold;
import dev.cuvee.engine.input.ColumnSource;
import dev.cuvee.engine.input.Extent;
import dev.cuvee.engine.input.MergeInput;
import dev.cuvee.engine.rows.Bits;
import dev.cuvee.engine.rows.RowShape;
import dev.cuvee.engine.rows.Rows;
import dev.cuvee.engine.rows.ShapeBuilder;
import dev.cuvee.engine.work.Budget;
import dev.cuvee.engine.work.Jobs;
import dev.cuvee.format.column.Column;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.merge.MergeType;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.schema.FieldRole;
import dev.cuvee.format.schema.FieldSpec;
import dev.cuvee.format.segment.Ledger;
import dev.cuvee.format.segment.SegmentSchema;
import dev.cuvee.format.segment.StoredRowGroup;
import dev.cuvee.format.time.TimeGrain;
import dev.cuvee.format.time.TimeRange;
import dev.cuvee.format.time.TimeSteps;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Where each column of a merge lies in a packed row. The key is the cell, the sorted columns and,
 * unless rows are only concatenated, all other columns that tell rows apart.
 */
final class RowLayout {
  private final MergeSpec spec;
  private final MergeInput input;
  private final Map<Column, SharedDictionary> dictionaries;

  private final Map<Column, Slot> slots = new LinkedHashMap<>();
  private final KeyPrefix cells;
  private final List<Fold> folds;
  private final RowShape shape;

  /** Reads the inputs' dictionaries, to share those that are worth it. */
  static RowLayout of(
      MergeSpec spec, MergeInput input, @Nullable Shards shards, Budget budget, Jobs jobs)
      throws IOException {
    List<Column> codable =
        input.unfoldedColumns().stream()
            .filter(
                column ->
                    spec.changes().rounding() == null || !column.name().equals(spec.timeColumn()))
            .toList();
    return new RowLayout(
        spec, input, SharedDictionary.buildAll(codable, input, budget, jobs), shards);
  }

  private RowLayout(
      MergeSpec spec,
      MergeInput input,
      Map<Column, SharedDictionary> dictionaries,
      @Nullable Shards shards) {
    this.spec = spec;
    this.input = input;
    this.dictionaries = dictionaries;
    List<Column> columns = input.outputSchema().columns();

    ShapeBuilder builder = new ShapeBuilder();
    this.cells = new KeyPrefix(spec, input, shards, builder);
    for (Column column : keyColumns()) {
      slots.put(column, place(column, builder));
    }
    builder.endKey();
    if (spec.type() == MergeType.ROLLUP) {
      MetricLayout metrics = new MetricLayout(spec, input, builder);
      slots.putAll(metrics.slots());
      this.folds = metrics.folds();
    } else {
      columns.forEach(column -> slots.computeIfAbsent(column, rest -> place(rest, builder)));
      this.folds = List.of();
    }
    this.shape = builder.build();
  }

  /** The named columns or, if there are none, the table's own that are not metrics. */
  static List<Column> hashedColumns(MergeSpec spec, MergeInput input, List<String> names) {
    List<String> hashed =
        !names.isEmpty()
            ? names
            : spec.schema().fields().stream()
                .filter(field -> field.role() != FieldRole.METRIC)
                .map(FieldSpec::name)
                .toList();
    return hashed.stream().map(input.outputSchema()::column).toList();
  }

  private Set<Column> keyColumns() {
    SegmentSchema schema = input.outputSchema();
    Set<Column> key = new LinkedHashSet<>();
    spec.layout().sortedBy().forEach(name -> key.add(schema.column(name)));
    if (spec.type() != MergeType.CONCAT) {
      // Time first, for readers' sake; then few values before many, which makes the longest runs.
      key.add(input.timeColumn());
      List<Column> rest = new ArrayList<>(input.unfoldedColumns());
      rest.sort(Comparator.comparingDouble(this::variety));
      key.addAll(rest);
    }
    return key;
  }

  /** The most distinct values that the column can have. */
  private double variety(Column column) {
    SharedDictionary dictionary = dictionaries.get(column);
    if (dictionary != null && !column.multiValue()) {
      return dictionary.entries().size();
    }
    Extent extent = input.extent(column);
    return column.multiValue() || column.type().isByteString()
        ? Double.MAX_VALUE
        : (double) extent.max() - (double) extent.min();
  }

  private Slot place(Column column, ShapeBuilder builder) {
    Slot values = placeValues(column, builder);
    // A footer counts empty lists, and the nulls in lists, with the null rows. In a list of lists,
    // levels also tell where each inner one begins.
    return column.multiValue()
            && (input.extent(column).hasNulls()
                || input.outputSchema().layout().formOf(column).leaf().maxRepetition() > 1)
        ? new LevelsSlot(input.source(column), values, builder.string())
        : values;
  }

  private Slot placeValues(Column column, ShapeBuilder builder) {
    ColumnSource source = input.source(column);
    Extent extent = input.extent(column);
    TimeGrain rounding = spec.changes().rounding();
    if (rounding != null && column.name().equals(spec.timeColumn())) {
      TimeSteps steps = new TimeSteps(rounding);
      TimeRange range = input.timeRange();
      Bits bits = builder.bits(steps.stepOf(range.startMs()), steps.stepOf(range.endMs()));
      return new RoundedTimeSlot(source, input.time(), steps, bits);
    }
    if (!extent.hasValues()) {
      return new NullSlot();
    }
    SharedDictionary dictionary = dictionaries.get(column);
    if (column.multiValue()) {
      if (dictionary == null && column.type().isByteString()) {
        return new StringListSlot(source, builder.string());
      }
      return NumberListSlot.of(source, extent, dictionary, builder.string());
    }
    Presence presence = Presence.of(extent, builder);
    if (dictionary != null) {
      return new CodedSlot(dictionary, presence, builder.bits(0, dictionary.entries().size() - 1L));
    }
    if (column.type().isByteString()) {
      return new StringSlot(
          source, presence, builder.string(), column.type() == DataType.BIG_DECIMAL);
    }
    Bits bits = builder.bits(extent.min(), extent.max());
    return new NumberSlot(source, presence, bits, column.type().isFloating(), extent.min());
  }

  long dictionaryBytes() {
    return dictionaries.values().stream().mapToLong(SharedDictionary::retainedBytes).sum();
  }

  RowShape shape() {
    return shape;
  }

  KeyPrefix cells() {
    return cells;
  }

  List<Fold> folds() {
    return folds;
  }

  Slot slot(Column column) {
    return Objects.requireNonNull(slots.get(column));
  }

  /** About the size of a row group's rows when they are packed. */
  long packedBytes(StoredRowGroup group) {
    long bytes = (long) group.rows() * Math.max(1, shape.fixedBytes());
    for (Column column : slots.keySet()) {
      if (column.multiValue()
          || (column.type().isByteString()
              && !dictionaries.containsKey(column)
              && input.extent(column).hasValues())) {
        bytes += input.source(column).extent(group).bytes();
      }
    }
    return bytes;
  }

  /** Replaces the rows by those of the groups. */
  void pack(List<StoredRowGroup> groups, ColumnVector scratch, Rows rows) throws IOException {
    rows.clear().extend(groups.stream().mapToInt(StoredRowGroup::rows).sum());
    shape.sharedWords().forEach(word -> Arrays.fill(rows.word(word), 0, rows.count(), 0));
    for (Map.Entry<Column, Slot> entry : slots.entrySet()) {
      int firstRow = 0;
      for (StoredRowGroup group : groups) {
        entry.getValue().pack(group, scratch.reset(entry.getKey()), rows, firstRow);
        firstRow += group.rows();
      }
    }
    cells.pack(rows, column -> unpack(rows, column));
  }

  ColumnVector unpack(Rows rows, Column column) {
    ColumnVector vector = new ColumnVector(column);
    slot(column).unpack(rows, 0, rows.count(), vector);
    return vector;
  }

  Ledger ledgerOf(Rows rows) {
    try {
      return input
          .outputSchema()
          .ledgerOf(
              rows.count(), vector -> slot(vector.column()).unpack(rows, 0, rows.count(), vector));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
