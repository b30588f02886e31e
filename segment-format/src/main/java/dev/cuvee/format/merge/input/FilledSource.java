package dev.cuvee.format.merge.input;

import dev.cuvee.format.column.Column;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.merge.MetricRule;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.segment.MetricTotals;
import dev.cuvee.format.segment.StoredChunk;
import dev.cuvee.format.segment.StoredRowGroup;
import dev.cuvee.format.sketch.ValueSketches;
import java.io.IOException;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/**
 * A metric that takes its value from another column where it has none of its own. So rows that an
 * earlier rollup made keep their totals, and rows as they were ingested join in.
 *
 * @param source null for the number 1
 */
record FilledSource(ColumnSource own, @Nullable ColumnSource source, MetricRule rule)
    implements ColumnSource {

  @Override
  public Column column() {
    return own.column();
  }

  @Override
  public @Nullable StoredChunk stored(StoredRowGroup group) {
    return own.extent(group).hasNulls() ? null : own.stored(group);
  }

  @Override
  public void read(StoredRowGroup group, ColumnVector vector) throws IOException {
    if (own.extent(group).hasNulls()) {
      fill(group, true, vector);
    } else {
      own.read(group, vector);
    }
  }

  /** The totals of the values that are filled in, which each take one from the null count. */
  MetricTotals filledTotals(StoredRowGroup group) throws IOException {
    ColumnVector filled = new ColumnVector(column());
    fill(group, false, filled);
    return MetricTotals.of(filled).plus(MetricTotals.ofNulls(-filled.rowCount()));
  }

  private void fill(StoredRowGroup group, boolean withOwnValues, ColumnVector vector)
      throws IOException {
    ColumnVector ownValues = own.readAll(group);
    ColumnVector others = source == null ? ones(group.rows()) : source.readAll(group);
    for (int row = 0; row < group.rows(); row++) {
      if (!ownValues.isNull(row)) {
        vector.addRows(ownValues, row, withOwnValues ? row + 1 : row);
      } else if (others.isNull(row)) {
        vector.addNull();
      } else {
        convert(others, row, vector);
      }
    }
  }

  private static ColumnVector ones(int rows) {
    ColumnVector ones = new ColumnVector(Column.of("one", DataType.LONG));
    ones.addLong(1);
    ones.repeatLastRow(rows - 1);
    return ones;
  }

  private void convert(ColumnVector from, int row, ColumnVector to) {
    DataType type = from.column().type();
    if (to.column().type() == DataType.BYTES) {
      to.addBytes(type == DataType.BYTES ? from.getBytes(row) : sketchOf(from, row));
    } else if (to.column().type() == DataType.BIG_DECIMAL) {
      to.addDecimal(new BigDecimal(from.getText(row)));
    } else if (type == DataType.BIG_DECIMAL || type.isFloating()) {
      double number = type.isFloating() ? from.getDouble(row) : from.getDecimal(row).doubleValue();
      if (to.column().type().isFloating()) {
        to.addDouble(number);
      } else {
        to.addLong((long) number);
      }
    } else if (to.column().type().isFloating()) {
      to.addDouble((double) from.values()[row]);
    } else {
      to.addLong(from.values()[row]);
    }
  }

  private byte[] sketchOf(ColumnVector from, int row) {
    Object value =
        switch (from.column().type()) {
          case INT, BOOLEAN -> (Object) (int) from.values()[row];
          case LONG, TIMESTAMP -> (Object) from.values()[row];
          case FLOAT -> (Object) (float) from.getDouble(row);
          case DOUBLE -> (Object) from.getDouble(row);
          default -> from.getText(row);
        };
    return switch (rule.aggregation()) {
      case THETA_SKETCH -> ValueSketches.theta(value, rule.size());
      case HLL -> ValueSketches.hll(value, null);
      default -> ValueSketches.kll(Double.parseDouble(value.toString()), rule.size());
    };
  }

  @Override
  public Extent extent(StoredRowGroup group) {
    Extent extent = own.extent(group);
    if (!extent.hasNulls()) {
      return extent;
    }
    // A sketch of one value takes about this much.
    long more = column().type().isByteString() ? 200L * group.rows() : 0;
    return Extent.unbounded(
        source != null && source.extent(group).hasNulls(), extent.bytes() + more);
  }
}
