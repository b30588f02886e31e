package dev.cuvee.engine;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.sql.Array;
import java.sql.Blob;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.duckdb.JsonNode;

/** DuckDB, as the independent answer. Values come back in the forms of {@link RandomTable}. */
final class Duck implements AutoCloseable {
  private final Connection connection = DriverManager.getConnection("jdbc:duckdb:");

  Duck() throws SQLException {
    run("SET autoinstall_known_extensions = false; SET TimeZone = 'UTC'");
  }

  static String scan(List<Path> files) {
    return files.stream()
        .map(file -> "'" + file + "'")
        .collect(joining(",", "read_parquet([", "], union_by_name = true)"));
  }

  void run(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  List<List<Object>> rows(String sql) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(sql)) {
      List<List<Object>> rows = new ArrayList<>();
      int width = result.getMetaData().getColumnCount();
      while (result.next()) {
        List<Object> row = new ArrayList<>();
        for (int column = 1; column <= width; column++) {
          row.add(plain(result.getObject(column)));
        }
        rows.add(row);
      }
      return rows;
    }
  }

  List<Object> column(String sql) throws SQLException {
    return rows(sql).stream().map(row -> row.get(0)).toList();
  }

  void assertSameRows(String actual, String expected) throws SQLException {
    assertThat(rows("FROM ((%s) EXCEPT ALL (%s)) LIMIT 3".formatted(expected, actual)))
        .as("rows that are missing, of: %s", expected)
        .isEmpty();
    assertThat(rows("FROM ((%s) EXCEPT ALL (%s)) LIMIT 3".formatted(actual, expected)))
        .as("rows beyond: %s", expected)
        .isEmpty();
  }

  private static Object plain(Object value) throws SQLException {
    if (value instanceof Array array) {
      List<Object> list = new ArrayList<>();
      for (Object element : (Object[]) array.getArray()) {
        list.add(plain(element));
      }
      return list;
    } else if (value instanceof Blob blob) {
      int length = (int) blob.length();
      return length == 0 ? "" : HexFormat.of().formatHex(blob.getBytes(1, length));
    } else if (value instanceof OffsetDateTime time) {
      return time.toEpochSecond() * 1_000_000 + time.getNano() / 1000;
    } else if (value instanceof LocalDate day) {
      return day.toEpochDay();
    } else if (value instanceof Boolean flag) {
      return flag ? 1L : 0L;
    } else if (value instanceof Integer number) {
      return number.longValue();
    } else if (value instanceof Float number) {
      return number.doubleValue();
    }
    return value instanceof JsonNode ? value.toString() : value;
  }

  @Override
  public void close() throws SQLException {
    connection.close();
  }
}
