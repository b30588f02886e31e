package dev.cuvee.it.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cuvee.controller.state.deepstore.S3Server;
import dev.cuvee.it.iceberg.TableReader.Filter;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** Iceberg's Java client reads S3, by the catalog's signatures or with keys of its own. */
class JavaReaderOnS3Test extends JavaReaderTest {
  @Override
  boolean inS3() {
    return true;
  }

  @Test
  @Order(4)
  void aReaderWithItsOwnKeysNeedsNoSignature() throws Exception {
    JavaReader withKeys =
        new JavaReader(
            cluster.connect(
                Map.of(
                    "uri",
                    cluster.url + "/iceberg",
                    "token",
                    CatalogCluster.TOKEN,
                    "s3.access-key-id",
                    S3Server.ACCESS_KEY,
                    "s3.secret-access-key",
                    S3Server.SECRET_KEY)));

    assertThat(withKeys.rows("rolled", schema("rolled"), Filter.NONE)).hasSize(3);

    assertThat(CatalogCluster.load(withKeys.catalog(), "rolled").io().properties())
        .doesNotContainKey("s3.remote-signing-enabled");
  }

  @Test
  @Order(5)
  void onlyReadsOfTheTablesOwnFilesAreSigned() throws Exception {
    Table table = CatalogCluster.load(catalog, "rolled");
    String own = urlOf(table.newScan().planFiles().iterator().next().file().location());
    String other =
        urlOf(CatalogCluster.load(catalog, "types").currentSnapshot().manifestListLocation());
    String folder = urlOf(table.location());

    assertThat(sign("GET", own)).isEqualTo(200);
    assertThat(sign("HEAD", urlOf(table.currentSnapshot().manifestListLocation()))).isEqualTo(200);
    for (String method : List.of("PUT", "POST", "DELETE")) {
      assertThat(sign(method, own)).as(method).isEqualTo(403);
    }
    for (String url :
        List.of(
            other,
            own + "?acl",
            own.replace("/rolled/", "/types/"),
            own.replace("127.0.0.1", "localhost"),
            folder + "/",
            folder + "/..",
            folder + "/../.catalog/x",
            urlOf("s3://bucket?list-type=2"),
            "mailto:x")) {
      assertThat(sign("GET", url)).as(url).isEqualTo(403);
    }
  }

  private String urlOf(String location) {
    return location.replace("s3://", "http://127.0.0.1:" + cluster.s3.port + "/");
  }

  private int sign(String method, String url) throws Exception {
    String request =
        "{'region': 'us-east-1', 'method': '%s', 'uri': '%s', 'headers': {}}"
            .formatted(method, url)
            .replace('\'', '"');
    return new SpecClient(cluster.url)
        .send("POST", "/v1/namespaces/default/tables/rolled/sign", request)
        .status();
  }
}
