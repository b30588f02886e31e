package dev.cuvee.benchmarks.run;

import dev.cuvee.format.page.ChunkEncoder;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** Starts Polars, in the Python that the environment names. */
public final class Polars {
  public static final String PYTHON_VARIABLE = "CUVEE_PYTHON";
  public static final String PYTHON = System.getenv().getOrDefault(PYTHON_VARIABLE, "python3");

  /** Its two engines. Which is faster depends on the workload. */
  static final List<String> MODES = List.of("streaming", "in-memory");

  private Polars() {}

  /** Empty if there is no such Python, or it has no Polars. */
  public static Optional<String> version() throws InterruptedException {
    var command = new ProcessBuilder(PYTHON, "-c", "import polars; print(polars.__version__)");
    try {
      Process python = command.redirectError(Redirect.DISCARD).start();
      String version = new String(python.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
      return python.waitFor() == 0 ? Optional.of(version.strip()) : Optional.empty();
    } catch (IOException e) {
      return Optional.empty();
    }
  }

  static ProcessBuilder command(Path home, String jobFile, String mode) {
    String script = home.resolve("benchmarks/src/main/python/polars_peer.py").toString();
    return new ProcessBuilder(
        PYTHON, script, jobFile, mode, String.valueOf(ChunkEncoder.ZSTD_LEVEL));
  }
}
