package dev.cuvee.it.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import com.google.common.base.Ascii;
import com.google.common.collect.Streams;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Calls the catalog by HTTP. If {@code -Diceberg.spec} names Iceberg's OpenAPI document, each
 * answer's status and body must be as that describes them.
 */
final class SpecClient {
  private static final HttpClient HTTP = HttpClient.newHttpClient();
  private static final YAMLMapper YAML = new YAMLMapper();
  private static final SchemaRegistry SCHEMAS =
      SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2020_12);

  record Answer(int status, JsonNode json) {
    String errorType() {
      return json.at("/error/type").asText();
    }
  }

  /** Null if it was not given. */
  final @Nullable JsonNode spec;

  private final String base;
  String authorization = "Bearer " + CatalogCluster.TOKEN;

  SpecClient(String controller) throws IOException {
    base = controller + "/iceberg";
    String file = System.getProperty("iceberg.spec", "");
    spec = file.isEmpty() ? null : YAML.readTree(Path.of(file).toFile());
    if (spec != null) {
      // The document uses a keyword of OpenAPI 3.0, which JSON Schema does not know.
      spec.findParents("nullable")
          .forEach(
              schema ->
                  ((ObjectNode) schema)
                      .set("type", YAML.createArrayNode().add(schema.get("type")).add("null")));
    }
  }

  Answer get(String path, String... headers) throws IOException, InterruptedException {
    return send("GET", path, "", headers);
  }

  Answer send(String method, String path, String body, String... headers)
      throws IOException, InterruptedException {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(base + path))
            .method(method, BodyPublishers.ofString(body))
            .header(
                "Content-Type",
                path.endsWith("/tokens")
                    ? "application/x-www-form-urlencoded"
                    : "application/json");
    if (!authorization.isEmpty()) {
      request.header("Authorization", authorization);
    }
    HttpResponse<String> response =
        HTTP.send(
            (headers.length == 0 ? request : request.headers(headers)).build(),
            BodyHandlers.ofString());
    Answer answer = new Answer(response.statusCode(), new ObjectMapper().readTree(response.body()));
    if (spec != null) {
      check(method, path, answer);
    }
    return answer;
  }

  private void check(String method, String path, Answer answer) {
    String call = "%s %s: %s".formatted(method, path, answer);
    String route =
        Streams.stream(spec.get("paths").fieldNames())
            .filter(
                each ->
                    URI.create(path)
                        .getRawPath()
                        .matches(each.replace("/{prefix}", "").replaceAll("\\{[^}]*}", "[^/]+")))
            .findFirst()
            .orElseThrow();
    JsonNode described =
        spec.get("paths")
            .get(route)
            .get(Ascii.toLowerCase(method))
            .get("responses")
            .get(Integer.toString(answer.status()));
    assertThat(described).as("a described status for " + call).isNotNull();
    JsonNode response =
        described.has("$ref") ? spec.at(described.get("$ref").asText().substring(1)) : described;
    if (!method.equals("HEAD") && response.has("content")) {
      ObjectNode schema = response.at("/content/application~1json/schema").deepCopy();
      assertThat(
              SCHEMAS
                  .getSchema(schema.<JsonNode>set("components", spec.get("components")))
                  .validate(answer.json()))
          .as(call)
          .isEmpty();
    }
  }
}
