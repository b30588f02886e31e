package dev.cuvee.it.openapi;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.net.UrlEscapers;
import com.google.common.primitives.Bytes;
import com.google.protobuf.ByteString;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import dev.cuvee.format.Json;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;

/**
 * A client that knows only the description, as a generated one would. It fills a call from the
 * examples, and fails unless the answer's status and body are as described.
 */
final class DescribedClient {
  private static final HttpClient HTTP = HttpClient.newHttpClient();
  private static final SchemaRegistry SCHEMAS =
      SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2020_12);

  /** Values for parameters that have no example, by name. */
  final Map<String, String> known = new HashMap<>();

  /** The ids of the operations that have succeeded. */
  final Set<String> succeeded = new HashSet<>();

  final String description;
  private final String base;
  private final String token;
  private final JsonNode components;
  private final Map<String, Operation> operations = new LinkedHashMap<>();
  private final Map<JsonNode, Schema> compiled = new HashMap<>();

  record Operation(String id, String method, String path, JsonNode json) {
    String route() {
      return method + " " + path;
    }

    List<JsonNode> parametersIn(String place) {
      return json.path("parameters")
          .valueStream()
          .filter(parameter -> parameter.path("in").asText().equals(place))
          .toList();
    }
  }

  DescribedClient(String base, String token) throws IOException, InterruptedException {
    this.base = base;
    this.token = token;
    HttpRequest request = HttpRequest.newBuilder(URI.create(base + "/openapi.json")).build();
    description = HTTP.send(request, BodyHandlers.ofString()).body();
    JsonNode document = Json.tree(description);
    assertThat(document.has("paths")).as(description).isTrue();
    components = document.get("components");
    // The description lets later releases add keys. This one must send none that it leaves out.
    for (JsonNode schema : components.get("schemas")) {
      if (!schema.has("additionalProperties")) {
        ((ObjectNode) schema).put("additionalProperties", false);
      }
    }
    for (Map.Entry<String, JsonNode> path : document.get("paths").properties()) {
      for (Map.Entry<String, JsonNode> method : path.getValue().properties()) {
        String id = method.getValue().path("operationId").asText();
        String name = method.getKey().toUpperCase(Locale.ROOT);
        operations.put(id, new Operation(id, name, path.getKey(), method.getValue()));
      }
    }
  }

  List<Operation> operations() {
    return List.copyOf(operations.values());
  }

  Call call(String id) {
    return new Call(requireNonNull(operations.get(id), id));
  }

  void succeed(String... ids) throws IOException, InterruptedException {
    for (String id : ids) {
      call(id).succeed();
    }
  }

  private void check(JsonNode schema, JsonNode value, String what) {
    Schema validator =
        compiled.computeIfAbsent(
            schema,
            key -> SCHEMAS.getSchema(key.<ObjectNode>deepCopy().set("components", components)));
    assertThat(validator.validate(value)).as("%s: %s", what, value).isEmpty();
  }

  /** {@code json} is missing unless the body is JSON. */
  record Answer(int status, ByteString body, JsonNode json) {}

  final class Call {
    private final Operation operation;
    private final Map<String, String> values = new LinkedHashMap<>();
    private String mediaType = "";
    private byte[] body = new byte[0];
    private String caller = token;

    private Call(Operation operation) {
      this.operation = operation;
      for (JsonNode parameter : operation.json().path("parameters")) {
        String name = parameter.get("name").asText();
        if (parameter.has("example")) {
          check(parameter.get("schema"), parameter.get("example"), name);
          values.put(name, parameter.get("example").asText());
        } else if (parameter.get("required").asBoolean()) {
          values.put(name, known.getOrDefault(name, "unknown"));
        }
      }
      operation.json().at("/requestBody/content").forEachEntry(this::takeExample);
    }

    private void takeExample(String type, JsonNode content) {
      mediaType = type;
      JsonNode example = content.path("example");
      if (type.equals("application/json")) {
        assertThat(example.isContainerNode()).as("%s has an example", operation.id()).isTrue();
        check(content.get("schema"), example, operation.id());
        body = example.toString().getBytes(UTF_8);
      } else {
        body = example.path("file").asText().getBytes(UTF_8);
      }
    }

    Call with(String parameter, String value) {
      values.put(parameter, value);
      return this;
    }

    Call body(String text) {
      return body(text.getBytes(UTF_8));
    }

    Call body(byte[] bytes) {
      body = bytes;
      return this;
    }

    /** An empty token stands for none. */
    Call by(String otherToken) {
      caller = otherToken;
      return this;
    }

    JsonNode succeed() throws IOException, InterruptedException {
      return expect(200).json();
    }

    Answer expect(int status) throws IOException, InterruptedException {
      Answer answer = send();
      assertThat(answer.status()).as("%s: %s", this, answer.json()).isEqualTo(status);
      return answer;
    }

    Answer send() throws IOException, InterruptedException {
      HttpResponse<byte[]> response = HTTP.send(request(), BodyHandlers.ofByteArray());
      int status = response.statusCode();
      String text = new String(response.body(), UTF_8);
      JsonNode described = operation.json().path("responses").path("" + status);
      assertThat(described.isObject()).as("%s describes %d: %s", this, status, text).isTrue();
      String type = response.headers().firstValue("Content-Type").orElse("").replaceAll(";.*", "");
      JsonNode json = Json.tree(type.equals("application/json") ? text : "");
      if (described.has("content")) {
        assertThat(described.get("content").fieldNames())
            .toIterable()
            .as(toString())
            .contains(type);
        if (type.equals("application/json")) {
          check(described.get("content").get(type).get("schema"), json, toString());
        }
      } else {
        assertThat(text).as(toString()).isEmpty();
      }
      if (status == 200) {
        succeeded.add(operation.id());
      }
      return new Answer(status, ByteString.copyFrom(response.body()), json);
    }

    private HttpRequest request() {
      HttpRequest.Builder request = HttpRequest.newBuilder();
      Map<String, String> rest = new LinkedHashMap<>(values);
      String path = operation.path();
      for (JsonNode parameter : operation.parametersIn("path")) {
        String name = parameter.get("name").asText();
        String value = UrlEscapers.urlPathSegmentEscaper().escape(rest.remove(name));
        path = path.replace("{" + name + "}", value);
      }
      for (JsonNode parameter : operation.parametersIn("header")) {
        String name = parameter.get("name").asText();
        if (rest.containsKey(name)) {
          request.header(name, rest.remove(name));
        }
      }
      StringJoiner query = new StringJoiner("&", "?", "").setEmptyValue("");
      rest.forEach((name, value) -> query.add(name + "=" + URLEncoder.encode(value, UTF_8)));
      if (!caller.isEmpty()) {
        request.header("Authorization", "Bearer " + caller);
      }
      byte[] sent = body;
      if (mediaType.equals("multipart/form-data")) {
        request.header("Content-Type", mediaType + "; boundary=cut-here");
        String head =
            "--cut-here\r\nContent-Disposition: form-data; name=\"file\"; filename=\"sent\"\r\n\r\n";
        sent = Bytes.concat(head.getBytes(UTF_8), body, "\r\n--cut-here--\r\n".getBytes(UTF_8));
      } else if (!mediaType.isEmpty()) {
        request.header("Content-Type", mediaType);
      }
      return request
          .uri(URI.create(base + path + query))
          .method(operation.method(), BodyPublishers.ofByteArray(sent))
          .build();
    }

    @Override
    public String toString() {
      return operation.id() + values;
    }
  }
}
