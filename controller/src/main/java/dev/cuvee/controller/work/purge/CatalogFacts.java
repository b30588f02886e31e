package dev.cuvee.controller.work.purge;

import dev.cuvee.format.column.Column;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.filter.ColumnFacts;
import dev.cuvee.format.filter.RowFilter;
import dev.cuvee.format.partition.PartitionFunction;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.segment.Partitioning;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.format.time.Micros;
import dev.cuvee.proto.ColumnBounds;
import dev.cuvee.proto.SegmentRecord;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a segment's record says of its columns: their bounds and their partitions. */
final class CatalogFacts {
  /** The text of these values, and so their partition, stays the same if a column is widened. */
  private static final Set<DataType> HASHED_AS_TYPED =
      Set.of(DataType.STRING, DataType.INT, DataType.LONG);

  private record Partitioner(String key, PartitionFunction function) {}

  private final Map<String, Partitioner> byColumn = new HashMap<>();

  CatalogFacts(TableConfig table) {
    for (Partitioning by : table.segmentSchema().partitions()) {
      if (HASHED_AS_TYPED.contains(table.segmentSchema().column(by.column()).type())) {
        PartitionFunction function =
            PartitionFunction.of(by.functionName(), by.numPartitions(), by.functionConfig());
        byColumn.put(by.column(), new Partitioner(by.key(), function));
      }
    }
  }

  ColumnFacts of(SegmentRecord segment, Column column) {
    return new ColumnFacts(
        /* mayBeNull= */ true,
        bounds(segment, column),
        null,
        text -> mayHold(segment, column, text));
  }

  private boolean mayHold(SegmentRecord segment, Column column, String text) {
    Partitioner by = byColumn.get(column.name());
    if (by == null || !segment.containsPartitions(by.key)) {
      return true;
    }
    try {
      return by.function.partition(text) == segment.getPartitionsOrThrow(by.key);
    } catch (IllegalArgumentException noPartition) {
      return true;
    }
  }

  private static @Nullable ColumnVector bounds(SegmentRecord segment, Column column) {
    ColumnVector ends = new ColumnVector(column);
    if (column.equals(RowFilter.TIME_COLUMN) && segment.hasStartMs()) {
      ends.addLong(Micros.ofMillis(segment.getStartMs()));
      ends.addLong(Micros.ofMillis(segment.getEndMs() + 1) - 1);
      return ends;
    }
    ColumnBounds bounds = segment.getBoundsMap().get(column.name());
    if (bounds == null) {
      return null;
    }
    for (String end : new String[] {bounds.getMin(), bounds.getMax()}) {
      if (column.type() == DataType.STRING) {
        ends.addString(end);
      } else if (column.type().isFloating()) {
        ends.addDouble(Double.parseDouble(end));
      } else if (column.type() == DataType.TIMESTAMP) {
        ends.addLong(Micros.ofMillis(Long.parseLong(end)));
      } else if (column.type() == DataType.DATE) {
        ends.addLong(LocalDate.parse(end).toEpochDay());
      } else {
        ends.addLong(Long.parseLong(end));
      }
    }
    return ends;
  }
}
