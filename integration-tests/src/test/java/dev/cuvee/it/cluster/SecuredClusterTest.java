package dev.cuvee.it.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Maps;
import com.google.common.collect.ObjectArrays;
import dev.cuvee.cli.Shell;
import dev.cuvee.cli.client.ControllerClient;
import dev.cuvee.cli.client.LoginOptions;
import dev.cuvee.cli.server.Lifetime;
import dev.cuvee.cli.server.Servers;
import dev.cuvee.proto.SnapshotRequest;
import dev.cuvee.proto.client.Cluster;
import dev.cuvee.proto.client.ControllerLink;
import dev.cuvee.proto.security.Certificate;
import dev.cuvee.proto.security.Security;
import dev.cuvee.proto.security.Tls;
import dev.cuvee.proto.security.ZooKeeperGuard;
import io.grpc.health.v1.HealthCheckRequest;
import io.grpc.health.v1.HealthCheckResponse.ServingStatus;
import io.grpc.health.v1.HealthGrpc;
import io.grpc.reflection.v1.ServerReflectionGrpc;
import java.io.IOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.net.ssl.HttpsURLConnection;
import org.apache.curator.framework.CuratorFramework;
import org.apache.zookeeper.KeeperException.NoAuthException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;

/** A cluster with users, a secret, ZooKeeper's ACLs and TLS. */
class SecuredClusterTest {
  private static final Lifetime CLUSTER = new Lifetime();
  private static final Map<String, String> SETTINGS = new HashMap<>();
  private static final String PASSWORD = "pässword: one";
  private static final String TOKEN = "a-token-for-reading";
  private static final String READER = "Bearer " + TOKEN;
  private static final Duration PATIENCE = Duration.ofMinutes(1);
  @TempDir static Path base;
  private static Servers.Addresses at;
  private static Certificate certificate;
  private static Path files;

  @BeforeAll
  static void startCluster() throws Exception {
    certificate = Certificate.in(base);
    SETTINGS.put("controller.port", "0");
    SETTINGS.put("security.user.ann.password", PASSWORD);
    SETTINGS.put("security.user.ann.role", "admin");
    SETTINGS.put("security.user.bob.password", "pw");
    SETTINGS.put("security.user.bob.token", TOKEN);
    SETTINGS.put("security.clusterSecret", "the-cluster's-secret");
    SETTINGS.put("security.zookeeper.password", "keeper");
    SETTINGS.put("security.tls.certFile", certificate.cert().toString());
    SETTINGS.put("security.tls.keyFile", certificate.key().toString());
    SETTINGS.put("security.tls.caFile", certificate.cert().toString());
    at = new Servers(SETTINGS, CLUSTER).startAll(base.resolve("cluster"));

    files = base.resolve("files");
    Path first = Shell.write(files.resolve("a.csv"), "time,shop,n", "2024-03-01 10:00,x,1");
    Shell.write(files.resolve("b.csv"), "time,shop,n", "2024-03-01 11:00,y,2");
    for (String table : List.of("sales", "jobs", "secrets")) {
      admin().ok("table", "create", table, "--from", first);
    }
  }

  @AfterAll
  static void stopCluster() {
    CLUSTER.close();
  }

  @Test
  void anAdminLoadsAndMergesAndAReaderQueries() {
    admin().ok("ingest", "sales", files);
    assertThat(admin().ok("schedule", "sales", "--wait")).contains("After   segments: 1, rows: 2");
    assertThat(shell("--auth-token", TOKEN).ok("sql", "select sum(n) * 111 from sales"))
        .contains("333");
  }

  @Test
  void aReaderChangesNothing() throws IOException {
    Shell reader = shell("-user", "bob", "-password", "pw");
    assertThat(reader.refused("table", "delete", "jobs", "--yes")).contains("may only read");
    assertThat(reader.ok("table", "list")).contains("jobs");
    assertThat(reader.json("preview", "sales").path("tableName").asText()).startsWith("sales");
    for (String path : List.of("/periodictask/run", "/periodictask/run/")) {
      assertThat(status(at.controller() + path + "?taskname=RetentionManager", READER))
          .isEqualTo(403);
    }
    for (String path :
        List.of("/periodictask/%72un", "/periodictask/run;x", "/x/../periodictask/run")) {
      assertThat(status(at.controller() + path + "?taskname=RetentionManager", READER))
          .isIn(400, 403, 404);
    }
  }

