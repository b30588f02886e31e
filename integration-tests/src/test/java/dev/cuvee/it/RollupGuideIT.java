package dev.cuvee.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.common.collect.MoreCollectors;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The answers that docs/rollups.md shows are those of pandas on the raw files. {@link ManualIT}
 * checks that they are also what the rolled-up table gives.
 */
@Tag("long")
class RollupGuideIT {
  private static final String EXAMPLE = "examples/request-logs/";

  @Test
  void theShownAnswersAreThoseOfPandas(@TempDir Path logs) throws Exception {
    String python = System.getenv("CUVEE_PYTHON");
    assumeTrue(python != null, "CUVEE_PYTHON names a Python with pandas");
    String shown =
        Page.read(Path.of("docs/rollups.md")).shellBlocks().stream()
            .filter(block -> block.commands().startsWith("questions="))
            .flatMap(block -> block.shownOutput().stream())
            .collect(MoreCollectors.onlyElement());

    run(
        "",
        System.getProperty("java.home") + "/bin/java",
        EXAMPLE + "Generate.java",
        logs.toString());
    assertThat(run(shown, python, EXAMPLE + "check.py", logs.toString()).lines())
        .filteredOn(line -> line.endsWith(" ok"))
        .as("eight answers for each of three services")
        .hasSize(24);
  }

  private static String run(String input, String... command)
      throws IOException, InterruptedException {
    Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
    try (OutputStream stdin = process.getOutputStream()) {
      stdin.write(input.getBytes(UTF_8));
    }
    String printed = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(printed).isZero();
    return printed;
  }
}
