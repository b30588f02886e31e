package dev.cuvee.ingest.avro;

import dev.cuvee.format.limits.Limit;
import dev.cuvee.format.limits.RowBudget;
import dev.cuvee.format.text.Values;
import dev.cuvee.ingest.rows.LoadLimits;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.Conversions;
import org.apache.avro.LogicalType;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.io.Decoder;
import org.jspecify.annotations.Nullable;

/**
 * Decodes a record's fields to {@link Values}. Unlike the library's generic reader, it checks a
 * length before it allocates, and never instantiates a class that the file names.
 */
final class AvroValues {
  private static final Limit DEPTH = Limit.fixed("a value", LoadLimits.DEPTH, "levels");

  private final RowBudget budget;
  private final List<Schema.Field> fields;
  private final @Nullable Object[] row;

  AvroValues(Schema record, LoadLimits limits) {
    this.budget = new RowBudget(limits.row());
    this.fields = record.getFields();
    this.row = new Object[fields.size()];
  }

  /** The next record's fields, in an array that serves every record. */
  @Nullable Object[] read(Decoder in) throws IOException {
    budget.reset();
    for (int i = 0; i < row.length; i++) {
      row[i] = value(fields.get(i).schema(), in, 0);
    }
    return row;
  }

  private @Nullable Object value(Schema schema, Decoder in, int depth) throws IOException {
    return switch (schema.getType()) {
      case NULL -> null;
      case UNION -> value(schema.getTypes().get(in.readIndex()), in, depth);
      case BOOLEAN -> in.readBoolean();
      case INT, LONG -> integer(in.readLong(), schema.getLogicalType());
      case FLOAT -> in.readFloat();
      case DOUBLE -> in.readDouble();
      case ENUM -> counted(schema.getEnumSymbols().get(in.readEnum()));
      case STRING -> text(in);
      case BYTES -> binary(counted(bytes(in, in.readLong())), schema.getLogicalType());
      case FIXED -> binary(counted(bytes(in, schema.getFixedSize())), schema.getLogicalType());
      case ARRAY -> list(schema.getElementType(), in, depth);
      case MAP -> map(schema.getValueType(), in, depth);
      case RECORD -> record(schema, in, depth);
    };
  }

  private @Nullable Object nested(Schema schema, Decoder in, int depth) throws IOException {
    budget.addNestedValues(1);
    DEPTH.check(depth + 1L);
    return value(schema, in, depth + 1);
  }

  private static Object integer(long value, @Nullable LogicalType type) {
    if (type == null) {
      return value;
    }
    return switch (type.getName()) {
      case "date" -> LocalDate.ofEpochDay(value);
      case "time-millis" -> LocalTime.ofNanoOfDay(value * 1_000_000).toString();
      case "time-micros" -> LocalTime.ofNanoOfDay(value * 1_000).toString();
      case "timestamp-millis" -> Values.time(value, 1_000, true);
      case "timestamp-micros" -> Values.time(value, 1_000_000, true);
      case "timestamp-nanos" -> Values.time(value, 1_000_000_000, true);
      case "local-timestamp-millis" -> Values.time(value, 1_000, false);
      case "local-timestamp-micros" -> Values.time(value, 1_000_000, false);
      case "local-timestamp-nanos" -> Values.time(value, 1_000_000_000, false);
      default -> value;
    };
  }

  private static Object binary(byte[] bytes, @Nullable LogicalType type) {
    if (type instanceof LogicalTypes.Decimal decimal) {
      return new BigDecimal(new BigInteger(bytes), decimal.getScale());
    } else if (type instanceof LogicalTypes.BigDecimal) {
      return new Conversions.BigDecimalConversion().fromBytes(ByteBuffer.wrap(bytes), null, type);
    }
    return type != null && type.getName().equals("uuid") ? Values.uuid(bytes) : bytes;
  }

  private Object text(Decoder in) throws IOException {
    return counted(Values.utf8(bytes(in, in.readLong())));
  }

  private <T> T counted(T text) {
    budget.addChars(Values.size(text));
    return text;
  }

  private byte[] bytes(Decoder in, long length) throws IOException {
    budget.checkBytes(length);
    byte[] bytes = new byte[Math.toIntExact(length)];
    in.readFixed(bytes);
    return bytes;
  }

  private Object list(Schema element, Decoder in, int depth) throws IOException {
    List<@Nullable Object> list = new ArrayList<>();
    for (long count = in.readArrayStart(); count > 0; count = in.arrayNext()) {
      for (long i = 0; i < count; i++) {
        list.add(nested(element, in, depth));
      }
    }
    return list;
  }

  private Object map(Schema value, Decoder in, int depth) throws IOException {
    Map<String, @Nullable Object> map = new LinkedHashMap<>();
    for (long count = in.readMapStart(); count > 0; count = in.mapNext()) {
      for (long i = 0; i < count; i++) {
        map.put(Values.text(text(in)), nested(value, in, depth));
      }
    }
    return map;
  }

  private Object record(Schema schema, Decoder in, int depth) throws IOException {
    Map<String, @Nullable Object> map = new LinkedHashMap<>();
    for (Schema.Field field : schema.getFields()) {
      map.put(counted(field.name()), nested(field.schema(), in, depth));
    }
    return map;
  }
}
