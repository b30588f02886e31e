package dev.cuvee.iceberg.leaves;

import dev.cuvee.format.column.Column;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.page.LeafLayout;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.util.UUIDUtil;
import org.jspecify.annotations.Nullable;

/**
 * One primitive field. It turns a vector's values into the objects that Iceberg's transforms and
 * bounds take, and back.
 *
 * @param index its place among the schema's leaves and their vectors
 */
public record Leaf(int index, NestedField field, LeafLayout layout, Column column) {
  public Type.PrimitiveType type() {
    return field.type().asPrimitiveType();
  }

  /** For a leaf that is in no list or map. */
  public @Nullable Object valueOfRow(List<ColumnVector> vectors, int row) {
    ColumnVector vector = vectors.get(index);
    return vector.isNull(row) || vector.firstValue(row) == vector.firstValue(row + 1)
        ? null
        : valueAt(vector, vector.firstValue(row));
  }

  Object valueAt(ColumnVector vector, int at) {
    long word = vector.values()[at];
    return switch (type().typeId()) {
      case BOOLEAN -> word != 0;
      case INTEGER, DATE -> (int) word;
      case FLOAT -> (float) vector.getDouble(at);
      case DOUBLE -> vector.getDouble(at);
      case STRING -> vector.getString(at);
      case BINARY, FIXED -> ByteBuffer.wrap(vector.getBytes(at));
      case UUID -> UUIDUtil.convert(vector.getBytes(at));
      case DECIMAL ->
          new BigDecimal(
              vector.column().type().isByteString()
                  ? new BigInteger(vector.getBytes(at))
                  : BigInteger.valueOf(word),
              ((Types.DecimalType) type()).scale());
      default -> word;
    };
  }

  /** Adds one value. A nested leaf's row is the caller's to end. */
  void add(Object value, ColumnVector vector) {
    switch (type().typeId()) {
      case BOOLEAN -> vector.addLong((Boolean) value ? 1 : 0);
      // Not addDouble, which would lose the sign of a zero.
      case FLOAT, DOUBLE ->
          vector.addLong(Double.doubleToRawLongBits(((Number) value).doubleValue()));
      case STRING, BINARY, FIXED, UUID ->
          vector.addBytes(ByteBuffers.toByteArray(Conversions.toByteBuffer(type(), value)));
      case DECIMAL -> addUnscaled(((BigDecimal) value).unscaledValue(), vector);
      default -> vector.addLong(((Number) value).longValue());
    }
  }

  private void addUnscaled(BigInteger unscaled, ColumnVector vector) {
    if (column.type().isByteString()) {
      byte[] digits = unscaled.toByteArray();
      byte[] padded = new byte[layout.fixedLength()];
      Arrays.fill(padded, (byte) (digits[0] >> 7));
      System.arraycopy(digits, 0, padded, padded.length - digits.length, digits.length);
      vector.addBytes(padded);
    } else {
      vector.addLong(unscaled.longValueExact());
    }
  }

  /** Whether the engine orders its values as Iceberg does. */
  public boolean isInVectorOrder() {
    return switch (type().typeId()) {
      case FLOAT, DOUBLE, UUID -> false;
      case DECIMAL -> !column.type().isByteString();
      default -> true;
    };
  }

  /** Turns a double's bits into a long that orders as the double does, or back. */
  public static long inOrder(long bits) {
    return bits ^ ((bits >> 63) >>> 1);
  }
}