  @Test
  void aReadersLargeUploadIsToldWhyItFails() {
    ControllerClient reader = client("--auth-token=" + TOKEN);
    assertThatThrownBy(
            () ->
                reader.send(
                    "POST", "/v2/segments", "application/zip", out -> out.write(new byte[8 << 20])))
        .hasMessageContaining("may only read");
  }

  @Test
  void withoutCredentialsOnlyHealthAnswers() throws IOException {
    assertThat(shell().refused("table", "list")).contains("asks for credentials");
    assertThat(shell("--user", "ann", "--password", "hunter2").refused("table", "list"))
        .contains("does not accept")
        .doesNotContain("hunter2");
    for (String server : List.of(at.controller(), at.broker())) {
      assertThat(status(server + "/health", "")).isEqualTo(200);
      assertThat(status(server + "/metrics", "")).isEqualTo(401);
      assertThat(status(server + "/metrics", READER + "x")).isEqualTo(401);
      assertThat(status(server + "/metrics", READER)).isEqualTo(200);
    }
    assertThat(status(at.broker() + "/query/sql?sql=x", "")).isEqualTo(401);
  }

  @Test
  void aStandbyPassesOnTheCallersRights() throws Exception {
    Map<String, String> settings = new HashMap<>(SETTINGS);
    settings.put("controller.zk.str", at.zooKeeper());
    settings.put("controller.data.dir", base.resolve("cluster/segments").toString());
    try (Lifetime lifetime = new Lifetime()) {
      String standby = new Servers(settings, lifetime).startController();
      assertThat(status(standby + "/tables/jobs", READER)).isEqualTo(200);
      assertThat(status(standby + "/tables/jobs", "")).isEqualTo(401);
      assertThat(status(standby + "/periodictask/run", READER)).isEqualTo(403);

      Shell admin = shellAt(standby, "--user", "ann", "--password", PASSWORD);
      admin.ok("table", "create", "forwarded", "--from", files);
      assertThat(admin.ok("ingest", "forwarded", files)).contains("2 added");
      assertThat(
              shellAt(standby, "--auth-token", TOKEN)
                  .ok("sql", "select sum(n) * 111 from forwarded"))
          .contains("333");
    }
  }

  @Test
  void aJobSpecsTokenIsSent() throws IOException {
    String ann =
        Base64.getEncoder().encodeToString(("ann:" + PASSWORD).getBytes(StandardCharsets.UTF_8));
    Path spec =
        Shell.write(
            base.resolve("job.yml"),
            "jobType: SegmentCreationAndTarPush",
            "inputDirURI: " + files,
            "outputDirURI: " + base.resolve("out"),
            "recordReaderSpec: {dataFormat: csv}",
            "tableSpec: {tableName: jobs, schemaURI: '" + at.controller() + "/schemas/jobs'}",
            "authToken: Basic " + ann.replace("=", ""));
    assertThat(shell().ok("LaunchDataIngestionJob", "-jobSpecFile", spec)).contains("2 added");
  }

  @Test
  void aTablesSecretsAreNotShownAndOutliveAnEdit() throws IOException {
    ControllerClient rest = client("--user=ann", "--password=" + PASSWORD);
    ObjectNode config = (ObjectNode) rest.get("/tables/secrets").path("OFFLINE");
    config.withObject("/metadata/customConfigs").put("input.fs.prop.secretKey", "hunter2");
    assertThat(rest.put("/tables/secrets", config).toString()).doesNotContain("hunter2");
    rest.post("/cluster/configs", config.objectNode().put("db.password", "hunter2"));

    for (String path : List.of("/tables/secrets", "/tableConfigs/secrets", "/cluster/configs")) {
      assertThat(rest.get(path).toString()).contains("*****").doesNotContain("hunter2");
    }
    JsonNode shown = rest.get("/tables/secrets").path("OFFLINE");
    rest.put("/tables/secrets", shown);
    try (ControllerLink link = ControllerLink.open(cluster("cuvee", SETTINGS))) {
      await()
          .atMost(PATIENCE)
          .ignoreExceptions()
          .until(() -> storedConfig(link).contains("hunter2"));
    }
  }

  @Test
  void grpcRefusesAnyOtherSecret() {
    Map<String, String> none = Maps.filterKeys(SETTINGS, key -> !key.endsWith("clusterSecret"));
    Map<String, String> wrong = new HashMap<>(none);
    wrong.put("security.clusterSecret", "another-cluster's-secret");
    for (Map<String, String> settings : List.of(none, wrong)) {
      try (ControllerLink link = ControllerLink.open(cluster("cuvee", settings))) {
        assertRefused(link, "UNAUTHENTICATED");
        assertThatThrownBy(() -> health(link)).hasMessageContaining("UNAUTHENTICATED");
        assertThatThrownBy(
                () ->
                    ServerReflectionGrpc.newBlockingV2Stub(link.control())
                        .serverReflectionInfo()
                        .read())
            .hasMessageContaining("UNAUTHENTICATED");
      }
    }
    try (ControllerLink link = ControllerLink.open(cluster("cuvee", SETTINGS))) {
      await()
          .atMost(PATIENCE)
          .ignoreExceptions()
          .until(() -> health(link) == ServingStatus.SERVING);
    }
  }

