package dev.cuvee.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cuvee.format.table.SchemaJson;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.ingest.rows.InputFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Builds a segment from text, and has DuckDB say what it holds. */
final class Loader {
  private static final Connection DUCKDB = connect();

  private final Path folder;
  private final TableConfig table;
  private final Map<String, String> settings = new HashMap<>();

  /** The JSON may use single quotes. A date-time field named ts is the time column. */
  Loader(Path folder, String fieldSpecs, String ingestionConfig) {
    this.folder = folder;
    this.table = table(fieldSpecs, ingestionConfig);
  }

  static TableConfig table(String fieldSpecs, String ingestionConfig) {
    String time = fieldSpecs.contains("'ts'") ? "'timeColumnName':'ts'" : "";
    return TableConfig.parse(
        "{'tableName':'t','tableType':'OFFLINE','segmentsConfig':{%s},'ingestionConfig':{%s}}"
            .formatted(time, ingestionConfig)
            .replace('\'', '"'),
        SchemaJson.parse(("{'schemaName':'t'," + fieldSpecs + "}").replace('\'', '"')));
  }

  Loader with(String key, String value) {
    settings.put(key, value);
    return this;
  }

  BuiltSegment build(String text) throws IOException {
    return build(text.getBytes(UTF_8));
  }

  BuiltSegment build(byte[] bytes) throws IOException {
    InputFile file = new InputFile(Files.write(folder.resolve("in.csv"), bytes), "in.csv");
    Path target = Files.createTempFile(folder, "segment", ".parquet");
    return new SegmentBuilder(table, "csv", settings).build(file, "file:/in.csv", target);
  }

  /** Builds a file of any format, which is told from the file. */
  BuiltSegment build(Path file) throws IOException {
    Path target = Files.createTempFile(folder, "segment", ".parquet");
    InputFile input = new InputFile(file, file.getFileName().toString());
    return new SegmentBuilder(table, InputFormat.AUTO, settings).build(input, "file:/in", target);
  }

  static void execute(String sql) throws SQLException {
    try (Statement statement = DUCKDB.createStatement()) {
      statement.execute(sql);
    }
  }

  List<String> rows(String text) throws IOException {
    return rows(build(text));
  }

  static List<String> rows(BuiltSegment segment) {
    return query("select columns(*)::varchar from '" + segment.path() + "'");
  }

  /** Each row's values, joined by {@code |}. */
  static List<String> query(String sql) {
    try (Statement statement = DUCKDB.createStatement();
        ResultSet result = statement.executeQuery(sql)) {
      List<String> rows = new ArrayList<>();
      while (result.next()) {
        List<String> values = new ArrayList<>();
        for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
          String value = result.getString(column);
          values.add(
              value == null ? "NULL" : value.replaceFirst("(:\\d\\d(\\.\\d+)?)\\+00$", "$1"));
        }
        rows.add(String.join("|", values));
      }
      return rows;
    } catch (SQLException e) {
      throw new AssertionError(e);
    }
  }

  private static Connection connect() {
    try {
      Connection connection = DriverManager.getConnection("jdbc:duckdb:");
      try (Statement statement = connection.createStatement()) {
        statement.execute("set TimeZone = 'UTC'");
      }
      return connection;
    } catch (SQLException e) {
      throw new AssertionError(e);
    }
  }
}
