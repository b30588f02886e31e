package dev.cuvee.broker.sql;

import static dev.cuvee.broker.sql.SqlText.literal;

import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Properties;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBDriver;

/**
 * A DuckDB that reaches one folder of segments, loads no extension, and whose settings are locked.
 * DuckDB would still write in that folder, so only what {@link #check} returns may be run.
 */
public final class Sandbox implements AutoCloseable {
  private static final ObjectMapper JSON = new ObjectMapper();

  private final DuckDBConnection database;
  private final Path segmentFolder;
  private final QueryLimits limits;

  public Sandbox(Path segmentFolder, Path spillFolder, QueryLimits limits) throws SQLException {
    this.segmentFolder = segmentFolder;
    this.limits = limits;
    Properties properties = new Properties();
    properties.setProperty(DuckDBDriver.JDBC_STREAM_RESULTS, "true");
    properties.setProperty("autoinstall_known_extensions", "false");
    properties.setProperty("autoload_known_extensions", "false");
    database = (DuckDBConnection) DriverManager.getConnection("jdbc:duckdb:", properties);
    try (Statement statement = database.createStatement()) {
      for (String setting :
          List.of(
              "TimeZone = 'UTC'",
              "Calendar = 'gregorian'",
              "memory_limit = '" + limits.memoryBytes() + "B'",
              "temp_directory = " + literal(spillFolder.toString()),
              "max_temp_directory_size = '" + limits.spillBytes() + "B'",
              "allowed_directories = [" + literal(segmentFolder.toString()) + "]",
              "enable_external_access = false",
              "lock_configuration = true")) {
        statement.execute("SET GLOBAL " + setting);
      }
    }
  }

  /** Refuses all but a single SELECT over tables. */
  public Select check(String text) throws QueryException, IOException {
    if (text.indexOf('\0') >= 0) {
      throw new QueryException(QueryError.SQL_PARSING, "the query holds a NUL character");
    }
    String sql = SqlText.quoteSegmentName(text);
    try {
      SyntaxTree tree = new SyntaxTree(JSON.readTree(call("json_serialize_sql(?::VARCHAR)", sql)));
      if (tree.readsSegmentName()) {
        sql = call("json_deserialize_sql(?::JSON)", tree.json());
        // What runs must be what was checked, whatever the printer made of it.
        tree = new SyntaxTree(JSON.readTree(call("json_serialize_sql(?::VARCHAR)", sql)));
      }
      return new Select(sql, tree.tables(), tree.readsSegmentName());
    } catch (StreamConstraintsException e) {
      throw new QueryException(QueryError.SQL_PARSING, "the query is nested too deeply");
    } catch (SQLException e) {
      throw QueryException.of(e);
    }
  }

  /** Writes the answer as Pinot's {@code resultTable}, and returns its number of rows. */
  public long run(Select select, List<TableView> views, OutputStream out)
      throws QueryException, IOException {
    try (Connection connection = database.duplicate();
        Statement statement = connection.createStatement()) {
      for (TableView view : views) {
        statement.execute(view.definition(segmentFolder, select.readsSegmentName()));
      }
      try (ResultSet rows = statement.executeQuery(select.sql())) {
        return ResultTable.write(rows, out, limits.responseBytes());
      }
    } catch (SQLException e) {
      throw QueryException.of(e);
    }
  }

  @Override
  public void close() throws SQLException {
    database.close();
  }

  private String call(String function, String argument) throws SQLException {
    try (PreparedStatement statement = database.prepareStatement("SELECT " + function)) {
      statement.setString(1, argument);
      try (ResultSet result = statement.executeQuery()) {
        result.next();
        return result.getString(1);
      }
    }
  }
}
