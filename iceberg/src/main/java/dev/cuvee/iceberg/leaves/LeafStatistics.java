package dev.cuvee.iceberg.leaves;

import dev.cuvee.format.column.ByteStrings;
import dev.cuvee.format.column.Column;
import dev.cuvee.format.column.ColumnVector;
import java.util.Arrays;
import java.util.Comparator;
import java.util.function.IntBinaryOperator;
import java.util.stream.LongStream;
import org.apache.iceberg.types.Comparators;
import org.jspecify.annotations.Nullable;

/**
 * Counts a leaf's values, nulls and NaNs, and finds its bounds, by the spec's rules for data files.
 */
final class LeafStatistics {
  final Leaf leaf;
  long values;
  long nulls;
  long nans;
  @Nullable Object min;
  @Nullable Object max;
  private final Comparator<Object> order;

  LeafStatistics(Leaf leaf) {
    this.leaf = leaf;
    order = Comparators.forType(leaf.type());
  }

  /** Iceberg's writers keep no figures for what is in a list or a map. */
  static boolean covers(Leaf leaf) {
    return leaf.layout().maxRepetition() == 0;
  }

  void add(ColumnVector vector) {
    boolean isFlat = !vector.column().multiValue();
    int present = vector.valueCount() - (isFlat ? vector.nullCount() : 0);
    values += vector.rowCount();
    nulls += (long) vector.rowCount() - present;
    if (present > 0 && vector.column().type().isByteString()) {
      addStrings(vector);
    } else if (present > 0) {
      addNumbers(vector, isFlat && vector.nullCount() > 0);
    }
  }

  private void addNumbers(ColumnVector vector, boolean hasGaps) {
    boolean isFloating = vector.column().type().isFloating();
    long[] words = vector.values();
    long least = Long.MAX_VALUE;
    long greatest = Long.MIN_VALUE;
    for (int at = 0, count = vector.valueCount(); at < count; at++) {
      if (hasGaps && vector.isNull(at)) {
        continue;
      }
      if (isFloating && Double.isNaN(Double.longBitsToDouble(words[at]))) {
        nans++;
        continue;
      }
      long word = isFloating ? Leaf.inOrder(words[at]) : words[at];
      least = Math.min(least, word);
      greatest = Math.max(greatest, word);
    }
    if (least <= greatest) {
      ColumnVector bounds = new ColumnVector(ofOneValue(vector));
      LongStream.of(least, greatest)
          .forEach(word -> bounds.addLong(isFloating ? Leaf.inOrder(word) : word));
      widen(leaf.valueAt(bounds, 0), leaf.valueAt(bounds, 1));
    }
  }

  /** Rows share their strings, so it goes through those. */
  private void addStrings(ColumnVector vector) {
    ByteStrings strings = vector.strings();
    ColumnVector each = new ColumnVector(ofOneValue(vector));
    each.shareStrings(strings);
    each.extend(strings.size());
    Arrays.setAll(each.values(), index -> index);
    IntBinaryOperator comparison =
        leaf.isInVectorOrder()
            ? (a, b) -> compare(strings, a, b)
            : (a, b) -> order.compare(leaf.valueAt(each, a), leaf.valueAt(each, b));
    int least = 0;
    int greatest = 0;
    for (int at = 1; at < strings.size(); at++) {
      if (comparison.applyAsInt(at, least) < 0) {
        least = at;
      } else if (comparison.applyAsInt(at, greatest) > 0) {
        greatest = at;
      }
    }
    widen(leaf.valueAt(each, least), leaf.valueAt(each, greatest));
  }

  private static int compare(ByteStrings strings, int a, int b) {
    int byPrefix = Long.compareUnsigned(strings.prefix(a, 0), strings.prefix(b, 0));
    return byPrefix != 0 ? byPrefix : strings.compare(a, strings, b);
  }

  private static Column ofOneValue(ColumnVector vector) {
    return Column.of("", vector.column().type());
  }

  void add(LeafStatistics other) {
    values += other.values;
    nulls += other.nulls;
    nans += other.nans;
    if (other.min != null && other.max != null) {
      widen(other.min, other.max);
    }
  }

  private void widen(Object least, Object greatest) {
    min = min == null || order.compare(least, min) < 0 ? least : min;
    max = max == null || order.compare(greatest, max) > 0 ? greatest : max;
  }
}
