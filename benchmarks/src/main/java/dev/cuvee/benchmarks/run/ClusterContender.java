package dev.cuvee.benchmarks.run;

import static dev.cuvee.benchmarks.check.WrongResultException.expect;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.google.common.collect.Lists;
import dev.cuvee.benchmarks.check.Answer;
import dev.cuvee.benchmarks.workload.Workload;
import dev.cuvee.benchmarks.workload.Workloads;
import dev.cuvee.cli.client.ControllerClient;
import dev.cuvee.format.table.SchemaJson;
import dev.cuvee.format.table.TableConfig;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** A process for each role. Each round merges a table that has just been loaded. */
final class ClusterContender implements Contender {
  private static final int FILES_PER_UPLOAD = 20;
  private static final Duration TASK_LIMIT = Duration.ofMinutes(15);

  private final Workload workload;
  private final List<Path> segments;
  private final List<Child> processes = new ArrayList<>();
  private final String url;
  final ControllerClient rest;
  private int round;

  ClusterContender(Workload workload, List<Path> segments, Path scratch, Jvms jvms)
      throws IOException {
    this.workload = workload;
    this.segments = segments;
    String zooKeeper = start(jvms, "ZooKeeper", scratch);
    this.url = start(jvms, "Controller", scratch, "--zk", zooKeeper);
    this.rest = new ControllerClient(url);
    start(jvms, "Broker", scratch, "--zk", zooKeeper);
    start(jvms, "Minion", scratch, "--zk", zooKeeper);
  }

  /** Returns the role's address, once it is ready. */
  private String start(Jvms jvms, String role, Path scratch, String... arguments)
      throws IOException {
    String command = role.toLowerCase(Locale.ROOT);
    Child child = new Child(jvms.role(command, scratch.resolve(command), arguments));
    processes.add(child);
    return child.await(role + " is ready at ");
  }

  @Override
  public List<Child> processes() {
    return processes;
  }

  @Override
  public void prepare() throws IOException {
    createTable();
    for (List<Path> files : Lists.partition(segments, FILES_PER_UPLOAD)) {
      SegmentUpload.send(rest, table(), files);
    }
  }

  /** An empty one, in place of the last. */
  void createTable() throws IOException {
    if (round > 0) {
      rest.delete("/tables/" + table());
    }
    round++;
    TableConfig config = workload.config(table());
    postJson("/schemas", SchemaJson.write(config.schema()));
    postJson("/tables", config.json());
  }

  String url() {
    return url;
  }

  @Override
  public void run() throws IOException {
    JsonNode scheduled = rest.post("/tasks/schedule?taskType=MergeRollupTask&tableName=" + table());
    await(scheduled.path("MergeRollupTask").asText());
  }

  void await(String taskName) throws IOException {
    long start = System.nanoTime();
    String task = "/tasks/task/" + ControllerClient.encode(taskName);
    for (String state = "";
        !state.equals("COMPLETED");
        state = rest.get(task + "/state").asText()) {
      long elapsed = System.nanoTime() - start;
      if (!state.matches("|NOT_STARTED|IN_PROGRESS") || elapsed > TASK_LIMIT.toNanos()) {
        throw new IOException("the task is " + state + ": " + rest.get(task + "/debug"));
      }
      // Asking more often would take the cores from the merge.
      LockSupport.parkNanos(Math.max(TimeUnit.MILLISECONDS.toNanos(5), elapsed / 50));
    }
  }

  @Override
  public List<Path> outputs() throws IOException {
    return rest.get("/tables/" + table() + "/snapshot")
        .path("segments")
        .valueStream()
        .map(segment -> Path.of(URI.create(segment.path("uri").asText())))
        .toList();
  }

  @Override
  public void check(Answer answer) throws Exception {
    JsonNode reply = select(Workloads.TOTALS, "true");
    expect("SQL errors", 0, reply.path("exceptions").size());
    List<String> totals =
        reply.at("/resultTable/rows/0").valueStream().map(n -> String.valueOf(n.asLong())).toList();
    expect("totals by SQL", answer.queriedTotals(Workloads.TOTALS), totals);
    answer.check(outputs());
  }

  JsonNode preview() throws IOException {
    return rest.post("/tasks/preview?taskType=MergeRollupTask&tableName=" + table());
  }

  JsonNode select(String aggregates, String filter) throws IOException {
    return query("SELECT %s FROM %s WHERE %s".formatted(aggregates, table(), filter));
  }

  JsonNode query(String sql) throws IOException {
    return rest.post("/sql", JsonNodeFactory.instance.objectNode().put("sql", sql));
  }

  String table() {
    return "round" + round;
  }

  private void postJson(String path, String json) throws IOException {
    rest.send("POST", path, "application/json", body -> body.write(json.getBytes(UTF_8)));
  }
}
