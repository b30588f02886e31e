package dev.cuvee.broker.sql;

import static dev.cuvee.broker.sql.SqlText.literal;

import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBDriver;

/**
 * A DuckDB that reaches one folder of segments, loads no extension, and whose settings are locked.
 * DuckDB would still write in that folder, so only what {@link #check} returns may be run.
 */
public final class Sandbox implements AutoCloseable {
  private final DuckDBConnection database;
  private final Parser parser;
  private final Path segmentFolder;
  private final QueryLimits limits;

  public Sandbox(Path segmentFolder, Path spillFolder, QueryLimits limits)
      throws SQLException, IOException {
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
    JavaFunctions.register(database);
    parser = new Parser(database);
  }

  /** Refuses all but a single SELECT over tables. */
  public Select check(String text) throws QueryException, IOException {
    if (text.indexOf('\0') >= 0) {
      throw new QueryException(QueryError.SQL_PARSING, "the query holds a NUL character");
    }
    String sql = SqlText.quoteSegmentName(text);
    try {
      SyntaxTree tree = new SyntaxTree(parser.parse(sql));
      return new Select(
          sql,
          tree.tables(),
          Pruning.candidates(tree),
          EqualityFilters.of(tree, parser),
          System.currentTimeMillis());
    } catch (StreamConstraintsException e) {
      throw new QueryException(QueryError.SQL_PARSING, "the query is nested too deeply");
    } catch (SQLException e) {
      throw QueryException.of(e);
    }
  }

  /** The positions of the segments in which the statement can find no row. */
  public List<Integer> skippable(Select select, SegmentRanges bounds)
      throws QueryException, IOException {
    try (Connection connection = database.duplicate();
        Statement statement = connection.createStatement()) {
      SyntaxTree tree = new SyntaxTree(parser.parse(select.sql()));
      fixNow(select, tree, statement);
      List<Integer> positions = new ArrayList<>();
      try (ResultSet rows = statement.executeQuery(Pruning.skippable(tree, bounds, parser))) {
        while (rows.next()) {
          positions.add(rows.getInt(1));
        }
      }
      return positions;
    } catch (SQLException notComparable) {
      // If the query is at fault, running it will say so in its own terms.
      return List.of();
    }
  }

  /** Writes the answer as Pinot's {@code resultTable}, and returns its number of rows. */
  public long run(Select select, List<TableView> views, OutputStream out)
      throws QueryException, IOException {
    try (Connection connection = database.duplicate();
        Statement statement = connection.createStatement()) {
      SyntaxTree tree = new SyntaxTree(parser.parse(select.sql()));
      fixNow(select, tree, statement);
      ExtraColumns needs = new ExtraColumns(tree.readsSegmentName());
      String sql = select.sql();
      boolean changed = new Aggregates(tree, views, needs, parser).rewrite();
      changed |= new HexLiterals(views, parser).rewrite(new SyntaxTree(tree.root()));
      if (changed || needs.segmentName()) {
        tree = new SyntaxTree(tree.root());
        HiddenColumns.exclude(tree, views, needs);
        sql = parser.print(tree.root());
        // What runs must pass the checks, whatever the printer made of it.
        if (!new SyntaxTree(parser.parse(sql)).tables().equals(select.tables())) {
          throw SyntaxTree.refusal("the query cannot be rewritten faithfully");
        }
      }
      for (TableView view : views) {
        statement.execute(view.definition(segmentFolder, needs));
      }
      try (ResultSet rows = statement.executeQuery(sql)) {
        return ResultTable.write(rows, out, limits.responseBytes());
      } catch (SQLException e) {
        // The driver loses the reason why a streamed query failed. A run that keeps no rows gives
        // it.
        if (String.valueOf(e.getMessage()).contains("Invalid result set")) {
          try (Statement again = connection.createStatement()) {
            again.execute("EXPLAIN ANALYZE " + sql);
          }
        }
        throw e;
      }
    } catch (StreamConstraintsException e) {
      throw new QueryException(QueryError.SQL_PARSING, "the query is nested too deeply");
    } catch (SQLException e) {
      throw QueryException.of(e);
    }
  }

  @Override
  public void close() throws SQLException {
    database.close();
  }

  private static void fixNow(Select select, SyntaxTree tree, Statement statement)
      throws SQLException {
    if (tree.calls().stream().anyMatch(call -> call.name().equals("now"))) {
      statement.execute("CREATE TEMP MACRO now() AS epoch_ms(" + select.nowMs() + ")::TIMESTAMPTZ");
    }
  }
}
