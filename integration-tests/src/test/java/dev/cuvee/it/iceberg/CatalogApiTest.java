package dev.cuvee.it.iceberg;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cuvee.cli.Shell;
import dev.cuvee.it.iceberg.SpecClient.Answer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NotAuthorizedException;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.rest.RESTCatalog;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The catalog's calls, errors and credentials, through a standby. */
class CatalogApiTest {
  private static final String TABLES = "/v1/namespaces/default/tables";
  private static CatalogCluster cluster;
  private SpecClient api;

  @BeforeAll
  static void start(@TempDir Path folder) throws Exception {
    cluster = new CatalogCluster(folder, /* inS3= */ false);
    for (String table : List.of("a", "b", "pageViews")) {
      cluster.addTable(
          table,
          "'dateTimeFieldSpecs': [{'name': 'ts', 'dataType': 'TIMESTAMP'}], 'dimensionFieldSpecs': [{'name': 'who', 'dataType': 'STRING'}, {'name': 'tags', 'dataType': 'INT', 'singleValueField': false}]",
          "",
          "");
    }
    cluster.ingest("a", "{'ts': '2024-03-01 10:00:00', 'who': 'x'}");
    cluster.ingest("a", "{'ts': '2024-03-01 11:00:00', 'who': 'y'}");
  }

  @AfterAll
  static void stop() {
    cluster.close();
  }

  @BeforeEach
  void connect() throws IOException {
    api = new SpecClient(cluster.url);
  }

  @Test
  void everyListedReadSucceeds() throws Exception {
    List<String> endpoints =
        api.get("/v1/config?warehouse=any")
            .json()
            .get("endpoints")
            .valueStream()
            .map(JsonNode::asText)
            .filter(call -> !call.endsWith("/sign"))
            .toList();
    assertThat(endpoints).hasSize(6);
    for (String call : endpoints) {
      String path =
          call.substring(call.indexOf('/'))
              .replace("/{prefix}", "")
              .replace("{namespace}", "default")
              .replace("{table}", "a");
      assertThat(api.send(call.startsWith("GET") ? "GET" : "HEAD", path, "").status())
          .as(call)
          .isIn(200, 204);
    }
    assertThat(api.get("/v1/namespaces").json().get("namespaces")).hasToString("[[\"default\"]]");
    assertThat(api.get("/v1/namespaces?parent=default").json().get("namespaces")).isEmpty();
    assertThat(api.get(TABLES + "/pageviews").json().at("/metadata/snapshots")).isEmpty();
    assertThat(api.get(TABLES + "/a").json().at("/metadata/snapshots")).hasSize(2);
    assertThat(api.get(TABLES + "/a").json().at("/metadata/properties/gc.enabled").asText())
        .isEqualTo("false");
    assertThat(api.get(TABLES + "/a?snapshots=refs").json().at("/metadata/snapshots")).hasSize(1);
  }

  @Test
  void onlyAClientThatKnowsOurEncodingsKeepsItsVectorizedReader() throws Exception {
    String property = "/metadata/properties/read.parquet.vectorization.enabled";
    assertThat(
            api.get(TABLES + "/a", "X-Client-Version", "Apache Iceberg 1.10.2 (commit abc)")
                .json()
                .at(property)
                .asText())
        .isEqualTo("false");
    assertThat(
            api.get(TABLES + "/a", "X-Client-Version", "Apache Iceberg 1.12.0 (commit abc)")
                .json()
                .at(property)
                .isMissingNode())
        .isTrue();
  }

  @Test
  void tablesComeInPages() throws Exception {
    JsonNode first = api.get(TABLES + "?pageToken=&pageSize=2").json();
    JsonNode last =
        api.get(TABLES + "?pageSize=2&pageToken=" + first.get("next-page-token").asText()).json();

    assertThat(first.findValuesAsText("name")).containsExactly("a", "b");
    assertThat(last.findValuesAsText("name")).containsExactly("pageViews");
    assertThat(last.get("next-page-token").isNull()).isTrue();
    assertThat(api.get(TABLES + "?pageSize=1").json().get("identifiers")).hasSize(3);
    Map<String, String> paging = cluster.readerProperties();
    paging.put("rest-page-size", "1");
    assertThat(cluster.connect(paging).listTables(Namespace.of("default")))
        .extracting(TableIdentifier::name)
        .containsExactly("a", "b", "pageViews");
  }

  @Test
  void mistakesGetIcebergsErrors() throws Exception {
    assertThat(api.get(TABLES + "/none").errorType()).isEqualTo("NoSuchTableException");
    assertThat(api.get("/v1/namespaces/default%1Fa/tables/snapshots").errorType())
        .isEqualTo("NoSuchTableException");
    assertThat(api.send("HEAD", TABLES + "/none", "").status()).isEqualTo(404);
    assertThat(api.send("HEAD", "/v1/namespaces/none", "").status()).isEqualTo(404);
    for (String path :
        List.of(
            "/v1/namespaces/none", "/v1/namespaces/none/tables", "/v1/namespaces?parent=none")) {
      assertThat(api.get(path).errorType()).isEqualTo("NoSuchNamespaceException");
    }
    for (String path : List.of(TABLES + "?pageSize=0", TABLES + "/a?snapshots=some")) {
      assertThat(api.get(path).errorType()).isEqualTo("BadRequestException");
    }
    assertThat(api.send("POST", TABLES + "/a/sign", "{}").status()).isEqualTo(400);
  }

