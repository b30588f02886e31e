package dev.cuvee.it.answers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.google.common.primitives.Doubles;
import dev.cuvee.broker.answers.KeptAnswers;
import dev.cuvee.cli.client.ControllerClient;
import dev.cuvee.it.answers.DrawnQueries.Query;
import dev.cuvee.it.cluster.SharedCluster;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * After each merge, a query of a table that keeps answers gives what DuckDB gives on the loaded
 * rows, or is refused. {@code -Danswers.tables=N} draws more tables.
 */
class SameOrRefusedTest {
  private static final int QUERIES_AFTER_EACH_STEP = 100;

  private static final int MOST_FAULTS = 10;

  @RegisterExtension static final SharedCluster CLUSTER = new SharedCluster();

  private final List<String> faults = new ArrayList<>();
  private ControllerClient rest;
  private Connection duck;
  private int refusals;

  static IntStream seeds() {
    int first = Integer.getInteger("answers.first", 0);
    return IntStream.range(first, first + Integer.getInteger("answers.tables", 1));
  }

  @BeforeEach
  void connect() throws SQLException {
    rest = new ControllerClient(CLUSTER.url());
    duck = DriverManager.getConnection("jdbc:duckdb:");
    try (Statement statement = duck.createStatement()) {
      statement.execute("SET TimeZone = 'UTC'");
    }
  }

  @AfterEach
  void disconnect() throws SQLException {
    duck.close();
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void everyAnswerIsTheLoadedRowsOrARefusal(int seed) throws Exception {
    DrawnTable table = new DrawnTable(CLUSTER.url(), duck, seed);
    DrawnQueries queries = new DrawnQueries(table, seed);
    table.load(0, 1500);
    table.load(1, 1500);

    table.rollUp(1, 4);
    check(table, queries);

    table.addMetric();
    table.load(2, 500);
    check(table, queries);

    table.rollUp(3, 5);
    check(table, queries);

    table.load(3, 500);
    table.rollUp(5, 6);
    check(table, queries);

    assertThat(refusals).isPositive();
    assertThat(rows("select count(*) from \"%s$stored\"".formatted(table.name)).get(0).get(0))
        .satisfies(stored -> assertThat(Double.parseDouble(stored)).isLessThan(2500));
  }

  private void check(DrawnTable table, DrawnQueries queries) throws Exception {
    for (int i = 0; i < QUERIES_AFTER_EACH_STEP && faults.size() < MOST_FAULTS; i++) {
      Query query = queries.next();
      // As text, times and decimals look the same on both sides.
      String sql = "select columns(*)::varchar from (" + query.sql() + ")";
      JsonNode answer = ask(sql);
      String error = answer.at("/exceptions/0/message").asText();
      if (error.isEmpty()) {
        List<List<String>> expected = normalized(loaded(sql));
        List<List<String>> actual = normalized(rowsOf(answer));
        if (!actual.equals(expected)) {
          faults.add("%s%n  gave %.300s%n  for  %.300s%n".formatted(query.sql(), actual, expected));
        }
      } else if (query.mayBeRefused() && error.contains(KeptAnswers.REFUSED)) {
        refusals++;
      } else {
        faults.add("%s%n  failed: %.300s%n".formatted(query.sql(), error));
      }
    }
    assertThat(faults).isEmpty();
    checkSketches(table);
  }

  private void checkSketches(DrawnTable table) throws Exception {
    String from = " from " + table.name + " group by region order by region";
    assertClose(
        "select approx_quantile(ms, 0.5), approx_quantile(ms, 0.99), approx_quantile(ms, 0.999),"
            + " approx_quantile(cpu, 0.9) filter (where status = 200), percentileEst(ms, 100)"
            + from,
        "select quantile_disc(ms, 0.5), quantile_disc(ms, 0.99), quantile_disc(ms, 0.999),"
            + " quantile_disc(cpu, 0.9) filter (where status = 200), max(ms)"
            + from,
        0.01);
    assertClose(
        "select approx_count_distinct(who), distinctCountHLL(who) filter (where status = 500)"
            + from,
        "select count(distinct who), count(distinct who) filter (where status = 500)" + from,
        0.02);
  }

  private void assertClose(String sql, String exactSql, double tolerance) throws Exception {
    List<String> estimates = rows(sql).stream().flatMap(List::stream).toList();
    List<String> exact = loaded(exactSql).stream().flatMap(List::stream).toList();
    assertThat(estimates).hasSameSizeAs(exact);
    for (int i = 0; i < exact.size(); i++) {
      double wanted = Double.parseDouble(exact.get(i));
      assertThat(Double.parseDouble(estimates.get(i)))
          .as(sql)
          .isCloseTo(wanted, within(Math.abs(wanted) * tolerance));
    }
    assertThat(rows(sql).stream().flatMap(List::stream)).containsExactlyElementsOf(estimates);
  }

  private JsonNode ask(String sql) throws IOException {
    return rest.post("/sql", JsonNodeFactory.instance.objectNode().put("sql", sql));
  }

  private List<List<String>> rows(String sql) throws IOException {
    JsonNode answer = ask(sql);
    assertThat(answer.path("exceptions")).isEmpty();
    return rowsOf(answer);
  }

  private static List<List<String>> rowsOf(JsonNode answer) {
    return answer
        .at("/resultTable/rows")
        .valueStream()
        .map(row -> row.valueStream().map(JsonNode::asText).toList())
        .toList();
  }

  private List<List<String>> loaded(String sql) throws SQLException {
    List<List<String>> rows = new ArrayList<>();
    try (Statement statement = duck.createStatement();
        ResultSet result = statement.executeQuery(sql)) {
      while (result.next()) {
        List<String> row = new ArrayList<>();
        for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
          row.add(String.valueOf(result.getString(column)));
        }
        rows.add(row);
      }
    }
    return rows;
  }

  /** In one order, and with numbers rounded to 12 digits, since a mean's last bits may differ. */
  private static List<List<String>> normalized(List<List<String>> rows) {
    return rows.stream()
        .map(row -> row.stream().map(SameOrRefusedTest::rounded).toList())
        .sorted((one, other) -> one.toString().compareTo(other.toString()))
        .toList();
  }

  private static String rounded(String text) {
    return text.contains(".") && Doubles.tryParse(text) != null
        ? new BigDecimal(text, new MathContext(12)).stripTrailingZeros().toPlainString()
        : text;
  }
}
