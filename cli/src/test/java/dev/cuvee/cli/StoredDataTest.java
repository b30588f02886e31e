package dev.cuvee.cli;

import static com.google.common.io.RecursiveDeleteOption.ALLOW_INSECURE;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.io.MoreFiles;
import dev.cuvee.cli.client.ControllerClient;
import dev.cuvee.cli.server.Lifetime;
import dev.cuvee.cli.server.Servers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a cluster has stored comes back, from a backup and from a folder of an earlier release. */
class StoredDataTest {
  private final Lifetime cluster = new Lifetime();
  @TempDir private Path folder;
  private Shell cuvee;
  private ControllerClient rest;

  @AfterEach
  void stop() {
    cluster.close();
  }

  @Test
  void aBackupRebuildsTheCatalogAfterZooKeeperIsLost() throws Exception {
    start();
    Path first = Shell.write(folder.resolve("in/a.csv"), "time,n", "2024-03-01 10:00,1");
    Path second = Shell.write(folder.resolve("in/b.csv"), "time,n", "2024-03-01 11:00,2");
    cuvee.ok("table", "create", "t", "--from", first);
    cuvee.ok("ingest", "t", first, second);
    List<Path> inputs = files();
    cuvee.ok("schedule", "t", "--wait");
    Path merged = files().stream().filter(file -> !inputs.contains(file)).findAny().orElseThrow();
    Path backup = folder.resolve("saved");
    cuvee.ok("backup", backup);
    JsonNode watermarks = rest.get("/tasks/MergeRollupTask/t/metadata");
    assertThat(cuvee.refused("backup", backup)).contains("exists");
    assertThat(cuvee.refused("restore", backup)).contains("only into an empty cluster");
    cuvee.ok("ingest", "t", Shell.write(folder.resolve("c.csv"), "time,n", "2024-03-02 10:00,4"));

    cluster.close();
    MoreFiles.deleteRecursively(folder.resolve("data/zookeeper"), ALLOW_INSECURE);
    Files.delete(inputs.get(0));
    Path aside = Files.move(merged, folder.resolve(merged.getFileName()));
    start();

    byte[] bytes = Files.readAllBytes(backup);
    Path cut = Files.write(folder.resolve("cut"), Arrays.copyOf(bytes, bytes.length - 3));
    assertThat(cuvee.refused("restore", cut)).contains("cut short");
    assertThat(cuvee.refused("restore", first)).contains("not a backup");
    assertThat(cuvee.refused("restore", backup)).contains("1 of", "t/" + merged.getFileName());
    assertThat(rest.get("/schemas")).isEmpty();

    Path trash = Files.createDirectories(folder.resolve("data/segments/Deleted_Segments/t"));
    Files.move(aside, trash.resolve(merged.getFileName()));
    assertThat(cuvee.ok("restore", backup)).contains("segments: 1, rows: 2", "does not name: 1");
    assertThat(merged).exists();
    assertThat(rest.get("/tasks/MergeRollupTask/t/metadata")).isEqualTo(watermarks);
    assertThat(cuvee.json("ingest", "t", first, second).findValuesAsText("outcome"))
        .containsExactly("unchanged", "unchanged");
    assertThat(rows("select count(*), sum(n) from t")).isEqualTo("[[2,3]]");
  }

  private void start() throws Exception {
    String url =
        new Servers(Map.of("controller.port", "0"), cluster)
            .startAll(folder.resolve("data"))
            .controller();
    cuvee = new Shell("--controller", url);
    rest = new ControllerClient(url);
  }

  private String rows(String query) throws IOException {
    return cuvee.json("sql", query).at("/resultTable/rows").toString().replaceAll("\\.0\\b", "");
  }

  private List<Path> files() throws IOException {
    try (Stream<Path> files = Files.list(folder.resolve("data/segments/t"))) {
      return files.toList();
    }
  }
}
