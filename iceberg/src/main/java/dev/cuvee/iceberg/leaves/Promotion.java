package dev.cuvee.iceberg.leaves;

import static org.apache.parquet.format.Type.FIXED_LEN_BYTE_ARRAY;
import static org.apache.parquet.format.Type.FLOAT;
import static org.apache.parquet.format.Type.INT32;

import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.page.ParquetField;
import java.util.Objects;
import org.apache.iceberg.types.Types;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.SchemaElement;
import org.jspecify.annotations.Nullable;

/** How a file's values become those of a leaf, whose type may have been promoted since. */
interface Promotion {
  /** The vector's words are the same, as for an int that is now a long. */
  Promotion NONE =
      (from, at, to) ->
          to.addLong(
              from.column().type().isByteString()
                  ? to.strings().add(from.strings(), (int) from.values()[at])
                  : from.values()[at]);

  void add(ColumnVector from, int at, ColumnVector to);

  /** Throws {@link UnsupportedException} unless the spec reads the stored type as the leaf's. */
  static Promotion of(ParquetField stored, Leaf leaf) {
    SchemaElement element = stored.element();
    var physical = element.getType();
    boolean isSame =
        physical == leaf.layout().type()
            && (physical != FIXED_LEN_BYTE_ARRAY
                || element.getType_length() == leaf.layout().fixedLength());
    boolean isDecimal = stored.is(ConvertedType.DECIMAL) || stored.logicalType().isSetDECIMAL();
    boolean isPlain = !isDecimal && !stored.isUnsigned() && microsPerTick(stored) == 0;
    Promotion promotion =
        switch (leaf.type().typeId()) {
          case LONG -> isPlain && (isSame || physical == INT32) ? NONE : null;
          case DOUBLE -> isSame || physical == FLOAT ? NONE : null;
          case DATE -> isSame && !isDecimal ? NONE : null;
          case TIME ->
              isSame
                      && (stored.is(ConvertedType.TIME_MICROS)
                          || (stored.logicalType().isSetTIME()
                              && stored.logicalType().getTIME().getUnit().isSetMICROS()))
                  ? NONE
                  : null;
          case TIMESTAMP -> times(microsPerTick(stored));
          case TIMESTAMP_NANO ->
              stored.logicalType().isSetTIMESTAMP()
                      && stored.logicalType().getTIMESTAMP().getUnit().isSetNANOS()
                  ? NONE
                  : times(1_000 * microsPerTick(stored));
          case DECIMAL ->
              isDecimal && scaleOf(stored) == ((Types.DecimalType) leaf.type()).scale()
                  ? ofDecimal(isSame, leaf)
                  : null;
          default -> isSame && isPlain ? NONE : null;
        };
    if (promotion == null) {
      throw new UnsupportedException(
          "It stores '%s' as %s %s, which is not read as %s"
              .formatted(
                  leaf.field().name(),
                  physical,
                  Objects.toString(element.getConverted_type(), "without an annotation"),
                  leaf.type()));
    }
    return promotion;
  }

  /** Zero for a field that is no date or timestamp, or has a finer unit. */
  private static long microsPerTick(ParquetField stored) {
    LogicalType logical = stored.logicalType();
    if (stored.is(ConvertedType.DATE) || logical.isSetDATE()) {
      return 86_400_000_000L;
    } else if (stored.is(ConvertedType.TIMESTAMP_MILLIS)
        || (logical.isSetTIMESTAMP() && logical.getTIMESTAMP().getUnit().isSetMILLIS())) {
      return 1_000;
    }
    return stored.is(ConvertedType.TIMESTAMP_MICROS)
            || (logical.isSetTIMESTAMP() && logical.getTIMESTAMP().getUnit().isSetMICROS())
        ? 1
        : 0;
  }

  private static @Nullable Promotion times(long factor) {
    if (factor <= 1) {
      return factor == 1 ? NONE : null;
    }
    return (from, at, to) -> to.addLong(Math.multiplyExact(from.values()[at], factor));
  }

  private static int scaleOf(ParquetField stored) {
    return stored.logicalType().isSetDECIMAL()
        ? stored.logicalType().getDECIMAL().getScale()
        : stored.element().getScale();
  }

  private static Promotion ofDecimal(boolean isSame, Leaf leaf) {
    return isSame ? NONE : (from, at, to) -> leaf.add(leaf.valueAt(from, at), to);
  }
}
