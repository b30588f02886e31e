package dev.cuvee.controller.api.rest;

import dev.cuvee.proto.security.ApiRules;
import io.javalin.router.JavalinDefaultRoutingApi;
import java.util.Optional;

/**
 * The routes of one area. Handlers report a caller's mistake by throwing {@link
 * dev.cuvee.format.InvalidInputException} (400), {@link
 * dev.cuvee.controller.state.catalog.NotFoundException} (404) or {@link
 * dev.cuvee.controller.state.catalog.ConflictException} (409).
 */
public interface Routes {
  /** Of two routes that match a path, the one added first wins. */
  void addTo(JavalinDefaultRoutingApi routes);

  /** Present if the path belongs to this area, and the area follows another API than Pinot's. */
  default Optional<ApiRules> ownRules(String path) {
    return Optional.empty();
  }
}
