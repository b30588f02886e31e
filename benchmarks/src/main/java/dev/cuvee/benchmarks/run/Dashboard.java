package dev.cuvee.benchmarks.run;

import static dev.cuvee.benchmarks.check.WrongResultException.expect;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cuvee.benchmarks.check.Answer;
import dev.cuvee.benchmarks.check.WrongResultException;
import dev.cuvee.benchmarks.data.DataSet;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * A dashboard's query over a month of rolled-up rows, as medians through the broker.
 *
 * @param plainSeconds of the query as one would write it for the loaded rows
 * @param storedSeconds of the same question, written by hand for the stored rows
 */
public record Dashboard(long storedRows, double plainSeconds, double storedSeconds) {
  private static final int WARM_UP_PAIRS = 100;
  private static final int PAIRS = 101;

  private static final String QUERY =
      """
      SELECT date_trunc('day', epoch_ms(ts)) AS day, browser, %s FROM %s
      WHERE ts >= %s AND ts < %s GROUP BY day, browser ORDER BY day, browser""";
  private static final String PLAIN =
      """
      count(*), count(*) FILTER (WHERE device = 'tv') / count(*), avg(bytes), max(bytes)""";
  private static final String BY_HAND =
      """
      sum("$rows"), coalesce(sum("$rows") FILTER (WHERE device = 'tv'), 0) / sum("$rows"),
      sum(bytes) / sum("bytes$count"), max("bytes$max")""";

  static Dashboard measure(ClusterContender cluster, Answer answer) throws Exception {
    cluster.prepare();
    cluster.run();
    cluster.check(answer);
    String plain = query(PLAIN, cluster.table());
    String byHand = query(BY_HAND, '"' + cluster.table() + "$stored\"");
    List<List<String>> loaded = answer.rows(query(PLAIN, "input"));
    List<Double> plainSeconds = new ArrayList<>();
    List<Double> storedSeconds = new ArrayList<>();
    for (int pair = 0; pair < WARM_UP_PAIRS + PAIRS; pair++) {
      plainSeconds.add(time(cluster, plain, loaded));
      storedSeconds.add(time(cluster, byHand, loaded));
    }
    return new Dashboard(
        Long.parseLong(answer.totals("count(*)").get(0)),
        Result.median(plainSeconds.subList(WARM_UP_PAIRS, plainSeconds.size())),
        Result.median(storedSeconds.subList(WARM_UP_PAIRS, storedSeconds.size())));
  }

  private static String query(String aggregates, String table) {
    long endMs = DataSet.START_MS + Duration.ofDays(30).toMillis();
    return QUERY.formatted(aggregates, table, DataSet.START_MS, endMs);
  }

  private static double time(ClusterContender cluster, String sql, List<List<String>> expected)
      throws IOException, WrongResultException {
    long start = System.nanoTime();
    JsonNode reply = cluster.query(sql);
    double seconds = (System.nanoTime() - start) / 1e9;
    expect("SQL errors", "[]", reply.path("exceptions").toString());
    JsonNode rows = reply.at("/resultTable/rows");
    expect("rows of the dashboard", expected.size(), rows.size());
    for (int row = 0; row < rows.size(); row++) {
      expect(
          "a row of the dashboard",
          comparable(expected.get(row)),
          comparable(rows.get(row).valueStream().map(JsonNode::asText).toList()));
    }
    return seconds;
  }

  /** The day, the browser and the numbers, without the differences in how each is written. */
  private static List<Object> comparable(List<String> row) {
    List<Object> values = new ArrayList<>();
    values.add(row.get(0).substring(0, "2024-03-01".length()));
    values.add(row.get(1));
    row.subList(2, row.size()).forEach(number -> values.add(Double.parseDouble(number)));
    return values;
  }
}
