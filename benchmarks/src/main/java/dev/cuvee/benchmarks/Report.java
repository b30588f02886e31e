package dev.cuvee.benchmarks;

import com.google.errorprone.annotations.FormatMethod;
import com.sun.management.OperatingSystemMXBean;
import dev.cuvee.benchmarks.run.Dashboard;
import dev.cuvee.benchmarks.run.Layout;
import dev.cuvee.benchmarks.run.PreviewTrial;
import dev.cuvee.benchmarks.run.Result;
import dev.cuvee.benchmarks.run.Startup;
import dev.cuvee.benchmarks.run.Timing;
import dev.cuvee.benchmarks.scale.Figure;
import dev.cuvee.benchmarks.workload.Engine;
import dev.cuvee.benchmarks.workload.Workloads;
import java.io.PrintStream;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Collects the figures, and prints them as Markdown. */
final class Report {
  private final MarkdownTable times =
      new MarkdownTable(
          2,
          "Workload",
          "Engine",
          "Warm s",
          "Warm CPU s",
          "Rounds",
          "Cold s",
          "Cold CPU s",
          "Peak RSS MiB",
          "Output MB");
  private final MarkdownTable ratios =
      new MarkdownTable(
          2,
          "Workload",
          "Engine",
          "Speed, the faster peer = 1",
          "By CPU",
          "First round",
          "Speed, DuckDB = 1",
          "Speed, Polars = 1",
          "Speed, Pinot = 1",
          "Size, DuckDB = 1");
  private final MarkdownTable dashboards =
      new MarkdownTable(1, "Table", "Stored rows", "Query ms", "Over `$stored` ms", "Difference");
  private final MarkdownTable calls =
      new MarkdownTable(1, "Call", "Seconds", "The faster peer, s", "Speed, that = 1");
  private final MarkdownTable startup =
      new MarkdownTable(1, "Command", "Ready s", "CPU s", "Idle RSS MiB");
  private final MarkdownTable layouts =
      new MarkdownTable(1, "Layout", "Segments", "MB", "Segments read", "Query ms");
  private final MarkdownTable scale =
      new MarkdownTable(1, "Step", "Result", "Target", "Controller CPU s", "ZooKeeper CPU s");
  private final MarkdownTable previews =
      new MarkdownTable(
          1,
          "Workload",
          "Rows",
          "Error",
          "MB",
          "Error",
          "Preview s",
          "Merge s",
          "First preview s",
          "First merge s");
  private final Map<String, Result> engineResults = new LinkedHashMap<>();
  private final List<String> failures = new ArrayList<>();

  void add(String workload, Map<Engine, Result> results) {
    Result duck = results.get(Engine.DUCKDB);
    Result polars = results.get(Engine.POLARS);
    Result pinot = results.get(Engine.PINOT);
    Result faster =
        Stream.of(duck, polars)
            .filter(Objects::nonNull)
            .min(Comparator.comparingDouble(peer -> peer.warm().wall()))
            .orElse(null);
    engineResults.compute(workload, (name, none) -> results.get(Engine.CUVEE));
    results.forEach(
        (engine, result) -> {
          times.add(
              workload,
              engine.title(),
              format("%.3f", result.warm().wall()),
              format("%.2f", result.warm().cpu()),
              String.valueOf(result.rounds()),
              format("%.3f", result.cold().wall()),
              format("%.2f", result.cold().cpu()),
              mebibytes(result.peakBytes()),
              format("%.2f", result.outputBytes() / 1e6));
          if (!engine.isPeer() && results.keySet().stream().anyMatch(Engine::isPeer)) {
            ratios.add(
                workload,
                engine.title(),
                ratio(faster, result, of -> of.warm().wall()),
                ratio(faster, result, of -> of.warm().cpu()),
                faster == null ? "" : format("%.2f", faster.warm().wall() / result.cold().wall()),
                ratio(duck, result, of -> of.warm().wall()),
                ratio(polars, result, of -> of.warm().wall()),
                ratio(pinot, result, of -> of.warm().wall()),
                ratio(result, duck, Result::outputBytes));
          }
        });
  }

