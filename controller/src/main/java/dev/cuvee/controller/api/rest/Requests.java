package dev.cuvee.controller.api.rest;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.net.InetAddresses;
import com.google.common.primitives.Longs;
import dev.cuvee.controller.state.catalog.Catalog;
import dev.cuvee.controller.state.catalog.NotFoundException;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.time.Interval;
import io.javalin.http.Context;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.function.Predicate;

/** What routes read from a request, and their usual replies. */
public final class Requests {
  /** The header in which a standby that forwards a request gives the caller's address. */
  public static final String FORWARDED = "Cuvee-Forwarded";

  private static final ObjectMapper JSON =
      new ObjectMapper().enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

  public record Status(String status) {}

  public record Saved(Map<String, JsonNode> unrecognizedProperties, String status) {}

  private Requests() {}

  /** Ignores the Content-Type, since Pinot's own tools label JSON as a form, or not at all. */
  public static String body(Context ctx) {
    return new String(ctx.bodyAsBytes(), UTF_8);
  }

  public static JsonNode jsonObject(Context ctx) {
    JsonNode body;
    try {
      body = JSON.readTree(body(ctx));
    } catch (JsonProcessingException e) {
      throw new InvalidInputException("The body is not JSON: " + e.getOriginalMessage(), e);
    }
    if (!body.isObject()) {
      throw new InvalidInputException("The body must be a JSON object");
    }
    return body;
  }

  /** Reads an object of strings, numbers and booleans as text. An absent object is empty. */
  public static Map<String, String> texts(String what, JsonNode object) {
    if (object.isMissingNode() || object.isNull()) {
      return Map.of();
    }
    if (!object.isObject()
        || object.valueStream().anyMatch(value -> !value.isValueNode() || value.isNull())) {
      throw new InvalidInputException(what + " must be an object of strings, numbers or booleans");
    }
    Map<String, String> texts = new TreeMap<>();
    object.forEachEntry((key, value) -> texts.put(key, value.asText()));
    return texts;
  }

  /** The table that the path and the optional {@code type} name. */
  public static TableSnapshot table(Context ctx, Catalog catalog) {
    return catalog.table(tableName(ctx));
  }

  public static String tableName(Context ctx) {
    return offline(ctx, ctx.pathParam("table"));
  }

  /** Returns the name, unless {@code type} asks for a real-time table. */
  public static String offline(Context ctx, String table) {
    if (asksForRealtime(ctx)) {
      throw new NotFoundException("Table '%s_REALTIME' not found.".formatted(table));
    }
    return table;
  }

  public static boolean asksForRealtime(Context ctx) {
    String type = parameter(ctx, "type");
    if (!type.matches("(?i)|OFFLINE|REALTIME")) {
      throw new InvalidInputException("Illegal table type '" + type + "'");
    }
    return type.equalsIgnoreCase("REALTIME");
  }

  /** A query parameter; empty if it is absent. */
  public static String parameter(Context ctx, String name) {
    String value = ctx.queryParam(name);
    if (value != null) {
      return value;
    }
    // Pinot and Druid each spell some names in two ways, such as dataSource and datasource.
    for (String given : ctx.queryParamMap().keySet()) {
      if (given.equalsIgnoreCase(name)) {
        throw new InvalidInputException("'%s' is spelt %s in this call".formatted(given, name));
      }
    }
    return "";
  }

  /** A query parameter, if it is given. If it is not valid, the error says what is wanted. */
  public static Optional<String> checked(
      Context ctx, String name, Predicate<String> isValid, String wanted) {
    String value = parameter(ctx, name);
    if (!value.isEmpty() && !isValid.test(value)) {
      throw new InvalidInputException("%s is '%s'; use %s".formatted(name, value, wanted));
    }
    return value.isEmpty() ? Optional.empty() : Optional.of(value);
  }

  public static String required(Context ctx, String name) {
    String value = parameter(ctx, name);
    if (value.isEmpty()) {
      throw new InvalidInputException("The query parameter " + name + " is missing");
    }
    return value;
  }

  /** Refuses any other query parameter. Use it where ignoring a misspelt one would do harm. */
  public static void allowOnly(Context ctx, String... parameters) {
    allowOnly("parameter", ctx.queryParamMap().keySet(), parameters);
  }

  /** Refuses any other key in the body. */
  public static void allowOnly(JsonNode body, String... keys) {
    allowOnly("key", body::fieldNames, keys);
  }

  private static void allowOnly(String what, Iterable<String> given, String... allowed) {
    for (String name : given) {
      if (!List.of(allowed).contains(name)) {
        throw new InvalidInputException(
            "'%s' is not a %s of this call; it takes %s"
                .formatted(name, what, String.join(", ", allowed)));
      }
    }
  }

  /** The caller's address, also where a standby has passed the request on. */
  public static String callerIp(Context ctx) {
    String forwardedFor = ctx.header(FORWARDED);
    return forwardedFor != null && InetAddresses.isUriInetAddress(forwardedFor)
        ? forwardedFor
        : ctx.ip();
  }

  public static boolean flag(Context ctx, String name, boolean absent) {
    return checked(ctx, name, text -> text.matches("(?i)true|false"), "true or false")
        .map(Boolean::valueOf)
        .orElse(absent);
  }

  public static long millis(Context ctx, String name, long absent) {
    return checked(ctx, name, text -> Longs.tryParse(text) != null, "epoch milliseconds")
        .map(Long::valueOf)
        .orElse(absent);
  }

  /** A positive number; empty if it is absent. */
  public static OptionalLong count(Context ctx, String name) {
    String wanted = "a positive whole number of up to 12 digits";
    Optional<String> count = checked(ctx, name, text -> text.matches("[1-9]\\d{0,11}"), wanted);
    return count.stream().mapToLong(Long::parseLong).findAny();
  }

  /** An interval in Druid's form, which may have "_" for "/". All times if it is absent. */
  public static Interval interval(Context ctx, String name) {
    String value = parameter(ctx, name);
    return value.isEmpty()
        ? new Interval(Long.MIN_VALUE, Long.MAX_VALUE)
        : Interval.parse(value.replace('_', '/'));
  }

  /** Zero or a positive number; zero if it is absent. */
  public static long countFromZero(Context ctx, String name) {
    return parameter(ctx, name).equals("0") ? 0 : count(ctx, name).orElse(0);
  }

  public static void checkSameName(String what, String inRequest, String inBody) {
    if (!inRequest.equals(inBody)) {
      throw new InvalidInputException(
          "The request names %s '%s', but its body names '%s'".formatted(what, inRequest, inBody));
    }
  }
}
