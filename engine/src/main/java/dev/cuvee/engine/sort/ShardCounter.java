package dev.cuvee.engine.sort;

import com.google.common.math.LongMath;
import dev.cuvee.engine.input.MergeInput;
import dev.cuvee.engine.output.OutputSink;
import dev.cuvee.engine.output.Slice;
import dev.cuvee.engine.work.Jobs;
import dev.cuvee.engine.work.MergeContext;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.column.Column;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.merge.MergeType;
import dev.cuvee.format.merge.Metric;
import dev.cuvee.format.merge.MetricRule;
import dev.cuvee.format.merge.Metrics;
import dev.cuvee.format.merge.OutputLayout;
import dev.cuvee.format.merge.RowChanges;
import dev.cuvee.format.merge.Sharding;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.schema.FieldSpec;
import dev.cuvee.format.schema.Schema;
import dev.cuvee.format.time.TimeGrain;
import java.io.IOException;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Counts the rows that a merge will make, to find each bucket's shards. It is itself a rollup, of
 * the key columns alone and in the order of the sharding columns, whose rows are looked at rather
 * than written. The count is exact, so all parts of a merge find the same shards.
 */
final class ShardCounter implements OutputSink {
  /** Possible cuts are noted this many times in each shard's worth of rows. */
  private static final int CANDIDATES_PER_SHARD = 64;

  private final Sharding sharding;
  private final MergeInput input;
  private final @Nullable TimeGrain buckets;

  /** The metric that counts the rows behind each of the census's; null if each stands for one. */
  private final @Nullable Column weight;

  private final List<ColumnVector> candidates;
  private final List<ColumnVector> previous;
  private final List<Long> rowsBefore = new ArrayList<>();
  private final Map<Long, Shards.OfBucket> found = new HashMap<>();
  private long bucketStartMs;
  private long rows;

  private ShardCounter(
      Sharding sharding, MergeSpec counting, MergeInput input, @Nullable Column weight) {
    this.sharding = sharding;
    this.input = input;
    this.buckets = counting.layout().bucket();
    this.weight = weight;
    List<Column> columns =
        counting.layout().sortedBy().stream().map(input.outputSchema()::column).toList();
    this.candidates = columns.stream().map(ColumnVector::new).toList();
    this.previous = columns.stream().map(ColumnVector::new).toList();
  }

  /** Returns the shards by the start of their bucket, which is 0 if there are no buckets. */
  static Map<Long, Shards.OfBucket> take(
      MergeSpec spec, Sharding sharding, MergeInput real, MergeContext context, Jobs jobs)
      throws IOException {
    String weight = "rows";
    while (real.hasField(weight)) {
      weight += "_";
    }
    boolean weighed = spec.type() == MergeType.CONCAT;
    MergeSpec counting = countingSpec(spec, sharding, weighed ? weight : null);
    MergeInput input = new MergeInput(counting, real.segments());
    ShardCounter census =
        new ShardCounter(
            sharding, counting, input, weighed ? Column.of(weight, DataType.LONG) : null);
    new SortPipeline(counting, input, context, jobs).run(census, 0, 1);
    census.startCell(Map.of());
    return census.found;
  }

  private static MergeSpec countingSpec(
      MergeSpec spec, Sharding sharding, @Nullable String weight) {
    List<String> order = sharding.kind() == Sharding.Kind.RANGE ? sharding.columns() : List.of();
    List<FieldSpec> fields = new ArrayList<>(spec.schema().fields());
    MergeSpec keys = RowCounter.erasingAllButKeys(spec, order);
    Metrics metrics = keys.metrics();
    RowChanges changes = keys.changes();
    if (weight != null) {
      fields.add(FieldSpec.metric(weight, DataType.LONG));
      metrics = metrics.with(List.of(new Metric(weight, MetricRule.SUM, Metric.ONE)));
      changes = changes.withRounding(coarsestRounding(spec));
    }
    return new MergeSpec(
        new Schema(spec.schema().name(), fields),
        spec.timeColumn(),
        weight == null ? spec.type() : MergeType.ROLLUP,
        metrics,
        changes,
        OutputLayout.ONE_SEGMENT.withBucket(spec.layout().bucket()).withSortedBy(order));
  }

