package dev.cuvee.it.cluster;

import static dev.cuvee.controller.state.deepstore.S3Relay.Fault.CUT;
import static dev.cuvee.controller.state.deepstore.S3Relay.Fault.EXPIRED;
import static dev.cuvee.controller.state.deepstore.S3Relay.Fault.SLOW_DOWN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.io.MoreFiles;
import dev.cuvee.cli.Shell;
import dev.cuvee.cli.client.ControllerClient;
import dev.cuvee.cli.server.Lifetime;
import dev.cuvee.cli.server.Servers;
import dev.cuvee.controller.state.deepstore.S3Relay;
import dev.cuvee.controller.state.deepstore.S3Server;
import dev.cuvee.proto.FileRange;
import dev.cuvee.proto.client.Cluster;
import dev.cuvee.proto.client.ControllerLink;
import dev.cuvee.proto.client.SegmentTransfer;
import dev.cuvee.proto.security.Security;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A whole cluster whose deep store is in S3. */
class S3ClusterTest {
  private static final String DATA_DIR = "s3://bucket/some/prefix";

  @TempDir Path folder;
  private S3Server s3;
  private Path root;

  @BeforeEach
  void startServer() throws IOException {
    s3 = new S3Server(folder.resolve("s3"));
    root = s3.bucket.resolve("some/prefix");
  }

  @AfterEach
  void stopServer() {
    s3.close();
  }

  @Test
  void aClusterLoadsMergesAnswersRetiresAndIsRestoredWhileBytesBypassTheController()
      throws Exception {
    Path backup = folder.resolve("backup");
    Map<String, String> settings;
    try (S3Relay relay = new S3Relay(s3.port)) {
      settings = S3Server.settings(relay.port());
      settings.put("controller.data.dir", DATA_DIR);
      settings.put("controller.port", "0");
      try (Lifetime cluster = new Lifetime()) {
        Servers.Addresses at = new Servers(settings, cluster).startAll(folder.resolve("first"));
        Shell cuvee = new Shell("--controller", at.controller());
        cuvee.ok("table", "create", "t", "--from", csv(0));
        cuvee.ok("ingest", "t", csv(0), csv(1));
        ControllerClient rest = new ControllerClient(at.controller());
        JsonNode input = rest.get("/tables/t/snapshot").at("/segments/0");
        String inputFile = input.get("uri").asText().substring((DATA_DIR + "/t/").length());

        relay.presignedBytes.set(0);
        relay.controllerBytes.set(0);
        relay.nextGets.addAll(List.of(EXPIRED, CUT, SLOW_DOWN));
        relay.nextPuts.addAll(List.of(CUT, EXPIRED, SLOW_DOWN));
        assertThat(cuvee.ok("schedule", "t", "--wait")).contains("After   segments: 1, rows: 40");
        assertThat(cuvee.ok("sql", "select count(distinct word) + 1 from t")).contains("40001");
        assertThat(relay.nextGets).isEmpty();
        assertThat(relay.nextPuts).isEmpty();
        long tableBytes = rest.get("/tables/t/snapshot").at("/segments/0/bytes").asLong();
        // The minion read the table and wrote it, and the broker read it.
        assertThat(relay.presignedBytes).hasValueGreaterThan(3 * tableBytes);
        assertThat(relay.controllerBytes).hasValueLessThan(tableBytes / 5);

        rest.get("/periodictask/run?taskname=RetentionManager");
        Path trashed = root.resolve("Deleted_Segments/t/" + inputFile);
        assertThat(root.resolve("t").toFile().list()).hasSize(1);
        ByteArrayOutputStream download = new ByteArrayOutputStream();
        rest.download("GET", "/segments/t/" + inputFile, download);
        assertThat(trashed).hasBinaryContent(download.toByteArray());
        checkFetches(at, inputFile, download.toByteArray());
        cuvee.ok("backup", backup);
      }
    }
    settings.putAll(S3Server.settings(s3.port));
    try (Lifetime cluster = new Lifetime()) {
      Servers.Addresses at = new Servers(settings, cluster).startAll(folder.resolve("second"));
      Shell cuvee = new Shell("--controller", at.controller());
      assertThat(cuvee.ok("restore", backup)).contains("segments: 1, rows: 40");
      assertThat(cuvee.ok("compact", "t", "--segment-granularity", "hour", "--wait"))
          .contains("segments: 2");
      assertThat(cuvee.ok("sql", "select count(distinct word) + 1 from t")).contains("40001");
      checkQuarantine(cuvee, at);
      cuvee.ok("table", "create", "later", "--from", csv(0));
      cuvee.ok("ingest", "later", csv(0));
    }
    Path loaded = MoreFiles.listFiles(root.resolve("later")).get(0);
    Files.copy(loaded, loaded.resolveSibling("stray-" + loaded.getFileName()));
    try (Lifetime cluster = new Lifetime()) {
      Servers.Addresses at = new Servers(settings, cluster).startAll(folder.resolve("third"));
      assertThat(new Shell("--controller", at.controller()).ok("restore", "--table", "later"))
          .contains("segments: 1, rows: 20", "does not name: 1");
      assertThat(root.resolve("Unsettled.Segments/later/stray-" + loaded.getFileName())).exists();
    }
  }

