package dev.cuvee.benchmarks.run;

import com.google.common.collect.Sets;
import com.google.common.io.MoreFiles;
import dev.cuvee.benchmarks.check.Answer;
import dev.cuvee.benchmarks.data.DataCache;
import dev.cuvee.benchmarks.data.DataSet;
import dev.cuvee.benchmarks.data.Folders;
import dev.cuvee.benchmarks.engine.Duck;
import dev.cuvee.benchmarks.run.Result.Time;
import dev.cuvee.benchmarks.workload.Engine;
import dev.cuvee.benchmarks.workload.Workload;
import dev.cuvee.benchmarks.workload.Workloads;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Times an engine on a workload, then checks what it wrote. */
public final class Trials {
  /** A slow engine stops after the round that takes its warm rounds past this. */
  private static final double ENOUGH_SECONDS = 20;

  /** A cluster's round loads a table first, which takes far longer than the part that is timed. */
  private static final int MAX_CLUSTER_WARM_UPS = 50;

  /** Each of a cluster's processes compiles its own code, which takes about this many rounds. */
  private static final int MIN_CLUSTER_WARM_UPS = 10;

  private static final String NO_MODE = "";

  private final DataCache cache;
  private final Path scratch;
  private final Jvms jvms;
  private final double warmUpSeconds;
  private final int rounds;
  private final Duration idle;

  public Trials(
      DataCache cache, Path scratch, Jvms jvms, double warmUpSeconds, int rounds, Duration idle) {
    this.idle = idle;
    this.cache = cache;
    this.scratch = scratch;
    this.jvms = jvms;
    this.warmUpSeconds = warmUpSeconds;
    this.rounds = rounds;
  }

  public Answer answer(Workload workload) throws Exception {
    return new Answer(workload, inputs(workload, Engine.DUCKDB), scratch.resolve("answer"));
  }

  /** An engine with several modes counts by its fastest. */
  public Result run(Workload workload, Engine engine, Answer answer) throws Exception {
    List<Result> results = new ArrayList<>();
    for (String mode : engine == Engine.POLARS ? Polars.MODES : List.of(NO_MODE)) {
      results.add(run(workload, engine, mode, answer));
    }
    return Collections.min(results, Comparator.comparingDouble(result -> result.warm().wall()));
  }

  private Result run(Workload workload, Engine engine, String mode, Answer answer)
      throws Exception {
    try (Contender contender = start(workload, engine, mode)) {
      boolean isCluster = engine == Engine.CLUSTER;
      Time cold = time(contender, isCluster ? idle : Duration.ZERO);
      double spent = cold.wall();
      int fewestWarmUps = isCluster && warmUpSeconds > 0 ? MIN_CLUSTER_WARM_UPS : 0;
      int mostWarmUps = isCluster ? MAX_CLUSTER_WARM_UPS : Integer.MAX_VALUE;
      for (int i = 0; i < fewestWarmUps || (i < mostWarmUps && spent < warmUpSeconds); i++) {
        spent += time(contender, Duration.ZERO).wall();
      }
      List<Time> warm = new ArrayList<>();
      while (warm.size() < rounds && warm.stream().mapToDouble(Time::wall).sum() < ENOUGH_SECONDS) {
        warm.add(time(contender, Duration.ZERO));
      }
      Long peakBytes = contender.peakResidentBytes();
      contender.check(answer);
      Time median =
          new Time(
              Result.median(warm.stream().map(Time::wall).toList()),
              Result.median(warm.stream().map(Time::cpu).toList()));
      return new Result(cold, median, warm.size(), peakBytes, Folders.bytes(contender.outputs()));
    }
  }

  public Layout layout(Workload workload) throws Exception {
    try (var cluster = startCluster(workload)) {
      return Layout.measure(cluster, answer(workload));
    }
  }

  public Dashboard dashboard(Workload workload) throws Exception {
    try (var cluster = startCluster(workload)) {
      return Dashboard.measure(cluster, answer(workload));
    }
  }

  public PreviewTrial preview(Workload workload) throws Exception {
    try (var cluster = startCluster(workload)) {
      return PreviewTrial.measure(cluster, rounds);
    }
  }

