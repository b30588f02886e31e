package dev.cuvee.iceberg.rest;

import dev.cuvee.controller.state.catalog.Catalog;
import dev.cuvee.controller.state.catalog.CatalogState;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import io.javalin.http.Context;
import java.util.List;

/** The catalog's paths, and what a request's path names. */
final class CatalogPaths {
  static final String ROOT = "/iceberg";
  static final String V1 = ROOT + "/v1";
  static final String TOKENS = V1 + "/oauth/tokens";
  static final String NAMESPACES = V1 + "/namespaces";
  static final String NAMESPACE = NAMESPACES + "/{namespace}";
  static final String TABLES = NAMESPACE + "/tables";
  static final String TABLE = TABLES + "/{table}";
  static final String SIGN = TABLE + "/sign";
  static final String METRICS = TABLE + "/metrics";

  /** The one namespace. */
  static final String DEFAULT = "default";

  private CatalogPaths() {}

  static void checkNamespace(Context request, String namespace) {
    if (!namespace.equals(DEFAULT)) {
      throw Refusals.notFound(
          request,
          "NoSuchNamespaceException",
          "Namespace does not exist: %s. All tables are in '%s'".formatted(namespace, DEFAULT));
    }
  }

  /**
   * A missing namespace is a missing table here too, since a client then tries the name as one of a
   * table's metadata tables. Trino asks for every name in lower case.
   */
  static TableSnapshot table(Context request, Catalog catalog) {
    String namespace = request.pathParam("namespace");
    String name = request.pathParam("table");
    CatalogState state = catalog.state();
    List<String> names =
        state.tableNames().contains(name)
            ? List.of(name)
            : state.tableNames().stream().filter(name::equalsIgnoreCase).toList();
    if (!namespace.equals(DEFAULT) || names.size() != 1) {
      throw Refusals.notFound(
          request,
          "NoSuchTableException",
          "Table does not exist: %s.%s".formatted(namespace, name));
    }
    return state.table(names.get(0));
  }
}