  @Test
  void everyWriteIsRefusedEvenForAnAdmin() throws Exception {
    api.authorization = "Basic " + Base64.getEncoder().encodeToString("ann:admin".getBytes(UTF_8));
    for (String call :
        List.of(
            "POST /v1/namespaces",
            "DELETE /v1/namespaces/default",
            "POST /v1/namespaces/default/properties",
            "POST " + TABLES,
            "POST " + TABLES + "/a",
            "DELETE " + TABLES + "/a",
            "POST /v1/tables/rename",
            "POST /v1/namespaces/default/register",
            "POST /v1/transactions/commit",
            "POST /v1/namespaces/default/views",
            "POST /v1/views/rename")) {
      Answer answer =
          api.send(call.substring(0, call.indexOf(' ')), call.substring(call.indexOf('/')), "{}");
      assertThat(answer.status()).as(call).isEqualTo(403);
      assertThat(answer.json().at("/error/message").asText()).contains("read-only");
    }
    assertThat(cluster.query("select count(*) from a")).containsExactly("2");
  }

  @Test
  void credentialsAreTakenInEachWayThatClientsSendThem() throws Exception {
    String uri = cluster.url + "/iceberg";
    for (Map<String, String> login :
        List.of(
            Map.of("uri", uri, "token", CatalogCluster.TOKEN),
            Map.of("uri", uri, "credential", CatalogCluster.TOKEN),
            Map.of("uri", uri, "credential", "bob:" + CatalogCluster.PASSWORD),
            Map.of(
                "uri",
                uri,
                "rest.auth.type",
                "basic",
                "rest.auth.basic.username",
                "bob",
                "rest.auth.basic.password",
                CatalogCluster.PASSWORD))) {
      assertThat(CatalogCluster.load(cluster.connect(login), "a").snapshots()).hasSize(2);
    }
    for (Map<String, String> login :
        List.of(
            Map.of("uri", uri),
            Map.of("uri", uri, "token", "wrong"),
            Map.of("uri", uri, "credential", "bob:wrong"))) {
      assertThatThrownBy(() -> cluster.connect(login))
          .isInstanceOf(NotAuthorizedException.class)
          .hasMessageContaining("missing or wrong");
    }
  }

  @Test
  void withoutCredentialsOnlyTheTokenCallAnswers() throws Exception {
    api.authorization = "";
    String renewal = "grant_type=urn:ietf:params:oauth:grant-type:token-exchange&subject_token=";

    assertThat(api.get(TABLES + "/a").errorType()).isEqualTo("NotAuthorizedException");
    assertThat(
            api.send("POST", "/v1/oauth/tokens", renewal + CatalogCluster.TOKEN)
                .json()
                .get("access_token")
                .asText())
        .isEqualTo(CatalogCluster.TOKEN);
    assertThat(api.send("POST", "/v1/oauth/tokens", renewal + "wrong").status()).isEqualTo(401);
    assertThat(
            api.send("POST", "/v1/oauth/tokens", "grant_type=password")
                .json()
                .get("error")
                .asText())
        .isEqualTo("unsupported_grant_type");
  }

  @Test
  void anErasureLeavesTheValueInNoManifest() throws Exception {
    cluster
        .cuvee()
        .ok(
            "table",
            "create",
            "c",
            "--from",
            Shell.write(cluster.folder.resolve("c.csv"), "ts,who", "2024-03-01 10:00,x"));
    ObjectNode config = (ObjectNode) cluster.rest.get("/tableConfigs/c").get("offline");
    config.withObjectProperty("tableIndexConfig").putArray("sortedColumn").add("who");
    cluster.rest.put("/tables/c", config);
    try {
      cluster.ingest(
          "c",
          "{'ts': '2024-03-01 10:00:00', 'who': 'secret'}",
          "{'ts': '2024-03-01 10:00:00', 'who': 'other'}");
      RESTCatalog catalog = cluster.connect(cluster.readerProperties());
      Table before = CatalogCluster.load(catalog, "c");
      assertThat(before.newScan().filter(Expressions.equal("who", "secret")).planFiles())
          .hasSize(1);
      assertThat(before.newScan().filter(Expressions.equal("who", "z")).planFiles()).isEmpty();
      Path metadata =
          Path.of(before.currentSnapshot().manifestListLocation().substring("file://".length()))
              .getParent();

      cluster.cuvee().ok("purge", "c", "--where", "who = 'secret'", "--erase", "--yes", "--wait");

      assertThat(metadata).isEmptyDirectory();
      Table after = CatalogCluster.load(catalog, "c");
      assertThat(after.snapshots()).hasSize(1);
      assertThat(after.newScan().filter(Expressions.equal("who", "secret")).planFiles()).isEmpty();
    } finally {
      cluster.cuvee().ok("table", "delete", "c", "--yes");
    }
  }

  @Test
  void tableShowGivesTheLinesForEachReader() {
    assertThat(cluster.cuvee().ok("table", "show", "pageViews"))
        .contains(
            "Spark 4.1 (tested)",
            "Trino",
            "DuckDB (not tried)",
            "pyiceberg",
            "cuvee.uri=" + cluster.url + "/iceberg",
            "credential=USER:PASSWORD",
            "cuvee.default.`pageViews`");
  }
}
