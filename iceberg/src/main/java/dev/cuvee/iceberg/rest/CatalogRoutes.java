package dev.cuvee.iceberg.rest;

import static dev.cuvee.iceberg.rest.CatalogPaths.DEFAULT;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.cuvee.controller.api.rest.Requests;
import dev.cuvee.controller.api.rest.Routes;
import dev.cuvee.controller.state.catalog.Catalog;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.controller.state.deepstore.DeepStore;
import dev.cuvee.controller.state.deepstore.DirectAccess;
import io.javalin.http.Context;
import io.javalin.router.JavalinDefaultRoutingApi;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The catalog's config, its one namespace, and the list of its tables. */
record CatalogRoutes(Catalog catalog, DeepStore store) implements Routes {
  private static final List<String> ENDPOINTS =
      Stream.of(
              "GET " + CatalogPaths.NAMESPACES,
              "GET " + CatalogPaths.NAMESPACE,
              "HEAD " + CatalogPaths.NAMESPACE,
              "GET " + CatalogPaths.TABLES,
              "GET " + CatalogPaths.TABLE,
              "HEAD " + CatalogPaths.TABLE,
              "POST " + CatalogPaths.SIGN)
          .map(call -> call.replace(CatalogPaths.V1, "/v1/{prefix}"))
          .toList();

  record Config(
      Map<String, String> defaults, Map<String, String> overrides, List<String> endpoints) {}

  record NamespaceList(List<List<String>> namespaces) {}

  record Namespace(List<String> namespace, Map<String, String> properties) {}

  record Identifier(List<String> namespace, String name) {}

  record TableList(
      List<Identifier> identifiers,
      @JsonProperty("next-page-token") @Nullable String nextPageToken) {}

  @Override
  public void addTo(JavalinDefaultRoutingApi routes) {
    routes.get(CatalogPaths.V1 + "/config", this::config);
    routes.get(CatalogPaths.NAMESPACES, this::namespaces);
    routes.get(
        CatalogPaths.NAMESPACE,
        ctx -> inNamespace(ctx).json(new Namespace(List.of(DEFAULT), Map.of())));
    routes.head(CatalogPaths.NAMESPACE, ctx -> inNamespace(ctx).status(204));
    routes.get(CatalogPaths.TABLES, this::tables);
  }

  /** Defaults, so that a reader can reach S3 by another address than the controller does. */
  private void config(Context ctx) {
    Map<String, String> defaults = new TreeMap<>();
    store
        .direct()
        .map(DirectAccess::address)
        .ifPresent(
            s3 -> {
              defaults.put("client.region", s3.region());
              defaults.put("s3.path-style-access", Boolean.toString(s3.pathStyle()));
              Optional.ofNullable(s3.endpoint())
                  .ifPresent(endpoint -> defaults.put("s3.endpoint", endpoint.toString()));
            });
    ctx.json(new Config(defaults, Map.of(), ENDPOINTS));
  }

  private void namespaces(Context ctx) {
    String parent = Requests.parameter(ctx, "parent");
    if (!parent.isEmpty()) {
      CatalogPaths.checkNamespace(ctx, parent);
    }
    ctx.json(new NamespaceList(parent.isEmpty() ? List.of(List.of(DEFAULT)) : List.of()));
  }

  /** A page's token is its last name, so tables that come and go meanwhile shift nothing. */
  private void tables(Context ctx) {
    String after = inNamespace(ctx).queryParam("pageToken");
    long size = Requests.count(ctx, "pageSize").orElse(Long.MAX_VALUE);
    List<String> rest =
        catalog.state().tables().stream()
            .filter(table -> !table.isAttached())
            .map(TableSnapshot::name)
            .filter(name -> after == null || name.compareTo(after) > 0)
            .toList();
    boolean hasMore = after != null && rest.size() > size;
    List<String> page = hasMore ? rest.subList(0, (int) size) : rest;
    ctx.json(
        new TableList(
            page.stream().map(name -> new Identifier(List.of(DEFAULT), name)).toList(),
            hasMore ? page.get(page.size() - 1) : null));
  }

  private static Context inNamespace(Context ctx) {
    CatalogPaths.checkNamespace(ctx, ctx.pathParam("namespace"));
    return ctx;
  }
}
