package dev.cuvee.it.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Stopwatch;
import com.google.common.math.Quantiles;
import dev.cuvee.cli.Shell;
import dev.cuvee.cli.client.ControllerClient;
import dev.cuvee.cli.client.TableSize;
import dev.cuvee.ingest.job.FileFinder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/**
 * Times a run of the folder task that finds 100 new files beside many loaded ones, and a run with
 * the 100 alone. {@code -Dfolder.loaded=50000} turns it on.
 */
@EnabledIfSystemProperty(named = "folder.loaded", matches = "\\d+")
class FolderTaskSpeedTest {
  private static final int NEW_FILES = 100;
  private static final int ROUNDS = 7;
  private static final Instant START = Instant.parse("2024-01-01T00:00:00Z");

  @TempDir static Path base;

  @RegisterExtension
  static final SharedCluster CLUSTER =
      new SharedCluster(() -> Map.of("minion.ingestion.allowedDirs", base.toString()));

  private final Shell cuvee = new Shell("--controller", CLUSTER.url());
  private final ControllerClient rest = new ControllerClient(CLUSTER.url());
  private int written;

  @Test
  void newFilesBesideLoadedOnes() throws IOException {
    int loaded = Integer.getInteger("folder.loaded");
    int rows = Integer.getInteger("folder.rows", 1_000);
    create("large", loaded, 1);
    long firstMs = load("large");
    List<Long> alone = new ArrayList<>();
    List<Long> beside = new ArrayList<>();
    List<Long> listing = new ArrayList<>();
    for (int round = 0; round < ROUNDS; round++) {
      create("small" + round, NEW_FILES, rows);
      alone.add(load("small" + round));
      write("large", NEW_FILES, rows);
      beside.add(load("large"));
      listing.add(list("large"));
    }

    assertThat(TableSize.of(rest, "large").rows())
        .isEqualTo(loaded + (long) ROUNDS * NEW_FILES * rows);
    Quantiles.ScaleAndIndex median = Quantiles.median();
    System.out.printf(
        "Folder task, in ms: first load of %d files %d; %d new files of %d rows alone %s, beside them %s; listing %s. Ratio of the medians, without listing: %.2f%n",
        loaded,
        firstMs,
        NEW_FILES,
        rows,
        alone,
        beside,
        listing,
        (median.compute(beside) - median.compute(listing)) / median.compute(alone));
  }

  private void create(String table, int files, int rows) throws IOException {
    Path sample = Shell.write(base.resolve("sample.csv"), "ts,n", START + ",1");
    cuvee.ok("table", "create", table, "--from", sample);
    write(table, files, rows);
  }

  private void write(String table, int files, int rows) throws IOException {
    for (int file = 0; file < files; file++, written++) {
      StringBuilder text = new StringBuilder("ts,n");
      for (int row = 0; row < rows; row++) {
        text.append('\n')
            .append(START.plusSeconds(60L * written + row % 60))
            .append(',')
            .append(row);
      }
      Path path = base.resolve("%s/%d/%d.csv".formatted(table, written / 1_000, written));
      Shell.write(path, text.toString());
    }
  }

  /** The names, and each file's size and time. */
  private static long list(String table) throws IOException {
    Stopwatch watch = Stopwatch.createStarted();
    for (Path file : FileFinder.list(base.resolve(table), true)) {
      Files.size(file);
    }
    return watch.elapsed().toMillis();
  }

  private long load(String table) throws IOException {
    ObjectNode request =
        JsonNodeFactory.instance
            .objectNode()
            .put("taskType", "SegmentGenerationAndPushTask")
            .put("tableName", table);
    request.putObject("taskConfigs").put("inputDirURI", base.resolve(table).toString());
    Stopwatch watch = Stopwatch.createStarted();
    String task = rest.post("/tasks/execute", request).path(table + "_OFFLINE").asText();
    String state =
        await()
            .atMost(Duration.ofMinutes(30))
            .pollInterval(Duration.ofMillis(10))
            .until(
                () -> rest.get("/tasks/task/" + task + "/state").asText(),
                now -> now.matches("COMPLETED|FAILED"));
    assertThat(state).isEqualTo("COMPLETED");
    return watch.elapsed().toMillis();
  }
}
