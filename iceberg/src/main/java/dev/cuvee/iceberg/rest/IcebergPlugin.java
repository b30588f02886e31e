package dev.cuvee.iceberg.rest;

import dev.cuvee.controller.api.rest.Routes;
import dev.cuvee.controller.api.rest.RoutesPlugin;
import dev.cuvee.controller.api.rest.RoutesPlugin.Parts;
import java.util.List;

/** Adds the Iceberg catalog to every controller, unless it is switched off. */
public final class IcebergPlugin implements RoutesPlugin {
  @Override
  public List<Routes> routes(Parts parts) {
    return parts.settings().flag("controller.iceberg.enabled", true)
        ? List.of(
            new CatalogRoutes(parts.catalog(), parts.store()),
            new LoadRoutes(parts),
            new TokenRoutes(parts.security()),
            new SnippetRoutes(parts),
            new Refusals())
        : List.of();
  }
}
