package dev.cuvee.minion.engine.sort;

import dev.cuvee.format.column.Column;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.segment.Partitioning;
import dev.cuvee.format.time.TimeGrain;
import dev.cuvee.format.time.TimeRange;
import dev.cuvee.minion.engine.input.MergeInput;
import dev.cuvee.minion.engine.rows.Bits;
import dev.cuvee.minion.engine.rows.Rows;
import dev.cuvee.minion.engine.rows.ShapeBuilder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;

/**
 * The first bits of every key, which say what no segment may mix: a row's bucket and partitions.
 * They are worked out from the packed row, and so from its values after rounding and erasing.
 */
final class Cells {
  /** One number of a cell, and how it follows from a column. */
  private record Axis(Column column, Function<ColumnVector, long[]> positions, Bits bits) {}

  private final List<Axis> axes = new ArrayList<>();

  Cells(MergeSpec spec, MergeInput input, ShapeBuilder shape) {
    TimeGrain bucket = spec.bucket();
    if (bucket != null) {
      addBuckets(new TimeSteps(bucket), roundedRange(spec, input), input, shape);
    }
    for (Partitioning by : spec.partitions()) {
      // With the normalizer NO_OP, any int is an id.
      boolean anyInt = by.functionConfig().containsKey("partitionIdNormalizer");
      axes.add(
          new Axis(
              input.outputSchema().column(by.column()),
              vector -> Arrays.stream(by.partitionsOf(vector)).asLongStream().toArray(),
              anyInt
                  ? shape.bits(Integer.MIN_VALUE, Integer.MAX_VALUE)
                  : shape.bits(0, by.numPartitions() - 1L)));
    }
  }

  private static TimeRange roundedRange(MergeSpec spec, MergeInput input) {
    TimeRange range = input.timeRange();
    TimeGrain rounding = spec.rounding();
    return rounding == null
        ? range
        : new TimeRange(rounding.floor(range.startMs()), rounding.floor(range.endMs()));
  }

  private void addBuckets(
      TimeSteps buckets, TimeRange range, MergeInput input, ShapeBuilder shape) {
    Bits bits = shape.bits(buckets.stepOf(range.startMs()), buckets.stepOf(range.endMs()));
    if (bits.width() > 0) {
      Function<ColumnVector, long[]> steps =
          times -> {
            long[] millis = input.time().millis(times);
            buckets.toSteps(millis, times.rowCount());
            return millis;
          };
      axes.add(new Axis(input.outputSchema().column(input.time().name()), steps, bits));
    }
  }

  /** Sets the cell of rows whose columns are packed. */
  void pack(Rows rows, Function<Column, Slot> slots, ColumnVector scratch) {
    for (Axis axis : axes) {
      slots.apply(axis.column).unpack(rows, 0, rows.count(), scratch.reset(axis.column));
      axis.bits.put(axis.positions.apply(scratch), rows.count(), rows, 0);
    }
  }

  List<Long> of(Rows rows, int row) {
    return axes.stream().map(axis -> axis.bits.get(rows, row)).toList();
  }
}
