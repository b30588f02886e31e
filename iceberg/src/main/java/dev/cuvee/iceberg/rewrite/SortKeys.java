package dev.cuvee.iceberg.rewrite;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.iceberg.leaves.BoundTransforms;
import dev.cuvee.iceberg.leaves.Leaf;
import dev.cuvee.iceberg.leaves.LeafSchema;
import java.io.ByteArrayOutputStream;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import org.apache.iceberg.NullOrder;
import org.apache.iceberg.SortDirection;
import org.apache.iceberg.transforms.Transform;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.util.UUIDUtil;
import org.jspecify.annotations.Nullable;

/**
 * The columns by which the engine orders a table's rows. It sorts stored values upwards with nulls
 * first. Any other order gets a column of its own, whose values sort in that way.
 */
final class SortKeys {
  /** Below the ids that Iceberg reserves, and above any that a table reaches. */
  private static final int FIRST_ID = Integer.MAX_VALUE - 100_000;

  private record Derived(
      Leaf source,
      Function<Object, @Nullable Object> transform,
      boolean isDescending,
      boolean isNullFlag) {}

  private final List<Integer> ids = new ArrayList<>();
  private final List<NestedField> fields = new ArrayList<>();
  private final List<Derived> derived = new ArrayList<>();
  private final LeafSchema rows;

  /** With {@code byPartition}, each partition's rows come together. */
  SortKeys(LeafSchema rows, TableShape table, boolean byPartition) {
    this.rows = rows;
    if (byPartition) {
      table.spec.fields().stream()
          .filter(field -> !field.transform().isVoid())
          .forEach(field -> add(field.sourceId(), field.transform(), false, false));
    }
    table
        .order
        .fields()
        .forEach(
            field ->
                add(
                    field.sourceId(),
                    field.transform(),
                    field.direction() == SortDirection.DESC,
                    field.nullOrder() == NullOrder.NULLS_LAST));
  }

  private void add(
      int sourceId, Transform<?, ?> transform, boolean isDescending, boolean nullsLast) {
    Leaf source = rows.leaf(sourceId);
    Function<Object, @Nullable Object> function = BoundTransforms.of(transform, source.type());
    if (nullsLast && source.layout().maxDefinition() > 0) {
      derive(Types.LongType.get(), new Derived(source, function, false, true));
    }
    if (transform.isIdentity()
        && !isDescending
        && source.isInVectorOrder()
        && !source.column().multiValue()) {
      ids.add(sourceId);
      return;
    }
    Type key =
        switch (transform.getResultType(source.type()).typeId()) {
          case STRING, BINARY, FIXED, UUID, DECIMAL -> Types.BinaryType.get();
          default -> Types.LongType.get();
        };
    derive(key, new Derived(source, function, isDescending, false));
  }

  private void derive(Type type, Derived key) {
    int id = FIRST_ID + fields.size();
    ids.add(id);
    fields.add(NestedField.optional(id, "_cuvee_key_" + fields.size(), type));
    derived.add(key);
  }

  boolean isEmpty() {
    return ids.isEmpty();
  }

  /** The rows' columns, and then the derived ones. */
  LeafSchema schema() {
    return rows.plus(fields);
  }

  List<Integer> fieldIds() {
    return ids;
  }

  /** Gives the vectors of the derived columns the rows that the others have gained. */
  void fill(List<ColumnVector> vectors) {
    for (int at = 0; at < derived.size(); at++) {
      Derived key = derived.get(at);
      ColumnVector target = vectors.get(rows.leaves().size() + at);
      for (int row = target.rowCount(); row < vectors.get(0).rowCount(); row++) {
        Object source = key.source.valueOfRow(vectors, row);
        Object value = source == null ? null : key.transform.apply(source);
        if (key.isNullFlag) {
          target.addLong(value == null ? 1 : 0);
        } else if (value == null) {
          target.addNull();
        } else if (target.column().type().isByteString()) {
          target.addBytes(key.isDescending ? reversed(bytesOf(value)) : bytesOf(value));
        } else {
          target.addLong(key.isDescending ? ~wordOf(value) : wordOf(value));
        }
      }
    }
  }

  /** NaN comes last. */
  private static long wordOf(Object value) {
    if (value instanceof Float || value instanceof Double) {
      return Leaf.inOrder(Double.doubleToLongBits(((Number) value).doubleValue()));
    }
    return value instanceof Boolean flag
        ? Boolean.compare(flag, false)
        : ((Number) value).longValue();
  }

  private static byte[] bytesOf(Object value) {
    if (value instanceof BigDecimal decimal) {
      // The sum is positive, and has the same length for every decimal.
      return decimal.unscaledValue().add(BigInteger.ONE.shiftLeft(130)).toByteArray();
    } else if (value instanceof UUID uuid) {
      return UUIDUtil.convert(uuid);
    }
    return value instanceof ByteBuffer bytes
        ? ByteBuffers.toByteArray(bytes)
        : value.toString().getBytes(UTF_8);
  }

  /**
   * Inverts the bytes. An end mark puts a prefix after the longer values, and a zero is escaped so
   * as not to look like it.
   */
  private static byte[] reversed(byte[] bytes) {
    ByteArrayOutputStream out = new ByteArrayOutputStream(bytes.length + 2);
    for (byte each : bytes) {
      out.write(~each);
      if (each == 0) {
        out.write(0);
      }
    }
    out.write(0xFF);
    out.write(0xFF);
    return out.toByteArray();
  }
}
