package dev.cuvee.iceberg.lake;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import dev.cuvee.format.InvalidInputException;
import java.io.Closeable;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SessionCatalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.exceptions.RESTException;
import org.apache.iceberg.rest.HTTPClient;
import org.apache.iceberg.rest.RESTClient;
import org.apache.iceberg.rest.RESTSessionCatalog;
import org.apache.iceberg.rest.RESTUtil;

/**
 * A connection to an Iceberg REST catalog. Its tables get a {@link LakeIO}, whatever the catalog
 * suggests.
 */
public final class LakeCatalog implements Closeable {
  private static final String TOKEN_ADDRESS = "oauth2-server-uri";

  private final RESTSessionCatalog catalog;
  private final SessionCatalog.SessionContext session = SessionCatalog.SessionContext.createEmpty();

  /** The properties are those of Iceberg's own client. */
  public LakeCatalog(String uri, Map<String, String> properties, Reach reach) {
    if (!uri.matches("https?://[^@]+")) {
      throw new InvalidInputException(
          "The catalog's address must be one such as http://localhost:8181, with no credentials in it");
    }
    Map<String, String> all = new HashMap<>(properties);
    all.put(CatalogProperties.URI, uri);
    all.putIfAbsent("header.X-Iceberg-Access-Delegation", "vended-credentials");
    all.putIfAbsent("rest-metrics-reporting-enabled", "false");
    // Without these, a catalog that hangs would hold a subtask until its time-out.
    all.putIfAbsent("rest.client.connection-timeout-ms", "10000");
    all.putIfAbsent("rest.client.socket-timeout-ms", "120000");
    // Saying where tokens come from keeps the client from warning that it has guessed.
    all.putIfAbsent(TOKEN_ADDRESS, RESTUtil.stripTrailingSlash(uri) + "/v1/oauth/tokens");
    catalog =
        new RESTSessionCatalog(
            config -> client(config, reach), (context, config) -> new LakeIO(config, reach));
    try {
      catalog.initialize("lake", all);
    } catch (RESTException e) {
      throw new InvalidInputException(
          "The catalog at %s cannot be used: %s"
              .formatted(uri, Throwables.getRootCause(e).getMessage()),
          e);
    }
  }

  /** A catalog's first answer may name other addresses, so each client is checked. */
  private static RESTClient client(Map<String, String> config, Reach reach) {
    String uri = requireNonNull(config.get(CatalogProperties.URI));
    reach.checkAddress(uri);
    reach.checkAddress(config.getOrDefault(TOKEN_ADDRESS, uri));
    return HTTPClient.builder(config).uri(uri).withHeaders(RESTUtil.configHeaders(config)).build();
  }

  public Table load(String name) {
    if (!name.matches("[^.]+(\\.[^.]+)+")) {
      throw new InvalidInputException(
          "'%s' is not a table with its namespace, such as db.events".formatted(name));
    }
    try {
      return catalog.loadTable(session, TableIdentifier.parse(name));
    } catch (NoSuchTableException | NoSuchNamespaceException e) {
      throw new InvalidInputException("The catalog has no table " + name, e);
    }
  }

  /** The names of a namespace's tables, without the namespace. */
  public List<String> tablesIn(String namespace) {
    try {
      return catalog.listTables(session, Namespace.of(namespace.split("\\.", -1))).stream()
          .map(TableIdentifier::name)
          .sorted()
          .toList();
    } catch (NoSuchNamespaceException e) {
      throw new InvalidInputException("The catalog has no namespace " + namespace, e);
    }
  }

  @Override
  public void close() throws IOException {
    catalog.close();
  }
}
