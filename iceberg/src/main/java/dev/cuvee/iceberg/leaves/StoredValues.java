package dev.cuvee.iceberg.leaves;

import com.google.protobuf.ByteString;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;

/** Values in Iceberg's binary form, as the messages about a table's files hold them. */
public final class StoredValues {
  private StoredValues() {}

  public static ByteString encode(Type type, Object value) {
    return ByteString.copyFrom(Conversions.toByteBuffer(type, value).duplicate());
  }

  public static Object decode(Type type, ByteString stored) {
    Object value = Conversions.fromByteBuffer(type, ByteBuffer.wrap(stored.toByteArray()));
    return value instanceof CharSequence text ? text.toString() : value;
  }

  /** A partition's values by position, without its nulls. */
  public static Map<Integer, ByteString> ofPartition(PartitionSpec spec, StructLike partition) {
    Map<Integer, ByteString> values = new HashMap<>();
    List<NestedField> fields = spec.partitionType().fields();
    for (int at = 0; at < fields.size(); at++) {
      Object value = partition.get(at, spec.javaClasses()[at]);
      if (value != null) {
        values.put(at, encode(fields.get(at).type(), value));
      }
    }
    return values;
  }

  public static StructLike toPartition(PartitionSpec spec, Map<Integer, ByteString> values) {
    GenericRecord partition = GenericRecord.create(spec.partitionType());
    values.forEach(
        (at, stored) ->
            partition.set(at, decode(spec.partitionType().fields().get(at).type(), stored)));
    return partition;
  }
}