  private void checkQuarantine(Shell cuvee, Servers.Addresses at) throws IOException {
    String snapshot = new ControllerClient(at.controller()).get("/tables/t/snapshot").toString();
    Path object;
    try (Stream<Path> objects = Files.list(root.resolve("t"))) {
      object =
          objects
              .filter(o -> snapshot.contains(o.getFileName().toString()))
              .findAny()
              .orElseThrow();
    }
    byte[] whole = Files.readAllBytes(object);
    byte[] flipped = whole.clone();
    flipped[whole.length / 2] ^= 1;
    Files.write(object, flipped);
    assertThat(cuvee.run("compact", "t", "--segment-granularity", "day", "--wait")).isOne();
    assertThat(cuvee.err).contains("is quarantined: column 'word' fails its checksum");
    assertThat(cuvee.run("verify", "t")).isOne();

    Files.write(object, whole);
    assertThat(cuvee.ok("verify", "t")).contains("segments: 2, rows: 40000");
  }

  /** A file in the trash can be fetched, but not through the controller. */
  private static void checkFetches(Servers.Addresses at, String file, byte[] content)
      throws IOException {
    Cluster cluster = new Cluster(at.zooKeeper(), Cluster.DEFAULT_NAME, Security.from(Map.of()));
    try (ControllerLink link = ControllerLink.open(cluster)) {
      FileRange range = FileRange.newBuilder().setFile(file).setOffset(7).setLength(1).build();
      List<Byte> fetched = new ArrayList<>();
      link.segments()
          .fetch("t", List.of(range), (index, offset, bytes) -> fetched.add(bytes.get()));
      assertThat(fetched).containsExactly(content[7]);

      Map<FileRange, String> complaints =
          Map.of(
              range.toBuilder().setLength(content.length).build(), "cut short",
              range.toBuilder().setFile("absent").build(), "no such file",
              range.toBuilder().setFile("../x").build(), "cannot name");
      complaints.forEach(
          (wrong, complaint) ->
              assertThatIOException()
                  .isThrownBy(() -> link.segments().fetch("t", List.of(wrong), (i, o, b) -> {}))
                  .withMessageContaining(complaint)
                  .withMessageNotContaining("X-Amz"));
      SegmentTransfer relayed = new SegmentTransfer(link.control(), false);
      assertThatIOException()
          .isThrownBy(() -> relayed.fetch("t", List.of(range), (i, o, b) -> {}))
          .withMessageContaining("UNIMPLEMENTED");
    }
  }

  private Path csv(int hour) throws IOException {
    Random random = new Random(hour);
    List<String> lines = new ArrayList<>(List.of("time,word,n"));
    for (int row = 0; row < 20_000; row++) {
      lines.add(
          "2024-03-01 1%d:00,w%s,1"
              .formatted(hour, new UUID(random.nextLong(), random.nextLong())));
    }
    return Files.write(folder.resolve(hour + ".csv"), lines);
  }
}
