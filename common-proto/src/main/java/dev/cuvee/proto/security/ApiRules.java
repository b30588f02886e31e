package dev.cuvee.proto.security;

import io.javalin.http.Context;

/** What the guard must know about an API. The defaults are those of Pinot's. */
public interface ApiRules {
  record ErrorBody(int code, String error) {}

  /** Whether a request may change something, and so needs an admin. */
  boolean changes(Context request);

  /** Whether the request has credentials in its body, which its route checks. */
  default boolean isSignIn(Context request) {
    return false;
  }

  /** Answers with an error in the API's own shape. */
  default void answerError(Context request, int status, String message) {
    request.status(status).json(new ErrorBody(status, message));
  }
}
