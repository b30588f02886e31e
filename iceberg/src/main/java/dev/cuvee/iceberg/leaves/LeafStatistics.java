package dev.cuvee.iceberg.leaves;

import dev.cuvee.format.column.ByteStrings;
import dev.cuvee.format.column.ColumnVector;
import java.util.Comparator;
import java.util.function.IntBinaryOperator;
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
    IntBinaryOperator comparison = comparisonIn(vector);
    boolean isFlat = !vector.column().multiValue();
    boolean isFloating = vector.column().type().isFloating();
    int least = -1;
    int greatest = -1;
    for (int at = 0, count = vector.valueCount(); at < count; at++) {
      if (isFlat && vector.isNull(at)) {
        continue;
      } else if (isFloating && Double.isNaN(vector.getDouble(at))) {
        nans++;
      } else if (least < 0) {
        least = at;
        greatest = at;
      } else if (comparison.applyAsInt(at, least) < 0) {
        least = at;
      } else if (comparison.applyAsInt(at, greatest) > 0) {
        greatest = at;
      }
    }
    values += vector.rowCount();
    nulls += isFlat ? vector.nullCount() : vector.rowCount() - vector.valueCount();
    if (least >= 0) {
      widen(leaf.valueAt(vector, least), leaf.valueAt(vector, greatest));
    }
  }

  private IntBinaryOperator comparisonIn(ColumnVector vector) {
    long[] words = vector.values();
    ByteStrings strings = vector.strings();
    if (vector.column().type().isFloating()) {
      return (a, b) -> Double.compare(vector.getDouble(a), vector.getDouble(b));
    } else if (!leaf.isInVectorOrder()) {
      return (a, b) -> order.compare(leaf.valueAt(vector, a), leaf.valueAt(vector, b));
    } else if (vector.column().type().isByteString()) {
      return (a, b) -> {
        int byPrefix =
            Long.compareUnsigned(
                strings.prefix((int) words[a], 0), strings.prefix((int) words[b], 0));
        return byPrefix != 0 || words[a] == words[b]
            ? byPrefix
            : strings.compare((int) words[a], strings, (int) words[b]);
      };
    }
    return (a, b) -> Long.compare(words[a], words[b]);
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
