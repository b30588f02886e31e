package dev.cuvee.it.lake;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** Values of any Iceberg type, of which many are those that a careless rewrite changes. */
record RandomValues(Random random) {
  List<Record> rows(Schema schema, int count) {
    return IntStream.range(0, count).mapToObj(row -> (Record) value(schema.asStruct())).toList();
  }

  @Nullable Object of(NestedField field) {
    return field.isOptional() && random.nextInt(5) == 0 ? null : value(field.type());
  }

  @SafeVarargs
  final <T> T oneOf(T... choices) {
    return choices[random.nextInt(choices.length)];
  }

  private Object value(Type type) {
    return switch (type.typeId()) {
      case BOOLEAN -> random.nextBoolean();
      case INTEGER ->
          oneOf(
              Integer.MIN_VALUE + 100,
              Integer.MAX_VALUE,
              random.nextInt(20) - 10,
              random.nextInt(20));
      case LONG ->
          oneOf(Long.MIN_VALUE, Long.MAX_VALUE, (long) random.nextInt(20), random.nextLong());
      case FLOAT -> oneOf(Float.NaN, -0f, 0f, Float.NEGATIVE_INFINITY, random.nextFloat() - 0.5f);
      case DOUBLE -> oneOf(Double.NaN, -0d, 0d, Double.POSITIVE_INFINITY, random.nextGaussian());
      case DATE -> LocalDate.ofEpochDay(random.nextInt(4) - 2);
      case TIME -> LocalTime.ofNanoOfDay(1_000 * random.nextLong(86_400_000_000L));
      case TIMESTAMP ->
          ((Types.TimestampType) type).shouldAdjustToUTC()
              ? time().atOffset(ZoneOffset.UTC)
              : time();
      case TIMESTAMP_NANO -> time().plusNanos(random.nextInt(1_000));
      case STRING ->
          oneOf(
              "",
              "a",
              "a\0",
              "ab",
              "é",
              "\uFFFD",
              "\uD83C\uDF77",
              "a string that is longer than its bounds " + random.nextInt(3));
      case UUID -> new UUID(random.nextLong(), random.nextLong());
      case FIXED -> bytes(((Types.FixedType) type).length());
      case BINARY -> ByteBuffer.wrap(bytes(oneOf(0, 1, 2, 20)));
      case DECIMAL -> decimal((Types.DecimalType) type);
      case LIST ->
          Stream.generate(() -> of(type.asListType().fields().get(0)))
              .limit(random.nextInt(4))
              .toList();
      case MAP -> map(type.asMapType());
      default -> struct(type.asStructType());
    };
  }

  private LocalDateTime time() {
    return LocalDateTime.of(1969, 12, 31, 0, 0)
        .plusNanos(1_000 * random.nextLong(2 * 86_400_000_000L));
  }

  private byte[] bytes(int length) {
    byte[] bytes = new byte[length];
    IntStream.range(0, length).forEach(at -> bytes[at] = (byte) (random.nextInt(3) - 1));
    return bytes;
  }

  private BigDecimal decimal(Types.DecimalType type) {
    return new BigDecimal(
        new BigInteger(random.nextInt(3 * type.precision()), random)
            .multiply(BigInteger.valueOf(oneOf(1, -1))),
        type.scale());
  }

  private Map<Object, @Nullable Object> map(Types.MapType type) {
    Map<Object, @Nullable Object> map = new LinkedHashMap<>();
    IntStream.range(0, random.nextInt(3))
        .forEach(entry -> map.put(value(type.keyType()), of(type.fields().get(1))));
    return map;
  }

  private Record struct(Types.StructType type) {
    Record row = GenericRecord.create(type);
    type.fields().forEach(field -> row.setField(field.name(), of(field)));
    return row;
  }
}
