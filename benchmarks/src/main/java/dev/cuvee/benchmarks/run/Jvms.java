package dev.cuvee.benchmarks.run;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The commands that start the measured JVMs.
 *
 * @param home the checkout
 * @param memoryMb every JVM's heap, and DuckDB's own limit; null for their defaults
 * @param cuveeOptions further options for the JVMs that run Cuvée
 */
public record Jvms(Path home, @Nullable Long memoryMb, List<String> cuveeOptions) {
  private static final String JAVA_HOME = System.getProperty("java.home");

  ProcessBuilder cuvee(Class<?> main, String... arguments) {
    return java(cuveeOptions, ownClasses(main), arguments);
  }

  ProcessBuilder peer(Class<?> main, String... arguments) {
    return java(List.of(), ownClasses(main), arguments);
  }

  ProcessBuilder pinot(String... arguments) {
    Path jar = home.resolve("benchmarks/pinot/target/pinot-peer.jar");
    return java(List.of(), List.of("-jar", jar.toString()), arguments);
  }

  ProcessBuilder cluster(Path dataDir) {
    return role("start", dataDir);
  }

  /** One of bin/cuvee's servers, on a free port. */
  public ProcessBuilder role(String role, Path dataDir, String... arguments) {
    ProcessBuilder command = command(role, "--port", "0", "--data-dir", dataDir.toString());
    command.command().addAll(List.of(arguments));
    return command;
  }

  ProcessBuilder command(String... arguments) {
    var command = new ProcessBuilder(home.resolve("bin/cuvee").toString());
    command.command().addAll(List.of(arguments));
    command.environment().put("JAVA_HOME", JAVA_HOME);
    command.environment().put("CUVEE_JAVA_OPTS", String.join(" ", withHeap(cuveeOptions)));
    return command;
  }

  /** With the flags that bin/cuvee gives a minion on every system. */
  private ProcessBuilder java(List<String> options, List<String> program, String... arguments) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(JAVA_HOME, "bin", "java").toString());
    command.addAll(
        List.of(
            "-XX:+ExitOnOutOfMemoryError", "-XX:MetaspaceSize=128m", "-XX:InlineSmallCode=1000"));
    if (options.stream().noneMatch(option -> option.matches("-XX:\\+Use\\w+GC"))) {
      command.add("-XX:+UseParallelGC");
    }
    command.addAll(withHeap(options));
    command.addAll(program);
    command.addAll(List.of(arguments));
    return new ProcessBuilder(command);
  }

  private List<String> withHeap(List<String> options) {
    List<String> all = new ArrayList<>(options);
    if (memoryMb != null) {
      all.add("-Xmx" + memoryMb + "m");
    }
    return all;
  }

  private static List<String> ownClasses(Class<?> main) {
    String classPath = System.getProperty("java.class.path");
    return List.of("--enable-native-access=ALL-UNNAMED", "-cp", classPath, main.getName());
  }
}
