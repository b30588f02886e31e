package dev.cuvee.engine.input;

import com.google.common.math.DoubleMath;
import dev.cuvee.format.InvalidInputException;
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
import java.math.RoundingMode;
import org.jspecify.annotations.Nullable;

/**
 * A metric that takes its value from another column where it has none of its own. So rows that an
 * earlier rollup made keep their totals, and rows as they were ingested join in.
 */
record FilledSource(ColumnSource own, ColumnSource source, MetricRule rule)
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
    ColumnVector others = source.readAll(group);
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

  private void convert(ColumnVector from, int row, ColumnVector to) {
    DataType type = from.column().type();
    try {
      switch (to.column().type()) {
        case BYTES ->
            to.addBytes(type == DataType.BYTES ? from.getBytes(row) : sketchOf(from, row));
        case BIG_DECIMAL -> to.addDecimal(new BigDecimal(from.getText(row)));
        case FLOAT, DOUBLE -> to.addDouble(from.asDouble(row));
        default -> to.addLong(asLong(from, row));
      }
    } catch (ArithmeticException | NumberFormatException e) {
      throw new InvalidInputException(
          "The %s metric '%s' cannot hold the value %s of '%s'; use a metric of a type that can"
              .formatted(
                  to.column().type(), to.column().name(), from.getText(row), from.column().name()),
          e);
    }
  }

  /** A decimal must fit exactly. A double loses its fraction, as in Druid, but must be in range. */
  private static long asLong(ColumnVector from, int row) {
    return switch (from.column().type()) {
      case FLOAT, DOUBLE -> DoubleMath.roundToLong(from.getDouble(row), RoundingMode.DOWN);
      case BIG_DECIMAL -> from.getDecimal(row).longValueExact();
      default -> from.asLong(row);
    };
  }

  private byte[] sketchOf(ColumnVector from, int row) {
    return switch (rule.aggregation()) {
      case THETA_SKETCH -> ValueSketches.theta(toHash(from, row), rule.size());
      case HLL -> ValueSketches.hll(toHash(from, row), null);
      default -> ValueSketches.kll(Double.parseDouble(from.getText(row)), rule.size());
    };
  }

  /** The value as it was hashed before its column was widened, if that type could hold it. */
  private Object toHash(ColumnVector from, int row) {
    DataType type = from.column().type();
    DataType hashedAs = (rule.hashedAs() == null ? rule.forSource(type) : rule).hashedAs();
    if (type.isByteString()) {
      return from.getText(row);
    }
    if (type.isFloating()) {
      double value = from.getDouble(row);
      if (hashedAs == DataType.FLOAT && (float) value == value) {
        return (float) value;
      }
      boolean wasWhole = hashedAs == DataType.LONG || hashedAs == DataType.STRING;
      if (!wasWhole || (double) (long) value != value) {
        return value;
      }
    }
    long whole = asLong(from, row);
    return hashedAs == DataType.STRING ? Long.toString(whole) : (Object) whole;
  }

  @Override
  public Extent extent(StoredRowGroup group) {
    Extent extent = own.extent(group);
    if (!extent.hasNulls()) {
      return extent;
    }
    // A sketch of one value takes about this much.
    long more = column().type().isByteString() ? 200L * group.rows() : 0;
    return Extent.unbounded(source.extent(group).hasNulls(), extent.bytes() + more);
  }
}
