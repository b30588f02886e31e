package dev.cuvee.benchmarks.scale;

import static dev.cuvee.benchmarks.check.WrongResultException.expect;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cuvee.benchmarks.run.Child;
import dev.cuvee.benchmarks.run.Jvms;
import dev.cuvee.cli.client.ControllerClient;
import dev.cuvee.cli.client.ControllerException;
import dev.cuvee.proto.client.Cluster;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Takes a large catalog through a change of leader, listings, merges and retention. */
public final class ScaleRun {
  private static final String LARGE = "large";
  private static final String LOADING = "loading";
  private static final int LARGE_HOURS = 2_000;
  private static final int LARGE_PER_HOUR = 100;
  private static final int SMALL_TABLES = 500;
  private static final int SMALL_HOURS = 24;
  private static final int SMALL_PER_HOUR = 2;
  private static final int MINIONS = 100;
  private static final int READ_ROUNDS = 3;
  private static final int MAX_WAITS = 30;
  private static final String READY = "Controller is ready at ";
  private static final String TASK_TYPE = "MergeRollupTask";

  private final Consumer<Figure> report;
  private final Child zooKeeper;
  private final Cluster cluster;
  private final TinySegments segments;
  private final int largeHours;
  private final List<String> smallTables;

  private ScaleRun(Child zooKeeper, Path scratch, double scale, Consumer<Figure> report)
      throws IOException {
    this.report = report;
    this.zooKeeper = zooKeeper;
    cluster = new Cluster(zooKeeper.await("ZooKeeper is ready at "), Cluster.DEFAULT_NAME);
    segments = new TinySegments(scratch.resolve("outputs"));
    largeHours = (int) Math.ceil(LARGE_HOURS * scale);
    smallTables =
        IntStream.range(0, (int) Math.ceil(SMALL_TABLES * scale))
            .mapToObj(i -> "small" + i)
            .toList();
  }

  /** Throws if a result is wrong. A missed target only shows in its figure. */
  public static void run(Jvms jvms, Path scratch, double scale, Consumer<Figure> report)
      throws Exception {
    try (Child zooKeeper = new Child(jvms.role("zookeeper", scratch.resolve("zookeeper")))) {
      ScaleRun run = new ScaleRun(zooKeeper, scratch, scale, report);
      run.seed();
      ProcessBuilder controller =
          jvms.role("controller", scratch.resolve("segments"), "--zk", run.cluster.zkAddress());
      try (Child first = new Child(controller)) {
        Stopwatch start = new Stopwatch(first, zooKeeper);
        ControllerClient rest = new ControllerClient(first.await(READY));
        report.accept(start.time("A controller starts and loads", ""));
        run.weigh(first, rest);
        try (Child second = new Child(controller)) {
          run.new Leader(second).run(first);
        }
      }
    }
  }

  private void seed() throws IOException {
    System.err.println("Writing the catalog");
    try (Seeder seeder = new Seeder(cluster, segments.of(0, 1))) {
      seeder.addTable(LARGE, largeHours, LARGE_PER_HOUR);
      smallTables.forEach(table -> seeder.addTable(table, SMALL_HOURS, SMALL_PER_HOUR));
      seeder.addTable(LOADING, 0, 1);
    }
    IntStream.range(0, largeHours).forEach(hour -> segments.of(hour, LARGE_PER_HOUR));
    IntStream.range(0, SMALL_HOURS).forEach(hour -> segments.of(hour, SMALL_PER_HOUR));
  }

  private void weigh(Child controller, ControllerClient rest) throws IOException {
    note("The controller's live heap", (controller.liveHeapBytes() >> 20) + " MiB");
    note("ZooKeeper's live heap", (zooKeeper.liveHeapBytes() >> 20) + " MiB");
    // Weighing pauses a process, which can cost the lead for a while.
    awaitTables(rest);
  }

  /** Counts them. Without a leader, a controller holds a request for 10 s, and then answers 503. */
  private static int awaitTables(ControllerClient rest) throws IOException {
    for (int waits = 1; ; waits++) {
      try {
        return rest.get("/tables").path("tables").size();
      } catch (ControllerException e) {
        if (waits == MAX_WAITS) {
          throw e;
        }
      }
    }
  }

  private void note(String step, String result) {
    report.accept(new Figure(step, result, "", null, null));
  }

  /** The controller that is measured. It begins as a standby. */
  private final class Leader {
    private final Child process;
    private final ControllerClient rest;

    Leader(Child process) throws IOException {
      this.process = process;
      rest = new ControllerClient(process.await(READY));
    }