  /** Where only the bucket of a time matters, rounding to it leaves the fewest rows to count. */
  private static @Nullable TimeGrain coarsestRounding(MergeSpec spec) {
    TimeGrain bucket = Objects.requireNonNullElse(spec.layout().bucket(), TimeGrain.parse("P100Y"));
    try {
      return spec.with(spec.changes().withRounding(bucket)).changes().rounding();
    } catch (InvalidInputException columnCannotHoldTheBorders) {
      return spec.changes().rounding();
    }
  }

  @Override
  public void add(Slice slice) throws IOException {
    if (rows == 0 && buckets != null) {
      ColumnVector time = read(slice.subSlice(0, 1), input.timeColumn());
      bucketStartMs = buckets.floor(input.time().millis(time)[0]);
    }
    ColumnVector weights = weight == null ? null : read(slice, weight);
    List<ColumnVector> keys = new ArrayList<>();
    for (ColumnVector candidate : candidates) {
      keys.add(read(slice, candidate.column()));
    }
    long spacing = Math.max(1, sharding.targetRows() / CANDIDATES_PER_SHARD);
    long due = spacing + (rowsBefore.isEmpty() ? 0 : rowsBefore.get(rowsBefore.size() - 1));
    for (int row = 0; row < slice.rows(); row++) {
      if (rows >= due
          && Shards.compare(keys, row, row == 0 ? previous : keys, Math.max(0, row - 1)) != 0) {
        addCandidate(row == 0 ? previous : keys, Math.max(0, row - 1), keys, row);
        rowsBefore.add(rows);
        due = rows + spacing;
      }
      rows += weights == null ? 1 : weights.values()[row];
    }
    previous.forEach(ColumnVector::clear);
    copy(keys, slice.rows() - 1, previous);
  }

  /**
   * Notes the shortest key that parts a row from the one before, since keys may be very long. The
   * rows (de, Berlin) and (fr, Paris) give (f, null).
   */
  private void addCandidate(
      List<ColumnVector> earlier, int earlierRow, List<ColumnVector> keys, int row) {
    boolean parted = false;
    for (int column = 0; column < keys.size(); column++) {
      ColumnVector before = earlier.get(column);
      ColumnVector key = keys.get(column);
      ColumnVector candidate = candidates.get(column);
      if (parted) {
        candidate.addNull();
        continue;
      }
      parted = key.compareRows(row, before, earlierRow) != 0;
      DataType type = key.column().type();
      if (parted && type.isByteString() && type != DataType.BIG_DECIMAL) {
        byte[] bytes = key.getBytes(row);
        int length =
            before.isNull(earlierRow) ? 0 : Arrays.mismatch(before.getBytes(earlierRow), bytes) + 1;
        candidate.addBytes(bytes, 0, length);
      } else {
        candidate.addRows(key, row, row + 1);
      }
    }
  }

  private static ColumnVector read(Slice slice, Column column) throws IOException {
    ColumnVector vector = new ColumnVector(column);
    slice.read(vector);
    return vector;
  }

  private static void copy(List<ColumnVector> from, int row, List<ColumnVector> to) {
    for (int column = 0; column < from.size(); column++) {
      to.get(column).addRows(from.get(column), row, row + 1);
    }
  }

  /** Ends the bucket before. */
  @Override
  public void startCell(Map<String, String> properties) {
    if (rows > 0) {
      long wanted = LongMath.divide(rows, sharding.targetRows(), RoundingMode.CEILING);
      int shards = (int) Math.min(wanted, Sharding.MAX_SHARDS);
      found.put(bucketStartMs, new Shards.OfBucket(shards, chooseCuts(shards)));
    }
    candidates.forEach(ColumnVector::clear);
    rowsBefore.clear();
    rows = 0;
  }

  /** Takes the candidate nearest to an even share of the rows that the last cut left. */
  private List<ColumnVector> chooseCuts(int shards) {
    List<ColumnVector> cuts =
        candidates.stream().map(candidate -> new ColumnVector(candidate.column())).toList();
    long even = LongMath.divide(rows, shards, RoundingMode.CEILING);
    long lastCut = 0;
    for (int next = 0; next < rowsBefore.size() && rows - lastCut > even + even / 4; next++) {
      long rest = rows - lastCut;
      long aim = lastCut + rest / Math.max(2, Math.round((double) rest / (double) even));
      long after = next + 1 < rowsBefore.size() ? rowsBefore.get(next + 1) : rows;
      if (after - aim >= aim - rowsBefore.get(next)) {
        copy(candidates, next, cuts);
        lastCut = rowsBefore.get(next);
      }
    }
    return cuts;
  }
}
