package dev.cuvee.format.segment;

import dev.cuvee.format.column.Column;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.sketch.DistinctSketch;
import dev.cuvee.format.sketch.PercentileSketch;
import java.io.IOException;
import java.util.Arrays;
import java.util.function.ToLongFunction;

/**
 * What a null in a helper column stands for. A helper is left null where the rest of the row
 * implies its value, so a row that was not folded costs nearly nothing.
 */
public final class HelperValues {
  /** Reads the columns of some rows. */
  public interface RowReader {
    /** A column that the rows lack is all null. The caller may change the vector. */
    ColumnVector read(String column) throws IOException;
  }

  private HelperValues() {}

  /** A ledger's line for a column. A sketch counts as the number of values that it holds. */
  public static MetricTotals totals(String column, RowReader rows) throws IOException {
    ColumnVector stored = rows.read(column);
    if (!HelperColumn.isTotalled(column)) {
      return MetricTotals.of(stored);
    }
    return MetricTotals.of(
        switch (HelperColumn.of(column).orElseThrow()) {
          case DISTINCT -> sizes(stored, DistinctSketch::estimateOf);
          case PERCENTILES -> filledIn(column, sizes(stored, PercentileSketch::countOf), rows);
          default -> filledIn(column, stored, rows);
        });
  }

  /** The stored values of a helper of numbers, with the implied ones in place of the nulls. */
  public static ColumnVector filledIn(String helper, ColumnVector stored, RowReader rows)
      throws IOException {
    if (stored.nullCount() == 0) {
      return stored;
    }
    ColumnVector implied = implied(helper, stored.rowCount(), rows);
    if (stored.nullCount() == stored.rowCount()) {
      return implied;
    }
    if (!stored.column().type().isByteString()) {
      return overlay(stored, implied);
    }
    ColumnVector all = new ColumnVector(stored.column());
    for (int row = 0; row < stored.rowCount(); row++) {
      all.addRows(stored.isNull(row) ? implied : stored, row, row + 1);
    }
    return all;
  }

  /** Puts the stored numbers over the implied ones. No branch, since nulls come at random. */
  private static ColumnVector overlay(ColumnVector stored, ColumnVector implied) {
    long[] storedValues = stored.values();
    byte[] storedNulls = stored.nullFlags();
    long[] values = implied.values();
    for (int row = 0, rows = stored.rowCount(); row < rows; row++) {
      values[row] = storedValues[row] | (values[row] & -storedNulls[row]);
    }
    if (implied.nullCount() > 0) {
      byte[] nulls = implied.nullFlags();
      int filled = 0;
      for (int row = 0, rows = stored.rowCount(); row < rows; row++) {
        filled += nulls[row] & ~storedNulls[row];
        nulls[row] &= storedNulls[row];
      }
      implied.addToNullCount(-filled);
    }
    return implied;
  }

  /** The values of a helper of numbers in rows that store none. */
  public static ColumnVector implied(String helper, int rowCount, RowReader rows)
      throws IOException {
    String owner = HelperColumn.ownerOf(helper);
    String tableRows = HelperColumn.TABLE_ROWS.name();
    return switch (HelperColumn.of(helper).orElseThrow()) {
      case ROWS -> ones(rowCount);
      case COUNT ->
          zeroWhereNull(filledIn(tableRows, rows.read(tableRows), rows), rows.read(owner));
      case PERCENTILES -> zeroWhereNull(ones(rowCount), rows.read(owner));
      case SUM, MIN, MAX -> rows.read(owner);
      case TIME, DISTINCT -> throw new IllegalArgumentException(helper + " implies no number");
    };
  }

  /** Makes null those of the vector's last rows that hold the implied value. */
  public static void leaveOut(ColumnVector implied, ColumnVector vector) {
    int first = vector.rowCount() - implied.rowCount();
    boolean isDecimal = vector.column().type() == DataType.BIG_DECIMAL;
    long[] impliedValues = implied.values();
    long[] values = vector.values();
    byte[] nulls = vector.nullFlags();
    int leftOut = 0;
    for (int row = first, end = vector.rowCount(); row < end; row++) {
      long difference =
          isDecimal
              ? vector.compareRows(row, implied, row - first)
              : values[row] ^ impliedValues[row - first];
      // All ones where they differ, and else 0. A branch would be taken at random.
      long kept = (difference | -difference) >> 63;
      int isNewNull = (int) (kept + 1) & ~nulls[row];
      values[row] &= kept;
      nulls[row] = (byte) (nulls[row] | isNewNull);
      leftOut += isNewNull;
    }
    vector.addToNullCount(leftOut);
  }

  private static ColumnVector ones(int rowCount) {
    ColumnVector ones = new ColumnVector(HelperColumn.TABLE_ROWS);
    ones.extend(rowCount);
    Arrays.fill(ones.values(), 0, rowCount, 1);
    return ones;
  }

  private static ColumnVector zeroWhereNull(ColumnVector counts, ColumnVector owner) {
    for (int row = 0, rows = owner.nullCount() > 0 ? owner.rowCount() : 0; row < rows; row++) {
      counts.values()[row] &= owner.isNull(row) ? 0 : -1;
    }
    return counts;
  }

  private static ColumnVector sizes(ColumnVector sketches, ToLongFunction<byte[]> size) {
    ColumnVector sizes = new ColumnVector(Column.of(sketches.column().name(), DataType.LONG));
    for (int row = 0; row < sketches.rowCount(); row++) {
      if (sketches.isNull(row)) {
        sizes.addNull();
      } else {
        sizes.addLong(size.applyAsLong(sketches.getBytes(row)));
      }
    }
    return sizes;
  }
}