  void add(Timing timing) {
    Double peer = timing.peerSeconds();
    calls.add(
        timing.name(),
        format("%.2f", timing.seconds()),
        peer == null ? "" : format("%.2f", peer),
        peer == null ? "" : format("%.2f", peer / timing.seconds()));
  }

  void add(Startup start) {
    startup.add(
        "`cuvee start`",
        format("%.2f", start.seconds()),
        format("%.2f", start.cpuSeconds()),
        mebibytes(start.idleBytes()));
  }

  void add(String name, Layout layout) {
    layouts.add(
        name,
        String.valueOf(layout.segments()),
        format("%.1f", layout.bytes() / 1e6),
        String.valueOf(layout.segmentsRead()),
        format("%.0f", layout.querySeconds() * 1e3));
  }

  void add(String table, Dashboard dashboard) {
    dashboards.add(
        table,
        format("%,d", dashboard.storedRows()),
        format("%.1f", dashboard.plainSeconds() * 1e3),
        format("%.1f", dashboard.storedSeconds() * 1e3),
        format("%+.0f%%", 100 * dashboard.plainSeconds() / dashboard.storedSeconds() - 100));
  }

  void add(String workload, PreviewTrial trial) {
    previews.add(
        workload,
        format("%,.0f", (double) trial.rows()),
        format("%+.2f%%", 100.0 * trial.estimatedRows() / trial.rows() - 100),
        format("%.1f", trial.bytes() / 1e6),
        format("%+.1f%%", 100.0 * trial.estimatedBytes() / trial.bytes() - 100),
        format("%.3f", trial.preview().warm()),
        format("%.3f", trial.merge().warm()),
        format("%.3f", trial.preview().first()),
        format("%.3f", trial.merge().first()));
  }

  void add(Figure figure) {
    scale.add(
        figure.step(),
        figure.result(),
        figure.target(),
        seconds(figure.controllerCpu()),
        seconds(figure.zooKeeperCpu()));
    System.err.println(figure.step() + ": " + figure.result());
  }

  void addFailure(String what, Exception cause) {
    failures.add("FAILED: " + what + ": " + cause);
    System.err.println(failures.get(failures.size() - 1));
  }

  boolean hasFailures() {
    return !failures.isEmpty();
  }

  void print(String settings, PrintStream out) {
    var system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
    out.printf(
        Locale.ROOT,
        "%d %s cores, %.0f GiB, %s, Java %s; %s.%n",
        system.getAvailableProcessors(),
        system.getArch(),
        system.getTotalMemorySize() / (double) (1 << 30),
        system.getName(),
        System.getProperty("java.version"),
        settings);
    List.of(ratios, times, costOfAnswers(), dashboards, calls, startup, layouts, previews, scale)
        .forEach(table -> table.print(out));
    failures.forEach(failure -> out.printf("%n%s%n", failure));
  }

  /** For each workload that ran both with answers kept and without. */
  private MarkdownTable costOfAnswers() {
    MarkdownTable table =
        new MarkdownTable(1, "Workload", "Time, without = 1", "Size, without = 1");
    engineResults.forEach(
        (workload, without) -> {
          Result kept = engineResults.get(workload + Workloads.KEPT);
          if (kept != null) {
            table.add(
                workload + Workloads.KEPT,
                ratio(kept, without, of -> of.warm().wall()),
                ratio(kept, without, Result::outputBytes));
          }
        });
    return table;
  }

  /** Empty if either is missing, or too short for the CPU clock to see. */
  private static String ratio(
      @Nullable Result above, @Nullable Result below, ToDoubleFunction<Result> figure) {
    if (above == null || below == null) {
      return "";
    }
    double ratio = figure.applyAsDouble(above) / figure.applyAsDouble(below);
    return ratio > 0 && Double.isFinite(ratio) ? format("%.2f", ratio) : "";
  }

  private static String seconds(@Nullable Duration time) {
    return time == null ? "" : format("%.2f", time.toMillis() / 1e3);
  }

  private static String mebibytes(@Nullable Long bytes) {
    return bytes == null ? "" : String.valueOf(bytes >> 20);
  }

  @FormatMethod
  private static String format(String format, Object... values) {
    return String.format(Locale.ROOT, format, values);
  }
}
