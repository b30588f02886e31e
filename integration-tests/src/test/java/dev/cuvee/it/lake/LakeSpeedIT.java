package dev.cuvee.it.lake;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.base.Ascii;
import com.google.common.base.Stopwatch;
import com.google.common.math.Quantiles;
import dev.cuvee.cli.Shell;
import dev.cuvee.cli.client.ControllerClient;
import dev.cuvee.it.CuveeProcess;
import dev.cuvee.it.Launcher;
import dev.cuvee.it.iceberg.SparkProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/**
 * {@code bin/benchmark spark}: times Cuvée and Spark on the same Iceberg tables, and checks what
 * each leaves.
 */
@EnabledIfSystemProperty(named = "lake.csv", matches = ".+")
class LakeSpeedIT {
  private static final int CORES = Runtime.getRuntime().availableProcessors();
  private static final List<String> SPARK_OPTIONS =
      List.of("-Xms4g", "-Xmx4g", "-XX:+UseParallelGC");
  private static final String OTHERS = "country, device, browser, campaign";
  private static final String[] ROLLUP = {
    "timeColumn=ts",
    "dimensions=country,device,browser,campaign,page,userId",
    "clicks.aggregationType=sum",
    "bytes.aggregationType=sum",
    "revenue.aggregationType=sum",
    "latencyMs.aggregationType=max",
    "h.mergeType=rollup",
    "h.bucketTimePeriod=1d",
    "h.roundBucketTimePeriod=1h",
    "h.eraseDimensionValues=page,userId"
  };

  private enum Work {
    BINPACK,
    SORT,
    ROLLUP
  }

  /** What a compactor left, and how long Spark takes to read it. */
  private record Left(String totals, long bytes, double scanSeconds) {}

  private interface Timed {
    void run() throws Exception;
  }

  @TempDir Path folder;
  private Lake lake;
  private Launcher launcher;

  @Test
  void run() throws Exception {
    try (Lake started = new Lake(folder.resolve("lake"), /* inS3= */ false);
        Launcher processes = new Launcher(folder)) {
      lake = started;
      launcher = processes;
      load();
      System.out.println(
          "| Work | Files | Cluster s | Spark s | Speed | One-shot s | Spark's process s | Speed | Size, Spark = 1 | Spark's scan, its own = 1 |\n|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|");
      for (String each :
          System.getProperty("lake.cases", "binpack-48,sort-48,rollup-48,binpack-2000")
              .split(",", -1)) {
        measure(
            Work.valueOf(Ascii.toUpperCase(each.replaceAll("-.*", ""))),
            "e" + each.replaceAll(".*-", ""));
      }
    }
  }

  /** Both tables have the same rows in the same order. */
  private void load() throws IOException {
    try (SparkProcess spark = lake.startSpark(folder, SPARK_OPTIONS)) {
      spark.sql("set spark.sql.files.openCostInBytes = 128m");
      spark.sql(
          "create temporary view csv (ts bigint, page string, country string, device string, browser string, campaign int, userId string, clicks bigint, bytes bigint, revenue double, latencyMs bigint) using csv options (path '%s', header true)"
              .formatted(System.getProperty("lake.csv")));
      String create =
          "create table lake.db.e%d using iceberg partitioned by (days(ts)) tblproperties ('write.distribution-mode' = 'none') as select timestamp_millis(ts) ts, * except (ts, n) from (select %s *, monotonically_increasing_id() n from csv %s)";
      spark.sql(create.formatted(48, "", ""));
      spark.sql(create.formatted(2000, "/*+ repartition_by_range(2000, n) */", "sort by n"));
    }
  }

