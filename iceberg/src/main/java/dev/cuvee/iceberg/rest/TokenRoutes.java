package dev.cuvee.iceberg.rest;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.google.common.base.Strings;
import dev.cuvee.controller.api.rest.Routes;
import dev.cuvee.proto.security.Security;
import io.javalin.http.Context;
import io.javalin.router.JavalinDefaultRoutingApi;
import java.util.Base64;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * OAuth2 for the clients that are given a {@code credential}. The controller keeps no sessions, so
 * the token that they get is the user's own secret, in a form that any controller accepts.
 */
record TokenRoutes(Security security) implements Routes {
  /** Anyone may send this request, so it is kept small. */
  private static final int MAX_BODY_BYTES = 16 << 10;

  record Token(
      @JsonProperty("access_token") String accessToken,
      @JsonProperty("token_type") String tokenType,
      @JsonProperty("issued_token_type") String issuedTokenType) {}

  record OAuthError(String error, @JsonProperty("error_description") String description) {}

  @Override
  public void addTo(JavalinDefaultRoutingApi routes) {
    routes.post(CatalogPaths.TOKENS, this::issue);
  }

  private void issue(Context ctx) {
    long length = ctx.req().getContentLengthLong();
    if (length < 0 || length > MAX_BODY_BYTES) {
      ctx.status(400)
          .json(
              new OAuthError(
                  "invalid_request",
                  "Send a form with a Content-Length of up to " + MAX_BODY_BYTES));
    } else if (!field(ctx, "grant_type")
        .matches("client_credentials|urn:ietf:params:oauth:grant-type:token-exchange")) {
      ctx.status(400).json(new OAuthError("unsupported_grant_type", "Use client_credentials"));
    } else {
      Optional<String> token =
          security.hasUsers()
              ? offered(ctx).filter(security::isCredential).findFirst()
              : Optional.of("anonymous");
      token.ifPresentOrElse(
          secret ->
              ctx.header("Cache-Control", "no-store")
                  .json(
                      new Token(secret, "bearer", "urn:ietf:params:oauth:token-type:access_token")),
          () ->
              ctx.status(401)
                  .json(new OAuthError("invalid_client", "The credentials are missing or wrong")));
    }
  }

  /**
   * A name and a password, a token as the secret, a token to renew, or any of them in the header.
   */
  private static Stream<String> offered(Context ctx) {
    String secret = field(ctx, "client_secret");
    return Stream.of(
        Base64.getEncoder()
            .encodeToString((field(ctx, "client_id") + ":" + secret).getBytes(UTF_8)),
        secret,
        field(ctx, "subject_token"),
        Strings.nullToEmpty(ctx.header("Authorization")).replaceFirst("^\\S+ +", ""));
  }

  private static String field(Context ctx, String name) {
    return Strings.nullToEmpty(ctx.formParam(name));
  }
}
