package dev.cuvee.it.lake;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cuvee.cli.Shell;
import dev.cuvee.cli.client.ControllerClient;
import dev.cuvee.cli.server.Lifetime;
import dev.cuvee.cli.server.Servers;
import dev.cuvee.iceberg.lake.AllowedPlaces;
import dev.cuvee.iceberg.lake.LakeCatalog;
import dev.cuvee.iceberg.lake.Reach;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A cluster looks after tables in a folder and in S3, whose keys only the catalog has. */
class AttachedTablesTest {
  private static final Lifetime SERVERS = new Lifetime();

  @TempDir static Path folder;
  private static Lake lake;
  private static Lake inS3;
  private static Servers.Addresses cluster;
  private static ControllerClient rest;
  private final Shell cuvee = new Shell("--controller", cluster.controller());

  @BeforeAll
  static void start() throws Exception {
    lake = SERVERS.add(new Lake(folder.resolve("lake"), /* inS3= */ false));
    inS3 = SERVERS.add(new Lake(folder.resolve("cloud"), /* inS3= */ true));
    cluster =
        new Servers(Map.of("controller.port", "0"), SERVERS).startAll(folder.resolve("cluster"));
    rest = new ControllerClient(cluster.controller());
  }

  @AfterAll
  static void stop() {
    SERVERS.close();
  }

  private static Object[] attach(String name, Lake place, Table table, String... settings) {
    return Stream.concat(
            Stream.of("iceberg", "attach", name),
            place.flags(Lake.nameOf(table), settings).stream())
        .toArray();
  }