  private void measure(Work work, String name) throws Exception {
    Table table = lake.load(name);
    Snapshot first = table.currentSnapshot();
    Runnable reset =
        () -> {
          table.refresh();
          table.manageSnapshots().setCurrentSnapshot(first.snapshotId()).commit();
        };
    (work == Work.SORT ? table.replaceSortOrder().asc("page").asc("ts") : table.replaceSortOrder())
        .commit();
    List<Object> flags = lake.flags("db." + name, work == Work.ROLLUP ? ROLLUP : new String[0]);
    Map<String, String> heap =
        Map.of("CUVEE_JAVA_OPTS", System.getProperty("lake.javaOptions", "-Xmx4g"));

    double oneShot =
        median(
            1,
            3,
            reset,
            () ->
                launcher
                    .runWith(
                        heap,
                        Stream.concat(Stream.of("iceberg", "compact"), flags.stream()).toArray())
                    .succeeds());
    CuveeProcess cluster =
        launcher.runWith(
            heap, "start", "--port", 0, "--data-dir", Files.createTempDirectory(folder, "cluster"));
    Shell cuvee = new Shell("--controller", cluster.address());
    cuvee.ok(Stream.concat(Stream.of("iceberg", "attach", name), flags.stream()).toArray());
    ControllerClient rest = new ControllerClient(cluster.address());
    double warm = median(4, 3, reset, () -> awaitTask(rest, name));
    cluster.kill();
    table.refresh();
    long ours = table.currentSnapshot().snapshotId();

    reset.run();
    Stopwatch process = Stopwatch.createStarted();
    try (SparkProcess spark = lake.startSpark(folder, SPARK_OPTIONS)) {
      Timed statement =
          () -> {
            for (String sql : statements(work, name, first)) {
              spark.sql(sql);
            }
          };
      statement.run();
      double sparkProcess = seconds(process);
      double sparkWarm = median(1, 3, reset, statement);
      table.refresh();
      Left theirs = left(spark, name, table.currentSnapshot());
      Left own = left(spark, name, table.snapshot(ours));

      assertThat(List.of(ours, table.currentSnapshot().snapshotId()))
          .doesNotContain(first.snapshotId());
      assertThat(own.totals).isEqualTo(theirs.totals);
      System.out.printf(
          Locale.ROOT,
          "| %s | %s | %.2f | %.2f | %.2f | %.2f | %.2f | %.2f | %.2f | %.2f |%n",
          Ascii.toLowerCase(work.name()),
          first.summary().get("total-data-files"),
          warm,
          sparkWarm,
          sparkWarm / warm,
          oneShot,
          sparkProcess,
          sparkProcess / oneShot,
          (double) own.bytes / (double) theirs.bytes,
          own.scanSeconds / theirs.scanSeconds);
    }
    reset.run();
  }

  private static void awaitTask(ControllerClient rest, String table) throws IOException {
    String task =
        rest.post("/tasks/schedule?taskType=IcebergTask&tableName=" + table)
            .path("IcebergTask")
            .asText();
    await()
        .atMost(Duration.ofMinutes(5))
        .pollInterval(Duration.ofMillis(20))
        .until(() -> rest.get("/tasks/task/" + task + "/state").asText().equals("COMPLETED"));
  }

  /** Left to itself, Spark would write one file on one core. These give it a file for each. */
  private static List<String> statements(Work work, String name, Snapshot first) {
    long target = Long.parseLong(first.summary().get("total-files-size")) * 104 / 100 / CORES;
    return work == Work.ROLLUP
        ? List.of(
            "set spark.sql.sources.partitionOverwriteMode = dynamic",
            "insert overwrite lake.db.%1$s select date_trunc('HOUR', ts), null, %2$s, null, sum(clicks), sum(bytes), sum(revenue), max(latencyMs) from lake.db.%1$s group by 1, %2$s"
                .formatted(name, OTHERS))
        : List.of(
            "call lake.system.rewrite_data_files(table => 'db.%s', strategy => '%s', options => map('rewrite-all', 'true', 'target-file-size-bytes', '%d'))"
                .formatted(name, Ascii.toLowerCase(work.name()), target));
  }

  private static Left left(SparkProcess spark, String name, Snapshot snapshot) throws Exception {
    String scan =
        "select count(*), bit_xor(xxhash64(ts, %s, page, userId, clicks, bytes, latencyMs)), round(sum(revenue)) from lake.db.%s version as of %d"
            .formatted(OTHERS, name, snapshot.snapshotId());
    return new Left(
        spark.sql(scan).get(0),
        Long.parseLong(snapshot.summary().get("total-files-size")),
        median(1, 3, () -> {}, () -> spark.sql(scan)));
  }

  private static double median(int warmUps, int rounds, Runnable before, Timed work)
      throws Exception {
    List<Double> times = new ArrayList<>();
    for (int round = 0; round < warmUps + rounds; round++) {
      before.run();
      Stopwatch watch = Stopwatch.createStarted();
      work.run();
      times.add(seconds(watch));
    }
    return Quantiles.median().compute(times.subList(warmUps, times.size()));
  }

  private static double seconds(Stopwatch watch) {
    return (double) watch.elapsed().toNanos() / 1e9;
  }
}
