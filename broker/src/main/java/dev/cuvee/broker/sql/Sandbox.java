package dev.cuvee.broker.sql;

import static dev.cuvee.broker.syntax.SqlText.literal;

import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.JsonNode;
import dev.cuvee.broker.answers.BoundsMoved;
import dev.cuvee.broker.answers.KeptAnswers;
import dev.cuvee.broker.answers.Session;
import dev.cuvee.broker.syntax.Parser;
import dev.cuvee.broker.syntax.QueryError;
import dev.cuvee.broker.syntax.QueryException;
import dev.cuvee.broker.syntax.SqlText;
import dev.cuvee.broker.syntax.SyntaxTree;
import dev.cuvee.broker.view.ExtraColumns;
import dev.cuvee.broker.view.JavaFunctions;
import dev.cuvee.broker.view.TableView;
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
import java.util.regex.Pattern;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBDriver;

/**
 * A DuckDB that reaches one folder of segments, loads no extension, and whose settings are locked.
 * DuckDB would still write in that folder, so only what {@link #check} returns may be run.
 */
public final class Sandbox implements AutoCloseable {
  private static final Pattern CLOCKS =
      Pattern.compile("(?i)\\bnow\\b|(current|transaction)_timestamp");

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
      fixNow(select, statement);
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
      throws QueryException, BoundsMoved, IOException {
    try (Connection connection = database.duplicate();
        Statement statement = connection.createStatement()) {
      SyntaxTree tree = new SyntaxTree(parser.parse(select.sql()));
      fixNow(select, statement);
      String sql = prepare(select, tree, views, new Session(statement, parser, segmentFolder));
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
      int refusal = String.valueOf(e.getMessage()).indexOf(KeptAnswers.REFUSED);
      throw refusal < 0
          ? QueryException.of(e)
          : SyntaxTree.refusal(String.valueOf(e.getMessage()).substring(refusal));
    }
  }

  /** Rewrites the statement, creates the views that it then reads, and returns its text. */
  private String prepare(Select select, SyntaxTree written, List<TableView> tables, Session session)
      throws QueryException, BoundsMoved, SQLException, IOException {
    JsonNode root = written.root().deepCopy();
    new HexLiterals(tables, parser).rewrite(new SyntaxTree(root));
    List<TableView> views = new ArrayList<>(tables);
    JsonNode unedited = root.deepCopy();
    try {
      views.addAll(new KeptAnswers(root, tables, session).rewrite());
    } catch (QueryException refusal) {
      // A mistake in the query, such as a misspelt column, is the more useful error.
      session.statement().execute("DESCRIBE " + bind(select, written, unedited, tables, session));
      throw refusal;
    }
    // The edits share nodes, which the next step must be free to change one by one.
    return bind(select, written, root.deepCopy(), views, session);
  }

  private String bind(
      Select select, SyntaxTree written, JsonNode root, List<TableView> views, Session session)
      throws QueryException, SQLException, IOException {
    ExtraColumns extra = new ExtraColumns(written.readsSegmentName());
    new Aggregates(new SyntaxTree(root), views, extra, parser).rewrite();
    SyntaxTree tree = new SyntaxTree(root);
    if (!extra.isEmpty()) {
      HiddenColumns.exclude(tree, views, extra);
    }

    String sql = root.equals(written.root()) ? select.sql() : parser.print(root);
    // What runs must pass the checks, whatever the printer made of it.
    if (!sql.equals(select.sql())
        && !new SyntaxTree(parser.parse(sql)).tables().equals(tree.tables())) {
      throw SyntaxTree.refusal("the query cannot be rewritten faithfully");
    }
    for (TableView view : views) {
      if (tree.tables().stream().anyMatch(view.name()::equalsIgnoreCase)) {
        session
            .statement()
            .execute(
                "CREATE TEMP VIEW %s AS %s"
                    .formatted(SqlText.identifier(view.name()), view.select(segmentFolder, extra)));
      }
    }
    return sql;
  }

  @Override
  public void close() throws SQLException {
    database.close();
  }

  /** Pruning, the check of rolled-up steps and the query itself must all see one time. */
  private static void fixNow(Select select, Statement statement) throws SQLException {
    if (CLOCKS.matcher(select.sql()).find()) {
      for (String clock : List.of("now", "get_current_timestamp", "transaction_timestamp")) {
        statement.execute(
            "CREATE TEMP MACRO %s() AS epoch_ms(%d)::TIMESTAMPTZ".formatted(clock, select.nowMs()));
      }
    }
  }
}
