package dev.cuvee.benchmarks.run;

import dev.cuvee.format.page.ChunkEncoder;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** Starts Polars in Node.js, which finds its npm package by {@code NODE_PATH}. */
public final class Polars {
  /** Its two engines. Which is faster depends on the workload. */
  static final List<String> MODES = List.of("streaming", "in-memory");

  private Polars() {}

  /** The npm package's version. Empty if that or Node.js is missing. */
  public static Optional<String> version() throws InterruptedException {
    var command = new ProcessBuilder("node", "-p", "require('nodejs-polars').version");
    try {
      Process node = command.redirectError(Redirect.DISCARD).start();
      String version = new String(node.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
      return node.waitFor() == 0 ? Optional.of(version.strip()) : Optional.empty();
    } catch (IOException e) {
      return Optional.empty();
    }
  }

  static ProcessBuilder command(Path home, String jobFile, String mode) {
    String script = home.resolve("benchmarks/src/main/js/polars-peer.js").toString();
    return new ProcessBuilder(
        "node", script, jobFile, mode, String.valueOf(ChunkEncoder.ZSTD_LEVEL));
  }
}
