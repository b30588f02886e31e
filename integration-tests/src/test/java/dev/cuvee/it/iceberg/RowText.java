package dev.cuvee.it.iceberg;

import static java.util.stream.Collectors.joining;

import java.nio.ByteBuffer;
import java.time.OffsetDateTime;
import java.util.HexFormat;
import java.util.List;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.util.DateTimeUtil;
import org.jspecify.annotations.Nullable;

/**
 * Writes a row as the same text in Spark, in the broker and in Java. Floating values must be whole
 * eighths.
 */
enum RowText {
  SPARK("`%s`", "unix_micros(%s)", "concat_ws(',', transform(%s, v -> %s))"),
  BROKER(
      "\"%s\"",
      "epoch_us(%s)", "coalesce(array_to_string(list_transform(%s, lambda v: %s), ','), '')");

  private final String quoted;
  private final String micros;
  private final String joined;

  RowText(String quoted, String micros, String joined) {
    this.quoted = quoted;
    this.micros = micros;
    this.joined = joined;
  }

  String sql(Schema columns) {
    return columns.columns().stream()
        .map(column -> sql(quoted.formatted(column.name()), column.type()))
        .collect(joining(" || '|' || "));
  }

  private String sql(String value, Type type) {
    String text =
        switch (type.typeId()) {
          case LIST ->
              "'[' || "
                  + joined.formatted(value, sql("v", type.asListType().elementType()))
                  + " || ']'";
          case TIMESTAMP -> micros.formatted(value);
          case FLOAT, DOUBLE -> "cast(%s * 8 as bigint)".formatted(value);
          case BINARY -> "hex(%s)".formatted(value);
          default -> value;
        };
    return "(case when %s is null then 'null' else cast(%s as string) end)".formatted(value, text);
  }

  static String of(Record row, Schema columns) {
    return columns.columns().stream()
        .map(column -> of(row.getField(column.name()), column.type()))
        .collect(joining("|"));
  }

  private static String of(@Nullable Object value, Type type) {
    if (value == null) {
      return "null";
    }
    return switch (type.typeId()) {
      case LIST ->
          ((List<?>) value)
              .stream()
                  .map(element -> of(element, type.asListType().elementType()))
                  .collect(joining(",", "[", "]"));
      case TIMESTAMP -> Long.toString(DateTimeUtil.microsFromTimestamptz((OffsetDateTime) value));
      case FLOAT, DOUBLE -> Long.toString((long) (((Number) value).doubleValue() * 8));
      case BINARY ->
          HexFormat.of().withUpperCase().formatHex(ByteBuffers.toByteArray((ByteBuffer) value));
      default -> value.toString();
    };
  }
}