  public List<Timing> calls(Workload workload) throws Exception {
    List<Path> csv = cache.csv(workload.data());
    try (var cluster = startCluster(workload)) {
      return new Calls(cluster, rounds).measure(csv.get(0));
    }
  }

  /** One whole command, from its start to its exit, beside whole processes of the peers. */
  public Timing command(Workload workload, Set<Engine> engines) throws Exception {
    Answer answer = answer(workload);
    List<Path> inputs = inputs(workload, Engine.CUVEE);
    double peer = Double.POSITIVE_INFINITY;
    for (Engine engine : Sets.intersection(engines, Set.of(Engine.DUCKDB, Engine.POLARS))) {
      for (String mode : engine == Engine.POLARS ? Polars.MODES : List.of(NO_MODE)) {
        long start = System.nanoTime();
        try (Contender contender = start(workload, engine, mode)) {
          contender.prepare();
          contender.run();
          peer = Math.min(peer, (System.nanoTime() - start) / 1e9);
          contender.check(answer);
        }
      }
    }
    WholeCommands commands = new WholeCommands(jvms, Folders.recreate(scratch), workload, inputs);
    boolean ingests = workload.kind().ingests();
    return new Timing(
        "`cuvee %s`, %s".formatted(ingests ? "ingest" : "merge", workload.name()),
        ingests ? commands.ingest(answer) : commands.merge(answer),
        Double.isFinite(peer) ? peer : null);
  }

  private Contender start(Workload workload, Engine engine, String mode) throws Exception {
    if (engine == Engine.CLUSTER) {
      return startCluster(workload);
    }
    List<Path> inputs = inputs(workload, engine);
    Path output = Folders.recreate(scratch).resolve("output");
    return new LocalContender(engine, mode, workload, inputs, output, scratch, jvms);
  }

  private ClusterContender startCluster(Workload workload) throws Exception {
    List<Path> inputs = inputs(workload, Engine.CLUSTER);
    return new ClusterContender(workload, inputs, Folders.recreate(scratch), jvms);
  }

  private static Time time(Contender contender, Duration pause) throws Exception {
    contender.prepare();
    Thread.sleep(pause.toMillis());
    Duration cpuBefore = contender.cpu();
    long start = System.nanoTime();
    contender.run();
    long wallNanos = System.nanoTime() - start;
    return new Time(wallNanos / 1e9, contender.cpu().minus(cpuBefore).toNanos() / 1e9);
  }

  /** Pinot merges segments of its own format. All others read the same files. */
  private List<Path> inputs(Workload workload, Engine engine) throws Exception {
    DataSet data = workload.data();
    if (workload.kind() == Workload.Kind.CSV) {
      return cache.csv(data);
    }
    if (workload.kind().ingests()) {
      String format = workload.kind().name().toLowerCase(Locale.ROOT);
      return cache.files(data, format, "", folder -> export(workload, format, folder));
    }
    return engine == Engine.PINOT
        ? cache.files(data, "pinot", "", folder -> ingest(Engine.PINOT, data, folder))
        : cache.segments(data, folder -> ingest(Engine.CUVEE, data, folder));
  }

  /** Writes the CSV files in another format, with DuckDB's defaults. */
  private void export(Workload workload, String format, Path folder) throws Exception {
    try (Duck duck = Duck.open(scratch)) {
      for (Path csv : cache.csv(workload.data())) {
        duck.copy(
            "FROM " + Duck.read(List.of(csv), workload.config("export")),
            folder.resolve(MoreFiles.getNameWithoutExtension(csv) + "." + format),
            "FORMAT " + format);
      }
    }
  }

  private void ingest(Engine engine, DataSet data, Path folder) throws Exception {
    Workload job = Workloads.ingest("inputs", data);
    Jvms plain = new Jvms(jvms.home(), null, List.of());
    try (var builder =
        new LocalContender(
            engine, NO_MODE, job, cache.csv(data), folder, Folders.recreate(scratch), plain)) {
      builder.run();
    }
  }
}
