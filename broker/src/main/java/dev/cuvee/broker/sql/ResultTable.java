package dev.cuvee.broker.sql;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.google.common.io.CountingOutputStream;
import dev.cuvee.broker.syntax.QueryError;
import dev.cuvee.broker.syntax.QueryException;
import dev.cuvee.format.schema.FieldSpec;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.Array;
import java.sql.Blob;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.HexFormat;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Writes a result as Pinot's {@code resultTable}. */
final class ResultTable {
  private static final JsonFactory JSON = new JsonFactory();
  private static final Pattern QUOTED_ARGUMENT = Pattern.compile("^(\\w+\\()\"([\\w$]+)\"\\)$");

  private ResultTable() {}

  /** Returns the number of rows. A result over {@code maxBytes} is an error, never cut short. */
  static long write(ResultSet rows, OutputStream target, long maxBytes)
      throws IOException, SQLException, QueryException {
    CountingOutputStream out = new CountingOutputStream(target);
    try (JsonGenerator json = JSON.createGenerator(out)) {
      json.writeStartObject();
      String[] types = writeSchema(rows.getMetaData(), json);
      json.writeArrayFieldStart("rows");
      long count = 0;
      for (; rows.next(); count++) {
        json.writeStartArray();
        for (int column = 0; column < types.length; column++) {
          writeValue(rows.getObject(column + 1), types[column], json);
        }
        json.writeEndArray();
        if (out.getCount() > maxBytes) {
          throw new QueryException(
              QueryError.RESOURCE_LIMIT,
              "the answer is larger than broker.query.responseMb (%d MiB); add a LIMIT"
                  .formatted(maxBytes >> 20));
        }
      }
      json.writeEndArray();
      json.writeEndObject();
      return count;
    }
  }

  private static String[] writeSchema(ResultSetMetaData columns, JsonGenerator json)
      throws IOException, SQLException {
    String[] names = new String[columns.getColumnCount()];
    String[] types = new String[names.length];
    for (int column = 0; column < names.length; column++) {
      names[column] = pinotName(columns.getColumnLabel(column + 1));
      types[column] = pinotType(columns.getColumnTypeName(column + 1));
    }
    json.writeObjectFieldStart("dataSchema");
    json.writeFieldName("columnNames");
    json.writeArray(names, 0, names.length);
    json.writeFieldName("columnDataTypes");
    json.writeArray(types, 0, types.length);
    json.writeEndObject();
    return types;
  }

  /** DuckDB says {@code count_star()} and {@code sum("value")}; Pinot's clients expect neither. */
  private static String pinotName(String label) {
    return QUOTED_ARGUMENT.matcher(label.replace("count_star()", "count(*)")).replaceAll("$1$2)");
  }

  private static String pinotType(String type) {
    if (type.endsWith("]")) {
      return pinotType(type.substring(0, type.indexOf('['))) + "_ARRAY";
    }
    if (type.startsWith("DECIMAL")) {
      // Columns have 38 digits. Narrower decimals come from literals such as 1.5.
      return type.startsWith("DECIMAL(38") ? "BIG_DECIMAL" : "DOUBLE";
    }
    if (type.startsWith("TIMESTAMP")) {
      return "TIMESTAMP";
    }
    return switch (type) {
      case "TINYINT", "SMALLINT", "INTEGER", "UTINYINT", "USMALLINT" -> "INT";
      case "BIGINT", "UINTEGER" -> "LONG";
      // Sums of integers. Pinot calls them DOUBLE; ours keep every digit.
      case "HUGEINT", "UHUGEINT", "UBIGINT" -> "DOUBLE";
      case "BOOLEAN", "FLOAT", "DOUBLE", "JSON" -> type;
      case "BLOB" -> "BYTES";
      default -> "STRING";
    };
  }

  private static void writeValue(@Nullable Object value, String type, JsonGenerator json)
      throws IOException, SQLException {
    if (value == null) {
      json.writeNull();
    } else if (value instanceof Number number) {
      writeNumber(number, type, json);
    } else if (value instanceof Boolean flag) {
      json.writeBoolean(flag);
    } else if (value instanceof OffsetDateTime time) {
      Timestamp utc =
          Timestamp.valueOf(time.withOffsetSameInstant(ZoneOffset.UTC).toLocalDateTime());
      json.writeString(utc.toString());
    } else if (value instanceof Blob blob) {
      json.writeString(HexFormat.of().formatHex(blob.getBinaryStream().readAllBytes()));
    } else if (value instanceof Array array) {
      json.writeStartArray();
      for (Object element : (Object[]) array.getArray()) {
        writeValue(element, type, json);
      }
      json.writeEndArray();
    } else {
      json.writeString(value.toString());
    }
  }

  private static void writeNumber(Number number, String type, JsonGenerator json)
      throws IOException {
    if (number instanceof Double real) {
      json.writeNumber(real);
    } else if (number instanceof Float real) {
      json.writeNumber(real);
    } else if (number instanceof BigInteger integer) {
      json.writeNumber(integer);
    } else if (!(number instanceof BigDecimal decimal)) {
      json.writeNumber(number.longValue());
    } else if (type.startsWith("BIG_DECIMAL")) {
      // The default scale only leaves room, so its zeros say nothing.
      boolean isPadded = decimal.scale() == FieldSpec.DEFAULT_SCALE;
      json.writeString((isPadded ? decimal.stripTrailingZeros() : decimal).toPlainString());
    } else {
      json.writeNumber(decimal);
    }
  }
}
