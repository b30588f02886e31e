package dev.cuvee.benchmarks;

import static dev.cuvee.benchmarks.check.WrongResultException.expect;

import dev.cuvee.benchmarks.check.Answer;
import dev.cuvee.benchmarks.data.DataCache;
import dev.cuvee.benchmarks.data.Folders;
import dev.cuvee.benchmarks.run.Jvms;
import dev.cuvee.benchmarks.run.Polars;
import dev.cuvee.benchmarks.run.Result;
import dev.cuvee.benchmarks.run.Startup;
import dev.cuvee.benchmarks.run.Trials;
import dev.cuvee.benchmarks.scale.IcebergRun;
import dev.cuvee.benchmarks.scale.ScaleRun;
import dev.cuvee.benchmarks.workload.Engine;
import dev.cuvee.benchmarks.workload.Workload;
import dev.cuvee.benchmarks.workload.Workloads;
import dev.cuvee.format.page.ChunkEncoder;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code bin/benchmark}. */
@Command(
    name = "benchmark",
    description = "Time Cuvee and its peers on the same data, and check the results.",
    sortOptions = false)
@SuppressWarnings("NullAway.Init") // picocli sets the fields
public final class Benchmark implements Callable<Integer> {
  private static final String START = "start";
  private static final String LAYOUTS = "layouts";
  private static final String DASHBOARD = "dashboard";
  private static final String PREVIEW = "preview";
  private static final String SCALE = "scale";
  private static final String ICEBERG = "iceberg";
  private static final String CALLS = "calls";
  private static final String COMMANDS = "commands";
  private static final Path HOME = Path.of(System.getProperty("cuvee.home", "")).toAbsolutePath();

  @Spec CommandSpec command;

  @Parameters(
      paramLabel = "NAME",
      completionCandidates = Names.class,
      description =
          "Groups or workloads; all but preview, calls, commands, scale and iceberg by default. Any of: ${COMPLETION-CANDIDATES}.")
  List<String> names = new ArrayList<>();

  @Option(
      names = "--engines",
      split = ",",
      paramLabel = "ENGINE",
      description = "Any of cuvee, reencoded, cluster, duckdb, polars and pinot. Default: all.")
  Set<Engine> engines = EnumSet.allOf(Engine.class);

  @Option(names = "--scale", description = "Multiplies the rows, as 0.02 or 10. Default: 1.")
  double scale = 1;

  @Option(names = "--seed", description = "Varies the data. Default: 1.")
  long seed = 1;

  @Option(
      names = "--memory",
      paramLabel = "MIB",
      description = "Each JVM's heap, and DuckDB's memory_limit. Default: their own.")
  @Nullable Long memoryMb;

  @Option(names = "--warm-up", paramLabel = "SECONDS", description = "Default: 3.")
  double warmUpSeconds = 3;

  @Option(
      names = "--idle",
      paramLabel = "SECONDS",
      description = "A cluster's wait before its first round. Default: 0.")
  long idleSeconds;

  @Option(names = "--rounds", description = "Warm rounds. Default: 5.")
  int rounds = 5;

  @Option(
      names = "--data-dir",
      paramLabel = "DIR",
      description = "Keeps the generated data. Default: target/benchmark.")
  Path dataDir = HOME.resolve("target/benchmark");

  @Option(names = "-J", paramLabel = "OPTION", description = "An option for Cuvee's JVMs.")
  List<String> jvmOptions = new ArrayList<>();

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  private final Report report = new Report();

  public static void main(String[] args) {
    System.exit(
        new CommandLine(new Benchmark()).setCaseInsensitiveEnumValuesAllowed(true).execute(args));
  }