    void run(Child predecessor) throws Exception {
      takeOver(predecessor);
      list();
      mergeSmallTables();
      SteadyLoad load = new SteadyLoad(rest, LOADING, segments);
      List<Double> uploads;
      try {
        mergeLargeTable();
        retire();
      } finally {
        uploads = load.stop();
      }
      expectTable(LOADING, uploads.size(), 1);
      note(
          "An upload to another table meanwhile, median",
          Stopwatch.format(uploads.get(uploads.size() / 2)));
      note("The slowest of those uploads", Stopwatch.format(uploads.get(uploads.size() - 1)));
    }

    private void takeOver(Child predecessor) throws Exception {
      Stopwatch watch = watch();
      predecessor.kill();
      int tables = awaitTables(rest);
      report.accept(watch.time("A standby takes over after `kill -9`", "10 s"));
      expect("tables", smallTables.size() + 2, tables);
    }

    private void list() throws Exception {
      read("Planning, as a dry run", "/tasks/generator/large/" + TASK_TYPE + "/debug", "1 s");
      read("The snapshot", "/tables/large/snapshot", "1 s");
      read("The segments' names", "/segments/large", "");
      read("Their checksums", "/segments/large/crc", "");
      read("Their metadata", "/segments/large/metadata", "");
      read("The table's health", "/tables/large/health", "");
      read("The console's list of tables", "/overview/tables", "");
      read("The console's timeline", "/overview/tables/large/timeline", "");
      expectTable(LARGE, largeHours * LARGE_PER_HOUR, 1);
    }

    private void mergeSmallTables() throws Exception {
      List<String> tasks = new ArrayList<>();
      for (String table : smallTables) {
        tasks.add(schedule(table));
      }
      int half = smallTables.size() * SMALL_HOURS / 2;
      try (var minions = new SimulatedMinions(cluster, MINIONS, segments)) {
        commit(minions, "Commits of 2 inputs, the first " + half, half, "");
        commit(minions, "Commits of 2 inputs, the next " + half, half, "300 a second");
      }
      for (int i = 0; i < tasks.size(); i++) {
        expectCompleted(tasks.get(i));
        expectTable(smallTables.get(i), SMALL_HOURS, SMALL_PER_HOUR);
      }
    }

    private void mergeLargeTable() throws Exception {
      Stopwatch watch = watch();
      String task = schedule(LARGE);
      report.accept(watch.time("Scheduling: planning, and storing the subtasks", ""));
      try (var minions = new SimulatedMinions(cluster, MINIONS, segments)) {
        commit(minions, "Commits of 100 inputs, all " + largeHours, largeHours, "");
      }
      expectCompleted(task);
      expectTable(LARGE, largeHours, LARGE_PER_HOUR);
    }

    private void retire() throws Exception {
      Stopwatch watch = watch();
      rest.post("/periodictask/run?taskname=RetentionManager");
      report.accept(watch.time("Retention forgets all inputs", ""));
      expect(
          "segments after retention",
          largeHours,
          rest.get("/segments/large").at("/0/OFFLINE").size());
    }

    private void commit(SimulatedMinions minions, String step, int count, String target)
        throws Exception {
      Stopwatch watch = watch();
      minions.awaitCommits(count);
      report.accept(watch.rate(step, count, target));
    }

    /** Reports the median round, up to the answer's last byte. */
    private void read(String step, String path, String target) throws IOException {
      record Round(double seconds, Figure figure) {}
      List<Round> rounds = new ArrayList<>();
      for (int round = 0; round < READ_ROUNDS; round++) {
        Stopwatch watch = watch();
        rest.download("GET", path, OutputStream.nullOutputStream());
        rounds.add(new Round(watch.seconds(), watch.time(step, target)));
      }
      rounds.sort(Comparator.comparingDouble(Round::seconds));
      report.accept(rounds.get(READ_ROUNDS / 2).figure());
    }

    private String schedule(String table) throws IOException {
      return rest.post("/tasks/schedule?taskType=" + TASK_TYPE + "&tableName=" + table)
          .path(TASK_TYPE)
          .asText();
    }

    private void expectCompleted(String task) throws Exception {
      expect(task, "COMPLETED", rest.get("/tasks/task/" + task + "/state").asText());
    }

    private void expectTable(String table, int count, long rowsEach) throws Exception {
      JsonNode live = rest.get("/tables/" + table + "/snapshot").path("segments");
      expect("segments of " + table, count, live.size());
      expect(
          "rows of " + table,
          count * rowsEach,
          live.valueStream().mapToLong(each -> each.path("rows").asLong()).sum());
      expect(
          "start times in " + table,
          (long) count,
          live.valueStream().map(each -> each.path("startTimeMs")).distinct().count());
    }

    private Stopwatch watch() {
      return new Stopwatch(process, zooKeeper);
    }
  }
}