  private String schedule(String name) throws IOException {
    return cuvee.json("schedule", name, "--wait").path("IcebergTask").asText();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aTableIsCompactedRolledUpAndRestored(boolean s3) throws Exception {
    Lake place = s3 ? inS3 : lake;
    String name = "events_" + s3;
    Events events = new Events(place, 2).add(0, 1).add(0, 1);
    events.rows.deletePositions(events.rows.files().get(0), 0, 1, 2, 3);
    List<String> loaded = events.rows.all();
    cuvee.ok(attach(name, place, events.table));

    assertThat(cuvee.ok("segments", name)).contains("2024-03-02");
    assertThat(cuvee.ok("table", "health", name)).contains("has deletes", "too small");
    assertThat(cuvee.json("preview", name).path("inputSegments").asInt()).isEqualTo(4);
    assertThat(cuvee.ok("schedule", name, "--wait"))
        .contains("Files: 4 to 2, rows: 16 to 12", "After   segments: 2");
    assertThat(events.rows.all()).isEqualTo(loaded);
    assertThat(cuvee.json("table", "health", name).path("healthy").asBoolean()).isTrue();

    cuvee.ok(attach(name, place, events.table, Events.hourlyWith()));
    assertThat(cuvee.ok("preview", name)).contains("Every value of 'id' is erased", "sum(clicks)");
    String task = schedule(name);
    assertThat(events.rows.all())
        .isEqualTo(
            Stream.concat(Events.hourly(0, 1).stream(), Events.hourly(1, 2).stream()).toList());

    events.add(5);
    // The tags alone must keep what the undo needs.
    events.table.expireSnapshots().expireOlderThan(System.currentTimeMillis()).commit();
    assertThat(cuvee.ok("undo", task, "--dry-run")).contains("Back  segments: 2, rows: 12");
    cuvee.ok("undo", task);
    assertThat(events.rows.all()).hasSize(16).containsAll(loaded);
    assertThat(cuvee.json("undo", task).path("outcome").asText()).isEqualTo("ALREADY_UNDONE");

    events.table.refs().keySet().stream()
        .filter(ref -> !ref.equals("main"))
        .forEach(tag -> events.table.manageSnapshots().removeTag(tag).commit());
    events.table.expireSnapshots().expireOlderThan(System.currentTimeMillis()).commit();
    schedule(name);
    assertThat(events.rows.all()).hasSize(14).containsAll(loaded);
    cuvee.ok("resume", name);
    schedule(name);
    assertThat(events.rows.all()).hasSize(6);

    assertThat(cuvee.ok("table", "delete", name)).startsWith("Detached");
    rest.get("/periodictask/run?taskname=RetentionManager");
    assertThat(events.rows.all()).hasSize(6);
  }

  @Test
  void anUndoIsRefusedOnceALaterRollupHasTakenTheRows() throws IOException {
    Events events = new Events(lake, 2).add(0);
    cuvee.ok(attach("twice", lake, events.table, Events.hourlyWith()));
    List<String> loaded = events.rows.all();
    String first = schedule("twice");
    events.add(0);
    String second = schedule("twice");

    assertThat(cuvee.refused("undo", first)).contains("undo that first");
    cuvee.ok("undo", second);
    cuvee.ok("undo", first);
    assertThat(events.rows.all()).hasSize(8).containsAll(loaded);
  }

  @Test
  void aSubtaskWhoseOutcomeWasUnknownIsTriedAgain() throws IOException {
    Events events = new Events(lake, 2).add(0).add(0);
    List<String> loaded = events.rows.all();
    cuvee.ok(attach("unknown", lake, events.table));
    lake.interferences.addAll(Collections.nCopies(3, deliver -> false));
    lake.interferences.add(
        deliver -> {
          deliver.run();
          return false;
        });
    schedule("unknown");

    assertThat(lake.interferences).isEmpty();
    assertThat(events.rows.files()).hasSize(1);
    assertThat(events.rows.all()).isEqualTo(loaded);
  }

  @Test
  void aTimerCompactsItAndThePagesShowIt() throws Exception {
    Events events = new Events(lake, 2).add(0).add(0);
    cuvee.ok(attach("timed", lake, events.table, "schedule=* * * * * ?"));

    await()
        .atMost(Duration.ofMinutes(1))
        .untilAsserted(
            () ->
                assertThat(
                        rest.get("/overview/tables/timed").at("/summary/levels/0/segments").asInt())
                    .isEqualTo(1));
    ByteArrayOutputStream metrics = new ByteArrayOutputStream();
    rest.download("GET", "/metrics", metrics);
    assertThat(metrics.toString(UTF_8)).contains("cuvee_table_segments{table=\"timed\"} 1");
    assertThat(cuvee.ok("table", "list")).containsPattern("timed +1 +8 ");
    cuvee.ok("table", "delete", "timed");
  }

  @Test
  void whatNeedsItsRowsIsRefusedAndItsSecretsStayHidden() throws IOException {
    Events events = new Events(lake, 2).add(0).add(0);
    cuvee.ok(attach("guarded", lake, events.table));
    String task = schedule("guarded");

    assertThat(cuvee.refused("sql", "select count(*) from guarded"))
        .contains("attached Iceberg table");
    assertThat(
            cuvee.refused(
                "ingest", "guarded", Shell.write(folder.resolve("a.csv"), "attached", "x")))
        .contains("attached Iceberg table");
    assertThat(cuvee.refused("purge", "guarded", "--where", "attached = 'x'", "--yes"))
        .contains("attached");
    assertThat(cuvee.refused("undo", task)).contains("changes no rows");
    assertThat(
            cuvee.ok("table", "show", "guarded")
                + rest.get("/tables/guarded")
                + rest.get("/tasks/task/" + task + "/debug?verbosity=1"))
        .contains("catalog.token")
        .doesNotContain(Lake.TOKEN);
    assertThat(
            cuvee.refused(
                "iceberg",
                "attach",
                "other",
                "--uri",
                lake.uri,
                "--table",
                "db.t1",
                "--property",
                "token=env:HOME"))
        .contains("catalog property token");
    assertThat(
            cuvee.refused(
                "iceberg",
                "attach",
                "other",
                "--uri",
                lake.uri,
                "--table",
                "db.t1",
                "--property",
                "io-impl=a.B"))
        .contains("catalog property io-impl");
  }

  @Test
  void aTableThatIsGoneFromItsCatalogIsStillListedAndCanBeDetached() throws IOException {
    Events events = new Events(lake, 2).add(0);
    cuvee.ok(attach("gone", lake, events.table));
    assertThat(cuvee.ok("table", "list")).containsPattern("gone +1 +4 ");
    lake.catalog.dropTable(TableIdentifier.parse(Lake.nameOf(events.table)), /* purge= */ false);

    assertThat(cuvee.ok("table", "list"))
        .containsPattern("gone +\\? ")
        .contains("gone: The catalog has no table");
    assertThat(cuvee.ok("table", "delete", "gone")).startsWith("Detached");
  }

  @Test
  void aNamespaceAttachesEachOfItsTables() throws IOException {
    lake.catalog.createNamespace(Namespace.of("shop"));
    Stream.of("orders", "returns", "no name")
        .forEach(name -> lake.catalog.createTable(TableIdentifier.of("shop", name), Events.SCHEMA));
    JsonNode answer =
        cuvee.json(
            "iceberg",
            "attach",
            "shop",
            "--uri",
            lake.uri,
            "--property",
            "token=" + Lake.TOKEN,
            "--namespace",
            "shop");

    assertThat(answer.path("tables"))
        .map(JsonNode::asText)
        .containsExactly("shop_orders", "shop_returns");
    assertThat(answer.at("/skipped/no name").asText()).contains("not a valid name");
  }

  @Test
  void aClusterReachesOnlyWhatItsOperatorAllows() {
    Reach reach =
        new AllowedPlaces(
            List.of("https://catalog.example/api"),
            List.of("file:///lake", "s3://ours/lake/"),
            /* isStandalone= */ false);
    List.of("https://catalog.example/api", "https://catalog.example/api/v1/oauth/tokens")
        .forEach(reach::checkAddress);
    List.of("/lake/db/a", "file:/lake/db/a", "s3a://ours/lake/a")
        .forEach(location -> reach.checkLocation(location, false));
    reach.checkLocation("s3://theirs/a", true);

    for (String address :
        List.of(
            lake.uri,
            "https://catalog.example/api2",
            "https://catalog.example/api/../admin",
            "https://catalog.example.test/api")) {
      assertThatThrownBy(() -> reach.checkAddress(address))
          .hasMessageContaining("allowedAddresses");
    }
    for (String location : List.of("/lakes/a", "/lake/../etc/a", "s3://ours/other")) {
      assertThatThrownBy(() -> reach.checkLocation(location, false))
          .hasMessageContaining("allowedLocations");
    }
    assertThatThrownBy(() -> new LakeCatalog(lake.uri, lake.properties, reach))
        .hasMessageContaining("allowedAddresses");
  }
}
