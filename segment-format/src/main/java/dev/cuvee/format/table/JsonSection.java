package dev.cuvee.format.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.text.Settings;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * One object of a user's JSON document. It names the key in every error, and remembers which keys
 * were asked for, so that the rest can be reported. A null counts as absent.
 */
public final class JsonSection {
  /** The most characters in a document. */
  public static final int MAX_LENGTH = 4 << 20;

  private static final JsonMapper MAPPER =
      JsonMapper.builder()
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
          .build();

  private final ObjectNode node;
  private final String path;
  private final String pointer;
  private final Set<String> known = new HashSet<>();
  private final List<JsonSection> children = new ArrayList<>();

  private JsonSection(ObjectNode node, String path, String pointer) {
    this.node = node;
    this.path = path;
    this.pointer = pointer;
  }

  /** Reads a document; {@code what} says what it is, for errors. */
  public static JsonSection parse(String json, String what) {
    if (json.length() > MAX_LENGTH) {
      throw new InvalidInputException("Invalid " + what + ": it is larger than 4 MiB");
    }
    try {
      if (MAPPER.readTree(json.getBytes(UTF_8)) instanceof ObjectNode object) {
        return new JsonSection(object, "", "");
      }
      throw new InvalidInputException("Invalid " + what + ": it must be a JSON object");
    } catch (IOException e) {
      throw new InvalidInputException("Invalid " + what + " JSON: " + describe(e), e);
    }
  }

  private static String describe(IOException e) {
    if (e instanceof JsonProcessingException syntax && syntax.getLocation() != null) {
      JsonLocation at = syntax.getLocation();
      return "%s (line %s, column %s)"
          .formatted(syntax.getOriginalMessage(), at.getLineNr(), at.getColumnNr());
    }
    return String.valueOf(e.getMessage());
  }

  public ObjectNode node() {
    return node;
  }

  /** The text of an object that is a document in its own right. */
  public String document(String key) {
    return value(key).orElseThrow(() -> invalid(key, "it is required")).toString();
  }

  public boolean has(String key) {
    return value(key).isPresent();
  }

  /** The object under the key, or an empty one. */
  public JsonSection section(String key) {
    return child(value(key).orElseGet(node::objectNode), key, key);
  }

  public List<JsonSection> sections(String key) {
    List<JsonSection> sections = new ArrayList<>();
    for (JsonNode element : array(key)) {
      int index = sections.size();
      sections.add(child(element, key + "[" + index + "]", key + "/" + index));
    }
    return sections;
  }

  List<String> keys() {
    return node.properties().stream().map(Map.Entry::getKey).toList();
  }

  /** A number or a boolean counts as its text, as it does in Pinot. */
  public Optional<String> text(String key) {
    return value(key).map(value -> scalar(key, value));
  }

  public List<String> texts(String key) {
    return array(key).stream().map(element -> scalar(key, element)).toList();
  }

  public Map<String, String> textsByKey() {
    Map<String, String> texts = new LinkedHashMap<>();
    keys().forEach(key -> text(key).ifPresent(text -> texts.put(key, text)));
    return texts;
  }

  /** The parsed value, unless it is absent or blank. */
  public <T> Optional<T> get(String key, Function<String, T> parser) {
    return text(key)
        .filter(text -> !text.isBlank())
        .map(text -> Settings.named(path + key, () -> parser.apply(text)));
  }

  public <T> T require(String key, Function<String, T> parser) {
    return get(key, parser).orElseThrow(() -> invalid(key, "it is required"));
  }

  public boolean flag(String key, boolean absent) {
    return get(key, Settings::trueOrFalse).orElse(absent);
  }

  /** Marks keys, given with spaces between them, as known and of no effect. */
  void accept(String keys) {
    known.addAll(keysIn(keys));
  }

  static List<String> keysIn(String text) {
    return Splitter.on(CharMatcher.whitespace()).omitEmptyStrings().splitToList(text);
  }

  /** Refuses a setting that would change rows, unless it is empty. */
  public void refuse(String key) {
    if (value(key).filter(JsonSection::saysSomething).isPresent()) {
      throw invalid(key, "Cuvée does not support this setting");
    }
  }

  public InvalidInputException invalid(String key, String problem) {
    return new InvalidInputException(path + key + ": " + problem);
  }

  /** The values that nobody asked for, by JSON pointer. */
  public Map<String, JsonNode> unrecognized() {
    Map<String, JsonNode> rest = new LinkedHashMap<>();
    for (Map.Entry<String, JsonNode> property : node.properties()) {
      if (!known.contains(property.getKey())) {
        rest.put(pointer + "/" + property.getKey(), property.getValue());
      }
    }
    children.forEach(child -> rest.putAll(child.unrecognized()));
    return rest;
  }

  private static boolean saysSomething(JsonNode value) {
    return value.isContainerNode()
        ? value.valueStream().anyMatch(JsonSection::saysSomething)
        : !value.isNull() && !value.asText().isBlank();
  }

  private Optional<JsonNode> value(String key) {
    known.add(key);
    return Optional.ofNullable(node.get(key)).filter(value -> !value.isNull());
  }

  private List<JsonNode> array(String key) {
    JsonNode value = value(key).orElseGet(node::arrayNode);
    if (!value.isArray()) {
      throw invalid(key, "it must be a list");
    }
    return value.valueStream().toList();
  }

  private String scalar(String key, JsonNode value) {
    if (value.isContainerNode()) {
      throw invalid(key, "it must be a single value");
    }
    return value.asText();
  }

  private JsonSection child(JsonNode value, String key, String pointerStep) {
    if (!(value instanceof ObjectNode object)) {
      throw invalid(key, "it must be an object");
    }
    JsonSection child = new JsonSection(object, path + key + ".", pointer + "/" + pointerStep);
    children.add(child);
    return child;
  }
}