  @Override
  public Integer call() throws Exception {
    if (!(scale > 0) || rounds < 1) {
      throw new ParameterException(command.commandLine(), "--scale and --rounds must be positive");
    }
    List<Workload> workloads = chosenWorkloads();
    if (names.contains(COMMANDS)
        || workloads.stream().anyMatch(workload -> workload.engines().contains(Engine.POLARS))) {
      findPolars();
    }
    Path root = Files.createDirectories(dataDir.toAbsolutePath());
    Path scratch = Files.createTempDirectory(root, "scratch");
    Jvms jvms = new Jvms(HOME, memoryMb, jvmOptions);
    try {
      Trials trials =
          new Trials(
              new DataCache(root),
              scratch,
              jvms,
              warmUpSeconds,
              rounds,
              Duration.ofSeconds(idleSeconds));
      for (Workload workload : workloads) {
        run(workload.vary(scale, seed), trials);
      }
      if (runsOnCluster(START, "service")) {
        report.add(Startup.measure(jvms, scratch, rounds));
      }
      if (runsOnCluster(DASHBOARD, "answers")) {
        for (Workload table : Workloads.DASHBOARDS) {
          report.add(table.name(), trials.dashboard(table.vary(scale, seed)));
        }
      }
      if (runsOnCluster(LAYOUTS, "partitioning")) {
        for (Workload layout : Workloads.LAYOUTS) {
          report.add(layout.name(), trials.layout(layout.vary(scale, seed)));
        }
      }
      if (names.contains(PREVIEW)) {
        for (Workload workload : Workloads.CORE) {
          report.add(workload.name(), trials.preview(workload.vary(scale, seed)));
        }
      }
      if (names.contains(CALLS)) {
        trials.calls(Workloads.CORE.get(0).vary(scale, seed)).forEach(report::add);
      }
      for (String name :
          names.contains(COMMANDS) ? List.of("csv", "concat", "rollup") : List.<String>of()) {
        report.add(
            trials.command(
                Objects.requireNonNull(Names.workloads().get(name)).get(0).vary(scale, seed),
                engines));
      }
      if (names.contains(ICEBERG)) {
        IcebergRun.run(jvms, Folders.recreate(scratch), scale, report::add);
      }
      if (names.contains(SCALE)) {
        ScaleRun.run(jvms, Folders.recreate(scratch), scale, report::add);
      }
    } finally {
      report.print(settings(), new PrintStream(System.out, true, StandardCharsets.UTF_8));
      Folders.delete(scratch);
    }
    return report.hasFailures() ? 1 : 0;
  }

  private boolean runsOnCluster(String trial, String group) {
    return engines.contains(Engine.CLUSTER)
        && (names.isEmpty() || names.contains(trial) || names.contains(group));
  }

  private void findPolars() throws InterruptedException {
    if (engines.contains(Engine.POLARS)) {
      Optional<String> version = Polars.version();
      if (version.isPresent()) {
        System.err.println("Using Polars " + version.get());
      } else {
        engines.remove(Engine.POLARS);
        System.err.println("Skipping Polars: it needs Node.js, with nodejs-polars on NODE_PATH.");
      }
    }
  }

  private List<Workload> chosenWorkloads() {
    Map<String, List<Workload>> known = Names.workloads();
    List<Workload> chosen = new ArrayList<>();
    for (String name : names.isEmpty() ? known.keySet() : names) {
      List<Workload> named = known.get(name);
      if (named == null) {
        throw new ParameterException(command.commandLine(), "No workload is named '" + name + "'");
      }
      chosen.addAll(named);
    }
    return chosen.stream()
        .distinct()
        .filter(workload -> workload.engines().stream().anyMatch(engines::contains))
        .toList();
  }

  private void run(Workload workload, Trials trials) throws Exception {
    Answer answer = trials.answer(workload);
    List<String> knownTotals = Workloads.KNOWN_TOTALS.get(workload.name());
    if (knownTotals != null && scale == 1 && seed == 1) {
      expect("the totals of " + workload.name(), knownTotals, answer.totals(Workloads.TOTALS));
    }
    Map<Engine, Result> results = new EnumMap<>(Engine.class);
    for (Engine engine : Engine.values()) {
      if (engines.contains(engine) && workload.engines().contains(engine)) {
        String trial = workload.name() + " on " + engine.name().toLowerCase(Locale.ROOT);
        try {
          Result result = trials.run(workload, engine, answer);
          System.err.printf(Locale.ROOT, "%s: %.3f s%n", trial, result.warm().wall());
          results.put(engine, result);
        } catch (Exception e) {
          report.addFailure(trial, e);
        }
      }
    }
    report.add(workload.name(), results);
  }

  private String settings() {
    return "scale %s, seed %s, %s, zstd level %s"
        .formatted(
            scale,
            seed,
            memoryMb == null ? "default memory limits" : memoryMb + " MiB limit",
            ChunkEncoder.ZSTD_LEVEL);
  }

  /** What may be named on the command line. */
  static final class Names implements Iterable<String> {
    static Map<String, List<Workload>> workloads() {
      Map<String, List<Workload>> byName = new LinkedHashMap<>();
      byName.put("core", Workloads.CORE);
      byName.put("answers", Workloads.ANSWERS);
      byName.put("service", Workloads.SERVICE);
      byName.put("shapes", Workloads.SHAPES);
      byName.put("partitioning", Workloads.PARTITIONING);
      List.copyOf(byName.values()).stream()
          .flatMap(List::stream)
          .forEach(workload -> byName.put(workload.name(), List.of(workload)));
      Stream.of(START, DASHBOARD, LAYOUTS, PREVIEW, CALLS, COMMANDS, SCALE, ICEBERG)
          .forEach(trial -> byName.put(trial, List.of()));
      return byName;
    }

    @Override
    public Iterator<String> iterator() {
      return workloads().keySet().iterator();
    }
  }
}
