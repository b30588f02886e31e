package dev.cuvee.it;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Starts {@code bin/cuvee} at the top of the checkout, and kills what still runs at the end. */
public final class Launcher implements AutoCloseable {
  private final Path folder;
  private final Path temporaryFiles;
  private final List<CuveeProcess> started = new ArrayList<>();

  public Launcher(Path folder) throws IOException {
    this.folder = folder;
    temporaryFiles = Files.createDirectory(folder.resolve("tmp"));
  }

  public CuveeProcess run(Object... arguments) throws IOException {
    return runWith(Map.of(), arguments);
  }

  public CuveeProcess runWith(Map<String, String> environment, Object... arguments)
      throws IOException {
    Path out = folder.resolve(started.size() + ".out");
    Path err = folder.resolve(started.size() + ".err");
    ProcessBuilder command =
        new ProcessBuilder(
                Stream.concat(Stream.of("bin/cuvee"), Stream.of(arguments).map(Object::toString))
                    .toList())
            .redirectOutput(out.toFile())
            .redirectError(err.toFile());
    command.environment().put("JAVA_HOME", System.getProperty("java.home"));
    command.environment().put("CUVEE_JAVA_OPTS", "-Xmx512m -Djava.io.tmpdir=" + temporaryFiles);
    // Far from UTC, and not by whole hours: no answer may depend on it.
    command.environment().put("TZ", "Asia/Kathmandu");
    command.environment().putAll(environment);
    CuveeProcess process = new CuveeProcess(command.start(), out, err);
    started.add(process);
    return process;
  }

  /** The processes' {@code java.io.tmpdir}. */
  Path temporaryFiles() {
    return temporaryFiles;
  }

  @Override
  public void close() {
    for (CuveeProcess running : started) {
      running.process().descendants().forEach(ProcessHandle::destroyForcibly);
      running.kill();
    }
  }
}
