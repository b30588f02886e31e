package dev.cuvee.iceberg.rest;

import static java.util.Objects.requireNonNullElse;

import dev.cuvee.controller.api.rest.Routes;
import dev.cuvee.proto.security.ApiRules;
import io.javalin.http.Context;
import io.javalin.http.ForbiddenResponse;
import io.javalin.http.HandlerType;
import io.javalin.http.NotFoundResponse;
import io.javalin.router.JavalinDefaultRoutingApi;
import java.util.List;
import java.util.Optional;

/** Answers every call that the catalog does not serve, and gives all its errors Iceberg's shape. */
final class Refusals implements Routes, ApiRules {
  private static final String ERROR_TYPE = "iceberg.errorType";

  record Problem(String message, String type, int code) {}

  record ErrorResponse(Problem error) {}

  static NotFoundResponse notFound(Context request, String type, String message) {
    request.attribute(ERROR_TYPE, type);
    return new NotFoundResponse(message);
  }

  @Override
  public void addTo(JavalinDefaultRoutingApi routes) {
    for (HandlerType method : List.of(HandlerType.POST, HandlerType.PUT, HandlerType.DELETE)) {
      routes.addHttpHandler(method, CatalogPaths.V1 + "/*", Refusals::refuseWrite);
    }
    for (HandlerType method : List.of(HandlerType.GET, HandlerType.HEAD)) {
      routes.addHttpHandler(
          method,
          CatalogPaths.V1 + "/*",
          request -> {
            throw notFound(
                request,
                "NotFoundException",
                "This catalog has only tables, and serves the calls that /v1/config lists");
          });
    }
  }

  /** 403 is the one refusal that the spec gives every write. */
  private static void refuseWrite(Context request) {
    throw new ForbiddenResponse(
        "This catalog is read-only. Change its tables with the cuvee command or Cuvée's REST API");
  }

  @Override
  public Optional<ApiRules> ownRules(String path) {
    return path.startsWith(CatalogPaths.V1 + "/") ? Optional.of(this) : Optional.empty();
  }

  /** Even an admin's writes are refused. */
  @Override
  public boolean changes(Context request) {
    return false;
  }

  @Override
  public boolean isSignIn(Context request) {
    return request.method().equals(HandlerType.POST) && request.path().equals(CatalogPaths.TOKENS);
  }

  @Override
  public void answerError(Context request, int status, String message) {
    if (status == 503) {
      // With this, Iceberg's client also repeats a POST, such as one for a signature.
      request.header("Retry-After", "1");
    }
    String type = requireNonNullElse(request.attribute(ERROR_TYPE), typeOf(status));
    request.status(status).json(new ErrorResponse(new Problem(message, type, status)));
  }

  private static String typeOf(int status) {
    return switch (status) {
      case 401 -> "NotAuthorizedException";
      case 403 -> "ForbiddenException";
      case 404 -> "NoSuchTableException";

      case 503 -> "ServiceUnavailableException";
      default -> status < 500 ? "BadRequestException" : "ServiceFailureException";
    };
  }
}
