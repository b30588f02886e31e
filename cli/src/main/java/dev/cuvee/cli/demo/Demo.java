package dev.cuvee.cli.demo;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.google.common.base.Stopwatch;
import com.google.common.io.Resources;
import dev.cuvee.cli.client.ControllerClient;
import dev.cuvee.cli.demo.SampleTraffic.Totals;
import dev.cuvee.cli.server.DataFolder;
import dev.cuvee.cli.server.Lifetime;
import dev.cuvee.cli.server.Servers;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeoutException;

/** The demo's steps. It fails unless the totals of the generated rows hold throughout. */
final class Demo {
  private static final Duration STEP_LIMIT = Duration.ofMinutes(2);
  private static final long POLL_PERIOD_MS = 10;

  private record Measures(int segments, long rows, long bytes, Totals totals) {}

  private final SampleTraffic traffic = new SampleTraffic();
  private final ControllerClient rest;
  private final PrintWriter out;

  private Demo(ControllerClient rest, PrintWriter out) {
    this.rest = rest;
    this.out = out;
  }

  static void run(PrintWriter out) throws Exception {
    try (Lifetime lifetime = new Lifetime()) {
      out.println("Starting ZooKeeper, a controller, a minion and a broker");
      Servers servers = new Servers(Map.of("controller.port", "0"), lifetime);
      String url = servers.startAll(DataFolder.temporary(lifetime)).controller();
      new Demo(new ControllerClient(url), out).runSteps();
    }
  }

  private void runSteps() throws Exception {
    out.println("Loading a week of web requests, as one segment for each hour");
    load();
    Measures before = measure();
    out.println("Merging by day, and rolling up to one row per hour, page, country and device");
    Duration merging = merge();
    out.println("Running retention, which removes the replaced segments");
    cleanUp();
    Measures after = measure();

    print(before, after);
    if (!before.totals().equals(traffic.totals()) || !after.totals().equals(traffic.totals())) {
      throw new IllegalStateException("the totals are not those of the input: " + traffic.totals());
    }
    out.printf(
        Locale.ROOT,
        "%nThe totals are those of the input. The merge took %,d ms, from scheduling to its end.%n",
        merging.toMillis());
  }

  private void load() throws IOException {
    rest.send(
        "POST",
        "/tableConfigs",
        "application/json",
        body -> Resources.copy(Resources.getResource(Demo.class, "traffic.json"), body));
    String path =
        "/ingestFromFile?tableNameWithType=traffic_OFFLINE&batchConfigMapStr="
            + ControllerClient.encode("{\"inputFormat\": \"csv\"}");
    for (int hour = 0; hour < SampleTraffic.HOURS; hour++) {
      byte[] csv = traffic.csv(hour);
      rest.send("POST", path, "text/csv", body -> body.write(csv));
    }
  }

  private Duration merge() throws Exception {
    Stopwatch clock = Stopwatch.createStarted();
    String task =
        rest.post("/tasks/schedule?taskType=MergeRollupTask&tableName=traffic_OFFLINE")
            .path("MergeRollupTask")
            .asText();
    String path = "/tasks/task/" + ControllerClient.encode(task);
    await(
        "the merge", () -> !rest.get(path + "/state").asText().matches("NOT_STARTED|IN_PROGRESS"));
    Duration took = clock.elapsed();
    if (!rest.get(path + "/state").asText().equals("COMPLETED")) {
      throw new IllegalStateException("the merge failed: " + rest.get(path + "/debug"));
    }
    return took;
  }

  private void cleanUp() throws Exception {
    rest.get("/periodictask/run?taskname=RetentionManager");
    int live = liveSegments().size();
    await("retention", () -> rest.get("/segments/traffic").at("/0/OFFLINE").size() == live);
  }

  private Measures measure() throws IOException {
    String sql = "select count(*), sum(requests), sum(bytesSent), max(slowestMs) from traffic";
    JsonNode answer = rest.post("/sql", JsonNodeFactory.instance.objectNode().put("sql", sql));
    JsonNode row = answer.at("/resultTable/rows/0");
    if (row.isMissingNode()) {
      throw new IllegalStateException(answer.at("/exceptions/0/message").asText());
    }
    JsonNode segments = liveSegments();
    return new Measures(
        segments.size(),
        row.get(0).asLong(),
        segments.valueStream().mapToLong(segment -> segment.path("bytes").asLong()).sum(),
        new Totals(row.get(1).asLong(), row.get(2).asLong(), row.get(3).asLong()));
  }

  private JsonNode liveSegments() throws IOException {
    return rest.get("/tables/traffic/snapshot").path("segments");
  }

  private void print(Measures before, Measures after) {
    out.printf("%n%-16s%16s%16s%n", "", "before", "after");
    print("segments", before.segments(), after.segments());
    print("rows", before.rows(), after.rows());
    print("bytes", before.bytes(), after.bytes());
    print("sum(requests)", before.totals().requests(), after.totals().requests());
    print("sum(bytesSent)", before.totals().bytesSent(), after.totals().bytesSent());
    print("max(slowestMs)", before.totals().slowestMs(), after.totals().slowestMs());
  }

  private void print(String measure, long before, long after) {
    out.printf(Locale.ROOT, "%-16s%,16d%,16d%n", measure, before, after);
  }

  private static void await(String step, Callable<Boolean> isDone) throws Exception {
    Stopwatch clock = Stopwatch.createStarted();
    while (!isDone.call()) {
      if (clock.elapsed().compareTo(STEP_LIMIT) > 0) {
        throw new TimeoutException(
            step + " did not finish in " + STEP_LIMIT.toMinutes() + " minutes");
      }
      Thread.sleep(POLL_PERIOD_MS);
    }
  }
}
