package dev.cuvee.cli.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Stopwatch;
import com.google.common.io.Resources;
import dev.cuvee.cli.client.ControllerClient;
import dev.cuvee.format.Json;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeoutException;

/** The demo's table, and the calls that create, load and merge it. */
final class TrafficTable {
  private static final Duration STEP_LIMIT = Duration.ofMinutes(2);
  private static final long POLL_PERIOD_MS = 10;
  private static final String BOUNDARY = "end-of-file";

  private final ControllerClient rest;
  private int files;

  TrafficTable(ControllerClient rest) {
    this.rest = rest;
  }

  void create(Map<String, String> mergeSettings) throws IOException {
    rest.post("/tableConfigs", configs(mergeSettings));
  }

  void reconfigure(Map<String, String> mergeSettings) throws IOException {
    rest.put("/tableConfigs/traffic", configs(mergeSettings));
  }

  /** The settings go on top of those that the table's MergeRollupTask has in traffic.json. */
  private JsonNode configs(Map<String, String> mergeSettings) throws IOException {
    JsonNode configs =
        Json.tree(Resources.toString(Resources.getResource(getClass(), "traffic.json"), UTF_8));
    mergeSettings.forEach(
        configs.withObject("/offline/task/taskTypeConfigsMap/MergeRollupTask")::put);
    return configs;
  }

  /** A form gives the file a name, which its segment's history then shows. */
  void load(String csv) throws IOException {
    String form =
        """
        --%1$s\r
        Content-Disposition: form-data; name="file"; filename="requests-%2$s.csv"\r
        \r
        %3$s\r
        --%1$s--\r
        """
            .formatted(BOUNDARY, ++files, csv);
    rest.send(
        "POST",
        "/ingestFromFile?tableNameWithType=traffic_OFFLINE",
        "multipart/form-data; boundary=" + BOUNDARY,
        body -> body.write(form.getBytes(UTF_8)));
  }

  /** Merges all that is due, and returns how long that took. */
  Duration merge() throws Exception {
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

  static void await(String step, Callable<Boolean> isDone) throws Exception {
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