  @Test
  void clientsRefuseACertificateThatTheyDoNotTrust() {
    Shell untrusting = new Shell("--controller", at.controller(), "--auth-token", TOKEN);
    assertThat(untrusting.run("table", "list")).isEqualTo(3);
    assertThat(untrusting.err).contains("--ca-file");

    Map<String, String> noCa = Maps.filterKeys(SETTINGS, key -> !key.endsWith("caFile"));
    try (ControllerLink link = ControllerLink.open(cluster("cuvee", noCa))) {
      assertRefused(link, "SSLHandshakeException");
    }
  }

  @Test
  void noZnodeIsOpenToOthers() throws Exception {
    try (CuratorFramework owner = cluster("cuvee", SETTINGS).connect();
        CuratorFramework other = cluster("cuvee", Map.of()).connect()) {
      // A znode may go during the walk.
      await()
          .atMost(PATIENCE)
          .ignoreExceptions()
          .untilAsserted(() -> assertClosed("/cuvee", owner, other));
      assertThatThrownBy(() -> ZooKeeperGuard.checkAccess(other, "/cuvee", Security.NONE))
          .hasMessageContaining("security.zookeeper.password");
    }
  }

  @Test
  void aCatalogFromBeforeThePasswordIsClosedToo() throws Exception {
    Cluster secured = cluster("older", SETTINGS);
    try (CuratorFramework owner = secured.connect();
        CuratorFramework other = cluster("older", Map.of()).connect()) {
      other.create().creatingParentsIfNeeded().forPath("/older/catalog/7/record");
      ZooKeeperGuard.checkAccess(owner, "/older", secured.security());
      assertClosed("/older", owner, other);
    }
  }

  private static void assertClosed(String path, CuratorFramework owner, CuratorFramework other)
      throws Exception {
    assertThatThrownBy(() -> other.getData().forPath(path))
        .as(path)
        .isInstanceOf(NoAuthException.class);
    for (String child : owner.getChildren().forPath(path)) {
      assertClosed(path + "/" + child, owner, other);
    }
  }

  /** Until the link has found the leader, a call fails for that reason instead. */
  private static void assertRefused(ControllerLink link, String cause) {
    await()
        .atMost(PATIENCE)
        .untilAsserted(
            () -> assertThatThrownBy(() -> storedConfig(link)).hasStackTraceContaining(cause));
  }

  private static ServingStatus health(ControllerLink link) {
    return HealthGrpc.newBlockingStub(link.control())
        .check(HealthCheckRequest.getDefaultInstance())
        .getStatus();
  }

  private static String storedConfig(ControllerLink link) {
    return link.catalog()
        .getSnapshot(SnapshotRequest.newBuilder().setTable("secrets").build())
        .getTableConfigJson();
  }

  private static Cluster cluster(String name, Map<String, String> settings) {
    return new Cluster(at.zooKeeper(), name, Security.from(settings));
  }

  private static ControllerClient client(String... credentials) {
    String[] flags = ObjectArrays.concat(credentials, "--ca-file=" + certificate.cert());
    return new ControllerClient(
        at.controller(), CommandLine.populateCommand(new LoginOptions(), flags).login(null));
  }

  private static Shell admin() {
    return shell("--user", "ann", "--password", PASSWORD);
  }

  private static Shell shell(String... credentials) {
    return shellAt(at.controller(), credentials);
  }

  private static Shell shellAt(String controller, String... credentials) {
    String[] where = {"--controller", controller, "--ca-file", certificate.cert().toString()};
    return new Shell(ObjectArrays.concat(where, credentials, String.class));
  }

  private static int status(String url, String authorization) throws IOException {
    var call = (HttpsURLConnection) URI.create(url).toURL().openConnection();
    call.setSSLSocketFactory(Tls.trusting(certificate.cert()));
    if (!authorization.isEmpty()) {
      call.setRequestProperty("Authorization", authorization);
    }
    try {
      return call.getResponseCode();
    } finally {
      call.disconnect();
    }
  }
}
