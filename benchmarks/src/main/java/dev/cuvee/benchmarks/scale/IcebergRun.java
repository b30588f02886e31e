package dev.cuvee.benchmarks.scale;

import static dev.cuvee.benchmarks.check.WrongResultException.expect;
import static dev.cuvee.benchmarks.scale.TinySegments.HOUR_MS;
import static dev.cuvee.benchmarks.scale.TinySegments.START_MS;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Iterables;
import dev.cuvee.benchmarks.run.Child;
import dev.cuvee.benchmarks.run.Jvms;
import dev.cuvee.benchmarks.run.SegmentUpload;
import dev.cuvee.cli.client.ControllerClient;
import dev.cuvee.proto.client.Cluster;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;

/** Loads a table of 200,000 segments through the Iceberg catalog, after each kind of commit. */
public record IcebergRun(
    Child controller, Child zooKeeper, ControllerClient rest, Consumer<Figure> report) {
  private static final String TABLE = "large";
  private static final int HOURS = 2_000;
  private static final int PER_HOUR = 100;
  private static final int ROUNDS = 5;

  private record Load(double seconds, Figure figure, Table table) {}

  /** Throws if a result is wrong. A missed target only shows in its figure. */
  public static void run(Jvms jvms, Path scratch, double scale, Consumer<Figure> report)
      throws Exception {
    int hours = Math.max(24, (int) Math.ceil(HOURS * scale));
    TinySegments segments = new TinySegments(scratch.resolve("outputs"));
    try (Child zooKeeper = new Child(jvms.role("zookeeper", scratch.resolve("zookeeper")))) {
      Cluster cluster =
          new Cluster(zooKeeper.await("ZooKeeper is ready at "), Cluster.DEFAULT_NAME);
      try (Seeder seeder = new Seeder(cluster, segments.of(0, 1))) {
        seeder.addTable(TABLE, hours, PER_HOUR);
      }
      try (Child controller =
          new Child(
              jvms.role("controller", scratch.resolve("segments"), "--zk", cluster.zkAddress()))) {
        ControllerClient rest = new ControllerClient(controller.await("Controller is ready at "));
        new IcebergRun(controller, zooKeeper, rest, report).measure(cluster, segments, hours);
      }
    }
  }

  private void measure(Cluster cluster, TinySegments segments, int hours) throws Exception {
    int count = hours * PER_HOUR;
    report.accept(load("The first load, which writes all manifests", "", count).figure());
    report.accept(load("A load with no commit since the last", "", count).figure());
    List<Load> afterUpload = new ArrayList<>();
    List<Load> afterRemoval = new ArrayList<>();
    for (int round = 0; round < ROUNDS; round++) {
      SegmentUpload.send(rest, TABLE, List.of(segments.of(hours + round, 1).path()));
      afterUpload.add(
          load("A load after one more upload, the slowest of " + ROUNDS, "1 s", count + 1));
      long timeMs = START_MS + (hours - 1) * HOUR_MS + round * (HOUR_MS / PER_HOUR);
      rest.delete("/segments/%s/%1$s_%2$d_%2$d_0".formatted(TABLE, timeMs));
      afterRemoval.add(
          load("A load after a segment was removed, the slowest of " + ROUNDS, "1 s", count));
    }
    for (List<Load> loads : List.of(afterUpload, afterRemoval)) {
      report.accept(Collections.max(loads, Comparator.comparingDouble(Load::seconds)).figure());
    }
    planOneDay(
        afterRemoval.get(ROUNDS - 1).table(), hours > 24 ? 24 * PER_HOUR : 24 * PER_HOUR - ROUNDS);

    IntStream.range(0, hours).forEach(hour -> segments.of(hour, PER_HOUR));
    rest.post("/tasks/schedule?taskType=MergeRollupTask&tableName=" + TABLE);
    try (SimulatedMinions minions = new SimulatedMinions(cluster, 10, segments)) {
      minions.awaitCommits(hours);
    }
    report.accept(load("A load after %d merges".formatted(hours), "", hours + ROUNDS).figure());
  }

  /** Timed to the parsed answer, as a client has it. */
  private Load load(String step, String target, int files) throws Exception {
    Stopwatch watch = new Stopwatch(controller, zooKeeper);
    JsonNode answer = rest.get("/iceberg/v1/namespaces/default/tables/" + TABLE);
    double seconds = watch.seconds();
    Figure figure = watch.time(step, target);
    Table table =
        new BaseTable(
            new StaticTableOperations(
                TableMetadataParser.fromJson(answer.get("metadata")), new LocalFiles(), null),
            TABLE,
            metrics -> {});
    expect(
        "the files of the snapshot",
        Integer.toString(files),
        String.valueOf(table.currentSnapshot().summary().get("total-data-files")));
    return new Load(seconds, figure, table);
  }

  private void planOneDay(Table table, int expected) throws Exception {
    int planned =
        Iterables.size(
            table
                .newScan()
                .filter(
                    Expressions.and(
                        Expressions.greaterThanOrEqual("ts", START_MS),
                        Expressions.lessThan("ts", START_MS + 24 * HOUR_MS)))
                .planFiles());
    expect("the files of one day", expected, planned);
    report.accept(
        new Figure(
            "Files that a filter on one day plans",
            Integer.toString(planned),
            "that day's " + expected,
            null,
            null));
  }

  private static final class LocalFiles implements FileIO {
    private static final long serialVersionUID = 1;

    @Override
    public InputFile newInputFile(String location) {
      return org.apache.iceberg.Files.localInput(location.substring("file://".length()));
    }

    @Override
    public OutputFile newOutputFile(String location) {
      throw new UnsupportedOperationException("It only reads");
    }

    @Override
    public void deleteFile(String location) {
      throw new UnsupportedOperationException("It only reads");
    }
  }
}
