package dev.cuvee.engine.sort;

import com.google.common.primitives.Longs;
import dev.cuvee.engine.input.MergeInput;
import dev.cuvee.engine.rows.Bits;
import dev.cuvee.engine.rows.Rows;
import dev.cuvee.engine.rows.ShapeBuilder;
import dev.cuvee.format.column.Column;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.merge.Arrangement;
import dev.cuvee.format.merge.Arrangement.HashShard;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.merge.Sharding;
import dev.cuvee.format.segment.Partitioning;
import dev.cuvee.format.time.TimeGrain;
import dev.cuvee.format.time.TimeRange;
import dev.cuvee.format.time.TimeSteps;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The first bits of every key, which say what no segment may mix: a row's bucket, partitions and
 * shard. They are worked out from the packed row, and so after rounding and erasing.
 */
final class KeyPrefix {
  /** Gives each row its number on an axis, given a way to unpack its columns. */
  private interface Positions {
    long[] of(Rows rows, Function<Column, ColumnVector> columns);
  }

  private record Axis(Bits bits, Positions positions) {}

  private final MergeInput input;
  private final @Nullable String sortedBy;
  private final @Nullable TimeSteps buckets;
  private final @Nullable Shards shards;
  private final List<Axis> axes = new ArrayList<>();
  private final List<Bits> partitionBits = new ArrayList<>();
  private Bits bucketBits = Bits.constant(0);
  private Bits shardBits = Bits.constant(0);

  KeyPrefix(MergeSpec spec, MergeInput input, @Nullable Shards shards, ShapeBuilder shape) {
    this.input = input;
    this.sortedBy = spec.layout().sortedBy().stream().findFirst().orElse(null);
    this.shards = shards;
    this.buckets = spec.layout().bucket() == null ? null : new TimeSteps(spec.layout().bucket());
    if (buckets != null) {
      addBuckets(buckets, roundedRange(spec, input), shape);
    }
    long[] borders = Longs.toArray(spec.layout().borders());
    add(
        shape.bits(0, borders.length),
        (rows, columns) ->
            Arrays.stream(millis(columns), 0, rows.count())
                .map(time -> Math.abs(Arrays.binarySearch(borders, time) + 1))
                .toArray());
    spec.layout().partitions().forEach(by -> addPartitions(by, shape));
    if (shards != null) {
      addShards(shards, spec, shape);
    }
  }

  private static TimeRange roundedRange(MergeSpec spec, MergeInput input) {
    TimeRange range = input.timeRange();
    TimeGrain rounding = spec.changes().rounding();
    return rounding == null
        ? range
        : new TimeRange(rounding.floor(range.startMs()), rounding.floor(range.endMs()));
  }

  private Bits add(Bits bits, Positions positions) {
    if (bits.width() > 0) {
      axes.add(new Axis(bits, positions));
    }
    return bits;
  }

  private long[] millis(Function<Column, ColumnVector> columns) {
    return input.time().millis(columns.apply(input.timeColumn()));
  }

  private void addBuckets(TimeSteps steps, TimeRange range, ShapeBuilder shape) {
    bucketBits =
        add(
            shape.bits(steps.stepOf(range.startMs()), steps.stepOf(range.endMs())),
            (rows, columns) -> {
              long[] millis = millis(columns);
              steps.toSteps(millis, rows.count());
              return millis;
            });
  }

  private void addPartitions(Partitioning by, ShapeBuilder shape) {
    // With the normalizer NO_OP, any int is an id.
    boolean anyInt = by.functionConfig().containsKey("partitionIdNormalizer");
    Column column = input.outputSchema().column(by.column());
    partitionBits.add(
        add(
            anyInt
                ? shape.bits(Integer.MIN_VALUE, Integer.MAX_VALUE)
                : shape.bits(0, by.numPartitions() - 1L),
            (rows, columns) ->
                Arrays.stream(by.partitionsOf(columns.apply(column))).asLongStream().toArray()));
  }

  private void addShards(Shards found, MergeSpec spec, ShapeBuilder shape) {
    List<String> named = found.sharding().columns();
    List<Column> deciding =
        RowLayout.hashedColumns(spec, input, named).stream()
            .filter(column -> !named.isEmpty() || !column.name().equals(spec.timeColumn()))
            .toList();
    boolean hasTime = spec.timeColumn() != null;
    shardBits =
        add(
            shape.bits(0, found.highest()),
            (rows, columns) -> {
              long[] starts = new long[rows.count()];
              Arrays.setAll(starts, row -> bucketStartMs(rows, row));
              return found.shardsOf(
                  deciding.stream().map(columns).toList(),
                  () -> hasTime ? millis(columns) : new long[rows.count()],
                  starts);
            });
  }

  private long bucketStartMs(Rows rows, int row) {
    return buckets == null ? 0 : buckets.startMs(bucketBits.get(rows, row));
  }

  /** Sets the cell of rows whose columns are packed. */
  void pack(Rows rows, Function<Column, ColumnVector> columns) {
    for (Axis axis : axes) {
      axis.bits.put(axis.positions.of(rows, columns), rows.count(), rows, 0);
    }
  }

  List<Long> of(Rows rows, int row) {
    return axes.stream().map(axis -> axis.bits.get(rows, row)).toList();
  }

  /** A hash of each row's cell. */
  long[] hashes(Rows rows) {
    long[] hashes = new long[rows.count()];
    for (Axis axis : axes) {
      Arrays.setAll(hashes, row -> hashes[row] * 0x9E3779B97F4A7C15L + axis.bits.get(rows, row));
    }
    return hashes;
  }

  /** A row's id under each of the partitionings. */
  List<Integer> partitions(Rows rows, int row) {
    return partitionBits.stream().map(bits -> (int) bits.get(rows, row)).toList();
  }

  /** A number that is the same for all rows of a shard, and runs on from one shard to the next. */
  long shardNumber(Rows rows, int row) {
    return bucketBits.get(rows, row) + shardBits.get(rows, row);
  }

  /** What the footers of a row's cell say about it. */
  Arrangement arrangement(Rows rows, int row) {
    if (shards == null) {
      return new Arrangement(sortedBy, List.of(), null);
    }
    Sharding sharding = shards.sharding();
    HashShard shard =
        new HashShard((int) shardBits.get(rows, row), shards.of(bucketStartMs(rows, row)).count());
    return new Arrangement(
        sortedBy, sharding.columns(), sharding.kind() == Sharding.Kind.HASH ? shard : null);
  }
}
