package dev.cuvee.benchmarks.run;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A process that is measured. It does not outlive the benchmark. */
public final class Child implements AutoCloseable {
  private static final long EXIT_LIMIT_SECONDS = 60;

  private final Process process;
  private final BufferedReader output;
  private final Writer input;
  private final Thread stopper;

  public Child(ProcessBuilder command) throws IOException {
    process = command.redirectError(ProcessBuilder.Redirect.INHERIT).start();
    output = process.inputReader(StandardCharsets.UTF_8);
    input = process.outputWriter(StandardCharsets.UTF_8);
    stopper = new Thread(process::destroyForcibly);
    Runtime.getRuntime().addShutdownHook(stopper);
  }

  void send(String line) throws IOException {
    input.write(line + "\n");
    input.flush();
  }

  /** The rest of the next line that starts so. Other lines are passed on, except routine ones. */
  public String await(String start) throws IOException {
    for (String line = output.readLine(); line != null; line = output.readLine()) {
      if (line.startsWith(start)) {
        return line.substring(start.length());
      }
      if (!line.startsWith("ZooKeeper is at ")) {
        System.err.println(line);
      }
    }
    throw new IOException("the process ended with status " + process.onExit().join().exitValue());
  }

  /** Of all threads, the compiler's and the collector's too. */
  public Duration cpu() {
    return process.info().totalCpuDuration().orElseThrow();
  }

  /** What its heap holds after a full collection. */
  public long liveHeapBytes() throws IOException {
    String jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
    String pid = String.valueOf(process.pid());
    try (Child histogram = new Child(new ProcessBuilder(jcmd, pid, "GC.class_histogram"))) {
      String total = histogram.output.lines().reduce("", (earlier, later) -> later);
      return Long.parseLong(total.substring(total.lastIndexOf(' ') + 1));
    }
  }

  @Nullable Long residentBytes() throws IOException {
    return status("VmRSS:");
  }

  @Nullable Long peakResidentBytes() throws IOException {
    return status("VmHWM:");
  }

  /** Null except on Linux. */
  private @Nullable Long status(String key) throws IOException {
    Path status = Path.of("/proc", String.valueOf(process.pid()), "status");
    if (!Files.exists(status)) {
      return null;
    }
    return Files.readAllLines(status).stream()
        .filter(line -> line.startsWith(key))
        .map(line -> Long.parseLong(line.replaceAll("\\D", "")) << 10)
        .findFirst()
        .orElse(null);
  }

  /** As {@code kill -9} does. */
  public void kill() {
    process.destroyForcibly();
  }

  /** Lets its shutdown hooks run, so that a profiler can write its recording. */
  @Override
  public void close() {
    process.toHandle().destroy();
    process.onExit().completeOnTimeout(process, EXIT_LIMIT_SECONDS, TimeUnit.SECONDS).join();
    process.destroyForcibly();
    Runtime.getRuntime().removeShutdownHook(stopper);
  }
}
