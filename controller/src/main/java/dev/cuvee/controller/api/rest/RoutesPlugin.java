package dev.cuvee.controller.api.rest;

import dev.cuvee.controller.state.catalog.Catalog;
import dev.cuvee.controller.state.deepstore.DeepStore;
import dev.cuvee.controller.upkeep.retention.ReaderHolds;
import dev.cuvee.format.text.Settings;
import dev.cuvee.proto.security.Security;
import java.time.InstantSource;
import java.util.List;

/**
 * Routes that another module adds to every controller. It is found by {@link
 * java.util.ServiceLoader}.
 */
public interface RoutesPlugin {
  /** What a controller lends to a plugin. */
  record Parts(
      Catalog catalog,
      DeepStore store,
      ReaderHolds holds,
      Security security,
      Settings settings,
      InstantSource clock) {}

  /** Called once, before the controller listens. */
  List<Routes> routes(Parts parts);
}
