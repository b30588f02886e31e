package dev.cuvee.cli.job;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.exc.UnrecognizedPropertyException;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import dev.cuvee.format.InvalidInputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Reads a job spec and fills its {@code ${key}} placeholders. That happens after the YAML is
 * parsed, so a value with a quote or a colon in it stays one value.
 */
final class JobSpecFile {
  private static final Pattern PLACEHOLDER = Pattern.compile("\\$\\{\\s*([^}\\s]+)\\s*}");

  private final Path file;
  private final Map<String, String> values;

  private JobSpecFile(Path file, Map<String, String> given) {
    this.file = file;
    this.values = new HashMap<>(given);
    LocalDate today = LocalDate.now(ZoneOffset.UTC);
    values.putIfAbsent("today", today.toString());
    values.putIfAbsent("yesterday", today.minusDays(1).toString());
  }

  static JobSpec read(Path file, Map<String, String> values) throws IOException {
    return new JobSpecFile(file, values).read();
  }

  private JobSpec read() throws IOException {
    if (Files.isDirectory(file)) {
      throw refusal("this is a folder, not a job spec");
    }
    ObjectMapper yaml = new YAMLMapper().enable(JsonParser.Feature.STRICT_DUPLICATE_DETECTION);
    try {
      JsonNode tree = yaml.readTree(Files.readAllBytes(file));
      if (!tree.isObject()) {
        throw refusal("this is not a job spec, which has keys such as jobType and inputDirURI");
      }
      return yaml.treeToValue(fill("", tree), JobSpec.class);
    } catch (UnrecognizedPropertyException e) {
      throw refusal("unknown key " + keyOf(e) + "; the known ones are " + e.getKnownPropertyIds());
    } catch (JsonMappingException e) {
      throw refusal(keyOf(e) + " has the wrong kind of value: " + e.getOriginalMessage());
    } catch (JsonProcessingException e) {
      JsonLocation at = e.getLocation();
      throw refusal((at == null ? "" : "line " + at.getLineNr() + ": ") + e.getOriginalMessage());
    }
  }

  private JsonNode fill(String key, JsonNode node) {
    if (node instanceof ObjectNode object) {
      for (Map.Entry<String, JsonNode> entry : object.properties()) {
        if (key.equals("configs") && entry.getValue().isNull()) {
          throw refusal(entry.getKey() + " has no value; put quotes around text such as 'NULL'");
        }
        entry.setValue(fill(entry.getKey(), entry.getValue()));
      }
    } else if (node instanceof ArrayNode array) {
      for (int i = 0; i < array.size(); i++) {
        if (array.get(i).isNull()) {
          throw refusal(key + " has an empty item");
        }
        array.set(i, fill(key, array.get(i)));
      }
    } else if (node.isTextual()) {
      return TextNode.valueOf(
          PLACEHOLDER
              .matcher(node.asText())
              .replaceAll(place -> Matcher.quoteReplacement(valueOf(key, place.group(1)))));
    }
    return node;
  }

  private String valueOf(String key, String name) {
    String value = values.get(name);
    if (value != null) {
      return value;
    }
    if (key.equals("segment.name.template") && name.startsWith("filePathPattern:")) {
      return "${" + name + "}"; // Filled for each file, when its segment is named.
    }
    throw refusal("%s uses ${%s}; give it with -values %s=...".formatted(key, name, name));
  }

  private static String keyOf(JsonMappingException failure) {
    return failure.getPath().stream()
        .map(JsonMappingException.Reference::getFieldName)
        .filter(Objects::nonNull)
        .collect(Collectors.joining("."));
  }

  private InvalidInputException refusal(String cause) {
    return new InvalidInputException(file + ": " + cause);
  }
}
