package dev.cuvee.benchmarks.engine;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import com.google.common.io.MoreFiles;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.schema.FieldSpec;
import dev.cuvee.format.table.TableConfig;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.duckdb.DuckDBConnection;

/** A connection to an in-memory DuckDB, the peer and the judge. */
public final class Duck implements AutoCloseable {
  /** Reads the current row of a result. */
  public interface RowReader<T> {
    T read(ResultSet row) throws SQLException;
  }

  private final DuckDBConnection connection;

  private Duck(DuckDBConnection connection) {
    this.connection = connection;
  }

  public static Duck open(Path scratch) throws SQLException {
    Duck duck = new Duck((DuckDBConnection) DriverManager.getConnection("jdbc:duckdb:"));
    duck.execute("SET autoinstall_known_extensions = false");
    duck.execute("SET threads = " + Runtime.getRuntime().availableProcessors());
    duck.execute("SET temp_directory = " + literal(scratch));
    return duck;
  }

  /** Another connection to the same database, for another thread. */
  Duck duplicate() throws SQLException {
    return new Duck(connection.duplicate());
  }

  public void execute(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  public void copy(String sql, Path target, String options) throws SQLException {
    execute("COPY (" + sql + ") TO " + literal(target) + " (" + options + ")");
  }

  public <T> List<T> query(String sql, RowReader<T> reader) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(sql)) {
      List<T> values = new ArrayList<>();
      while (rows.next()) {
        values.add(reader.read(rows));
      }
      return values;
    }
  }

  /** The values of a query that has one row, as text. */
  public List<String> row(String sql) throws SQLException {
    return rows(sql).get(0);
  }

  public List<List<String>> rows(String sql) throws SQLException {
    return query(sql, Duck::texts);
  }

  private static List<String> texts(ResultSet row) throws SQLException {
    List<String> values = new ArrayList<>();
    for (int column = 1; column <= row.getMetaData().getColumnCount(); column++) {
      values.add(String.valueOf(row.getObject(column)));
    }
    return values;
  }

  public static String readParquet(List<Path> files) {
    return "read_parquet(" + literals(files) + ")";
  }

  /** For text, DuckDB is told the types that a segment stores, so it need not sample the files. */
  public static String read(List<Path> files, TableConfig table) throws IOException {
    Path first = files.get(0);
    return switch (MoreFiles.getFileExtension(first)) {
      case "csv" -> {
        String header = MoreFiles.asCharSource(first, StandardCharsets.UTF_8).readFirstLine();
        Stream<String> names = Splitter.on(',').splitToStream(Objects.requireNonNull(header));
        yield "read_csv(%s, auto_detect = false, header = true, %s)"
            .formatted(literals(files), columns(names, table));
      }
      case "json" -> {
        Stream<String> names = table.schema().fields().stream().map(FieldSpec::name);
        yield "read_json(%s, format = 'newline_delimited', %s)"
            .formatted(literals(files), columns(names, table));
      }
      default -> readParquet(files);
    };
  }

  private static String columns(Stream<String> names, TableConfig table) {
    return names
        .map(name -> name + ": '" + sqlType(table.segmentSchema().column(name).type()) + "'")
        .collect(joining(", ", "columns = {", "}"));
  }

  private static String sqlType(DataType type) {
    return type == DataType.LONG ? "BIGINT" : type.name();
  }

  private static String literals(List<Path> files) {
    return files.stream().map(Duck::literal).collect(joining(", ", "[", "]"));
  }

  static String literal(Path path) {
    return "'" + path.toString().replace("'", "''") + "'";
  }

  @Override
  public void close() throws SQLException {
    connection.close();
  }
}
