package dev.cuvee.iceberg.rest;

import static java.util.stream.Collectors.joining;

import dev.cuvee.controller.api.rest.Requests;
import dev.cuvee.controller.api.rest.Routes;
import dev.cuvee.controller.api.rest.RoutesPlugin.Parts;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.iceberg.projection.Misreads;
import io.javalin.http.Context;
import io.javalin.router.JavalinDefaultRoutingApi;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The lines that open a table in each reader, for the console and {@code cuvee table show}. */
record SnippetRoutes(Parts parts) implements Routes {
  /** Only the caller knows by which address it reaches the controller, so it replaces this. */
  private static final String ADDRESS = "CONTROLLER_URL" + CatalogPaths.ROOT;

  /** {@code tried} says how far that reader was run against Cuvée. */
  record Snippet(String reader, String tried, String text) {}

  /** {@code problem} says why the table cannot be read now. */
  record Snippets(List<Snippet> snippets, @Nullable String problem) {}

  @Override
  public void addTo(JavalinDefaultRoutingApi routes) {
    routes.get(CatalogPaths.ROOT + "/snippets/{table}", this::snippets);
  }

  private void snippets(Context ctx) {
    TableSnapshot table = Requests.table(ctx, parts.catalog());
    String name = table.name();
    ctx.json(
        new Snippets(
            List.of(
                new Snippet("Spark 4.1", "tested", spark(name)),
                new Snippet("Trino", "tried with 434, on a folder", trino(name)),
                new Snippet("DuckDB", "not tried", duckDb(name)),
                new Snippet("pyiceberg", "not tried", python(name))),
            new Misreads(table).problem().orElse(null)));
  }

  private String spark(String table) {
    String conf = "  --conf spark.sql.catalog.cuvee";
    return lines(
        " \\\n",
        "spark-sql --packages org.apache.iceberg:iceberg-spark-runtime-4.1_2.13:1.12.0"
            + ifS3(",org.apache.iceberg:iceberg-aws-bundle:1.12.0"),
        conf + "=org.apache.iceberg.spark.SparkCatalog",
        conf + ".type=rest",
        conf + ".uri=" + ADDRESS,
        conf + ".cache-enabled=false",
        ifUsers(conf + ".credential=USER:PASSWORD"),
        ifS3(conf + ".header.X-Iceberg-Access-Delegation=remote-signing"),
        "  -e 'SELECT * FROM cuvee.default.`%s` LIMIT 10'".formatted(table));
  }

  private String trino(String table) {
    return lines(
        "\n",
        "# etc/catalog/cuvee.properties",
        "connector.name=iceberg",
        "iceberg.catalog.type=rest",
        "iceberg.rest-catalog.uri=" + ADDRESS,
        ifUsers(
            "iceberg.rest-catalog.security=OAUTH2\niceberg.rest-catalog.oauth2.credential=USER:PASSWORD"),
        parts.store().direct().isPresent() ? "fs.native-s3.enabled=true" : "fs.hadoop.enabled=true",
        "# SELECT * FROM cuvee.default.\"%s\" LIMIT 10".formatted(table));
  }

  private String duckDb(String table) {
    String login =
        parts.security().hasUsers()
            ? "CLIENT_ID 'USER', CLIENT_SECRET 'PASSWORD', OAUTH2_SERVER_URI '%s/v1/oauth/tokens'"
                .formatted(ADDRESS)
            : "AUTHORIZATION_TYPE 'none'";
    return lines(
        "\n",
        ifS3("CREATE SECRET (TYPE s3, PROVIDER credential_chain);"),
        "ATTACH 'cuvee' AS cuvee (TYPE iceberg, ENDPOINT '%s', %s);".formatted(ADDRESS, login),
        "SELECT * FROM cuvee.\"default\".\"%s\" LIMIT 10;".formatted(table));
  }

  private String python(String table) {
    return lines(
        "\n",
        "from pyiceberg.catalog import load_catalog",
        "cuvee = load_catalog(\"cuvee\", type=\"rest\", uri=\"%s\"%s)"
            .formatted(ADDRESS, ifUsers(", credential=\"USER:PASSWORD\"")),
        "print(cuvee.load_table(\"default.%s\").scan(limit=10).to_arrow())".formatted(table));
  }

  private String ifUsers(String text) {
    return parts.security().hasUsers() ? text : "";
  }

  private String ifS3(String text) {
    return parts.store().direct().isPresent() ? text : "";
  }

  private static String lines(String separator, String... lines) {
    return Stream.of(lines).filter(line -> !line.isEmpty()).collect(joining(separator));
  }
}
