package dev.cuvee.controller.api.rest;

import com.google.common.base.CharMatcher;
import io.javalin.http.Context;
import java.util.Set;

/**
 * Which calls change something, and so are refused to a read-only user. The HTTP method decides,
 * except for the paths listed here.
 */
public final class Rights {
  private static final Set<String> CHANGING_GETS = Set.of("/periodictask/run");
  private static final Set<String> READING_POSTS =
      Set.of(
          "/sql",
          "/schemas/validate",
          "/tables/validate",
          "/tableConfigs/validate",
          "/tasks/preview");

  private Rights() {}

  public static boolean changes(Context request) {
    // The router ignores a trailing slash.
    return changes(request.method().name(), CharMatcher.is('/').trimTrailingFrom(request.path()));
  }

  public static boolean changes(String method, String path) {
    return switch (method) {
      case "GET", "HEAD" -> CHANGING_GETS.contains(path);
      case "POST" -> !READING_POSTS.contains(path);
      default -> true;
    };
  }
}
