package dev.cuvee.benchmarks.run;

import static dev.cuvee.benchmarks.check.WrongResultException.expect;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cuvee.cli.client.ControllerClient;
import dev.cuvee.cli.client.TableSize;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Times other things that users ask of a cluster, on a table of the standard input. */
record Calls(ClusterContender cluster, int rounds) {
  private static final int ANSWER_ROWS = 1_000_000;
  private static final int WARM_UPS = 3;

  private interface Step {
    void run() throws Exception;
  }

  List<Timing> measure(Path csv) throws Exception {
    cluster.prepare();
    long rows = count("true");
    long matches = count("country = 'country_5'");
    return List.of(
        time(
            "A SQL answer of 1M rows and 3 columns",
            () -> {},
            () -> select("ts, page, clicks", rows)),
        time("The same with all 11 columns", () -> {}, () -> select("*", rows)),
        time(
            "A purge of %.0f%% of the rows, in every segment".formatted(100.0 * matches / rows),
            cluster::prepare,
            () -> purge(rows - matches)),
        time("An upload of one CSV file by REST", cluster::createTable, () -> upload(csv)));
  }

  private Timing time(String name, Step before, Step timed) throws Exception {
    List<Double> seconds = new ArrayList<>();
    while (seconds.size() < WARM_UPS + rounds) {
      before.run();
      long start = System.nanoTime();
      timed.run();
      seconds.add((System.nanoTime() - start) / 1e9);
    }
    return new Timing(name, Result.median(seconds.subList(WARM_UPS, seconds.size())), null);
  }

  private void select(String columns, long tableRows) throws Exception {
    JsonNode reply =
        cluster.query(
            "SELECT %s FROM %s LIMIT %d".formatted(columns, cluster.table(), ANSWER_ROWS));
    expect(
        "rows of the answer",
        Math.min(ANSWER_ROWS, tableRows),
        (long) reply.at("/resultTable/rows").size());
  }

  private void purge(long rowsLeft) throws Exception {
    ObjectNode order =
        JsonNodeFactory.instance
            .objectNode()
            .put("taskType", "PurgeTask")
            .put("tableName", cluster.table());
    order.putObject("taskConfigs").put("where", "country = 'country_5'");
    cluster.await(cluster.rest.post("/tasks/execute", order).elements().next().asText());
    expect("rows after the purge", rowsLeft, TableSize.of(cluster.rest, cluster.table()).rows());
  }

  private void upload(Path csv) throws Exception {
    String format = ControllerClient.encode("{\"inputFormat\":\"csv\"}");
    SegmentUpload.post(
        cluster.rest,
        "/ingestFromFile?tableNameWithType=%s_OFFLINE&batchConfigMapStr=%s"
            .formatted(cluster.table(), format),
        List.of(csv));
    expect("segments after the upload", 1, cluster.outputs().size());
  }

  private long count(String filter) throws IOException {
    return cluster.select("count(*)", filter).at("/resultTable/rows/0/0").asLong();
  }
}
