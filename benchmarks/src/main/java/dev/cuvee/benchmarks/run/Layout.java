package dev.cuvee.benchmarks.run;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cuvee.benchmarks.check.Answer;
import dev.cuvee.benchmarks.check.WrongResultException;
import dev.cuvee.benchmarks.data.Folders;
import java.util.ArrayList;
import java.util.List;

/**
 * What a merged table costs to store, and to ask about one page through the broker.
 *
 * @param segmentsRead those that the broker did not skip
 */
public record Layout(int segments, long bytes, int segmentsRead, double querySeconds) {
  private static final int WARM_UP_QUERIES = 10;
  private static final int QUERIES = 21;
  private static final String FILTER = "page = '/catalog/section-12/item-400'";

  static Layout measure(ClusterContender cluster, Answer answer) throws Exception {
    cluster.prepare();
    cluster.run();
    cluster.check(answer);
    List<Double> seconds = new ArrayList<>();
    JsonNode reply = cluster.select("sum(bytes)", FILTER);
    for (int query = 0; query < WARM_UP_QUERIES + QUERIES; query++) {
      long start = System.nanoTime();
      reply = cluster.select("sum(bytes)", FILTER);
      seconds.add((System.nanoTime() - start) / 1e9);
    }
    WrongResultException.expect(
        "the filtered sum",
        answer.totals("coalesce(sum(bytes) FILTER (" + FILTER + "), 0)"),
        List.of(String.valueOf(reply.at("/resultTable/rows/0/0").asLong())));
    int segments = cluster.outputs().size();
    return new Layout(
        segments,
        Folders.bytes(cluster.outputs()),
        segments - reply.path("numSegmentsPrunedByBroker").asInt(),
        Result.median(seconds.subList(WARM_UP_QUERIES, seconds.size())));
  }
}
