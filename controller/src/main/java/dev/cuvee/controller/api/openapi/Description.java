package dev.cuvee.controller.api.openapi;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static dev.cuvee.controller.api.openapi.Schemas.describe;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Splitter;
import dev.cuvee.controller.api.openapi.Area.Call;
import dev.cuvee.controller.api.openapi.Area.Parameter;
import dev.cuvee.controller.api.rest.Rights;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes the OpenAPI document of all areas. */
final class Description {
  /** In the order in which a page lists them. */
  private static final List<String> AREAS =
      List.of(
          "tables",
          "loading",
          "segments",
          "tasks",
          "undo",
          "quarantine",
          "compaction",
          "auto-compaction",
          "queries",
          "cluster",
          "overview");

  private static final String ABOUT =
      """
      The controller's REST API. It has Pinot's paths, and Druid's for compaction. \
      A JSON body is read as UTF-8, whatever its `Content-Type`. \
      Credentials are needed only if the cluster has users; `x-rights` says who may then make a call.\
      """;

  private static final Set<String> FOR_ANYONE = Set.of("/health", "/openapi.json");
  private static final Pattern PATH_PARAMETER = Pattern.compile("\\{\\w+}");

  private final List<Area> areas = AREAS.stream().map(Area::read).toList();
  private final Map<String, Parameter> parameters = ofAllAreas(Area::parameters);
  private final Map<String, Area.Type> types = ofAllAreas(Area::types);
  private final Schemas schemas = new Schemas(types);
  private final ObjectNode document = JsonNodeFactory.instance.objectNode();

  private Description() {}

  static JsonNode write() {
    return new Description().whole();
  }

  private JsonNode whole() {
    document.put("openapi", "3.1.0");
    describe(document.putObject("info").put("title", "Cuvée").put("version", "1"), ABOUT);
    document.putArray("servers").addObject().put("url", "/");
    var security = document.putArray("security");
    security.addObject().putArray("password");
    security.addObject().putArray("token");
    security.addObject();
    for (Area area : areas) {
      describe(
          document.withArrayProperty("tags").addObject().put("name", area.tag()), area.about());
      area.calls()
          .forEach(
              (route, call) -> {
                addOperation(area, route, call.id(), call);
                call.also().forEach((other, id) -> addOperation(area, other, id, call));
              });
    }
    document.withObject("/components/schemas").setAll(schemas.components());
    addScheme("password", "basic", "A user's name and password");
    addScheme("token", "bearer", "A user's token");
    return document;
  }

  private void addScheme(String name, String scheme, String about) {
    ObjectNode added = document.withObject("/components/securitySchemes").putObject(name);
    describe(added.put("type", "http").put("scheme", scheme), about);
  }

  private void addOperation(Area area, String route, String id, Call call) {
    List<String> parts = Splitter.on(' ').splitToList(route);
    String method = parts.get(0);
    String path = parts.get(1);
    ObjectNode operation =
        document
            .withObjectProperty("paths")
            .withObjectProperty(path)
            .putObject(method.toLowerCase(Locale.ROOT));
    operation.putArray("tags").add(area.tag());
    describe(operation.put("operationId", id).put("summary", call.summary()), call.about());
    boolean admin = Rights.changes(method, path);
    boolean open = FOR_ANYONE.contains(path);
    operation.put("x-rights", open ? "anyone" : admin ? "admin" : "reader");
    if (open) {
      operation.putArray("security");
    }
    Stream.concat(
            PATH_PARAMETER.matcher(path).results().map(match -> match.group()),
            call.parameters().stream())
        .forEach(key -> operation.withArrayProperty("parameters").add(parameter(key)));
    if (!call.body().isEmpty()) {
      addBody(operation.putObject("requestBody"), call);
    }

    Map<Integer, String> statuses = new TreeMap<>(Map.of(200, "Done"));
    if (operation.has("parameters") || operation.has("requestBody")) {
      statuses.put(400, "The request has a mistake, which the error names. Nothing has changed");
    }
    if (!open) {
      statuses.put(401, "The credentials are missing or wrong");
      statuses.put(403, admin ? "The user is not an admin" : "Another site's page made the call");
      statuses.put(503, "No controller leads" + (admin ? ". A change may have been made" : ""));
    }
    if (path.contains("{")) {
      statuses.put(404, "Nothing has that name");
    }
    statuses.putAll(call.statuses());
    statuses.values().removeIf(String::isEmpty);
    statuses.forEach(
        (status, about) -> {
          ObjectNode response = operation.withObjectProperty("responses").putObject("" + status);
          describe(response, about);
          if (!method.equals("HEAD")) {
            addAnswer(response, status, call);
          }
        });
  }

  private ObjectNode parameter(String key) {
    Parameter parameter = requireNonNull(parameters.get(key), () -> "No parameter is " + key);
    boolean inPath = key.startsWith("{");
    ObjectNode written =
        document
            .objectNode()
            .put("name", or(parameter.name(), key.replaceAll("[{}]", "")))
            .put("in", inPath ? "path" : parameter.header() ? "header" : "query")
            .put("required", inPath || parameter.required());
    ObjectNode schema = schemas.of(or(parameter.type(), "string"));
    setIfGiven(schema, "default", parameter.absent());
    describe(written, parameter.about()).set("schema", schema);
    setIfGiven(written, "example", parameter.example());
    return written;
  }

  private void addBody(ObjectNode body, Call call) {
    ObjectNode content = content(body.put("required", !call.bodyOptional()), call.bodyAs());
    content.set("schema", schemas.of(call.body()));
    Area.Type type = types.get(call.body());
    setIfGiven(content, "example", type == null ? null : type.example());
    setIfGiven(content, "example", call.example());
  }

  private void addAnswer(ObjectNode response, int status, Call call) {
    if (status >= 400) {
      String type = call.failures().getOrDefault(status, "ApiError");
      content(response, "").set("schema", schemas.of(type));
    } else if (!call.answer().isEmpty()) {
      content(response, call.answerAs()).set("schema", schemas.of(call.answer()));
    }
  }

  private static ObjectNode content(ObjectNode owner, String mediaType) {
    return owner.putObject("content").putObject(or(mediaType, "application/json"));
  }

  private static void setIfGiven(ObjectNode node, String key, @Nullable JsonNode value) {
    if (value != null) {
      node.set(key, value);
    }
  }

  private static String or(String text, String ifEmpty) {
    return text.isEmpty() ? ifEmpty : text;
  }

  private <T> Map<String, T> ofAllAreas(Function<Area, Map<String, T>> part) {
    return areas.stream()
        .flatMap(area -> part.apply(area).entrySet().stream())
        .collect(toImmutableMap(Map.Entry::getKey, Map.Entry::getValue));
  }
}
