package dev.cuvee.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LibraryExampleTest {
  @Test
  void theExampleNeedsOnlyThisModuleAndItsDependencies(@TempDir Path folder) throws Exception {
    String dependencies = Files.readString(Path.of("target/runtime.classpath")).strip();
    Process java =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--class-path=target/classes" + File.pathSeparator + dependencies,
                "../examples/library/Segments.java",
                "../examples/page-views",
                folder.toString())
            .redirectErrorStream(true)
            .start();

    String printed = new String(java.getInputStream().readAllBytes(), UTF_8);

    assertThat(java.waitFor()).as(printed).isZero();
    assertThat(dependencies).doesNotContain("junit", "duckdb", "grpc", "zookeeper");
    assertThat(printed.lines())
        .containsSubsequence(
            "written.parquet: 2 rows, 42 views",
            "  /home 40",
            "  /docs 2",
            "built.parquet: 5 rows, 35 views",
            "  /home 12");
  }
}
