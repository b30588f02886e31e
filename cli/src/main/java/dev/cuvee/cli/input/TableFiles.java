package dev.cuvee.cli.input;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.table.SchemaJson;
import dev.cuvee.format.table.TableConfig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Reads a table from its two JSON documents. */
public final class TableFiles {
  private TableFiles() {}

  /** The config may be wrapped, as {@code GET /tables/NAME} gives it. */
  public static TableConfig parse(JsonNode config, JsonNode schema) {
    return TableConfig.parse(
        (config.has("OFFLINE") ? config.get("OFFLINE") : config).toString(),
        SchemaJson.parse(schema.toString()));
  }

  public static ObjectNode read(Path file) throws IOException {
    if (Files.isDirectory(file)) {
      throw new InvalidInputException(file + " is a folder, not a JSON file");
    }
    ObjectMapper json =
        new ObjectMapper()
            .enable(JsonParser.Feature.STRICT_DUPLICATE_DETECTION)
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);
    try {
      if (json.readTree(Files.readAllBytes(file)) instanceof ObjectNode object) {
        return object;
      }
      throw new InvalidInputException(file + " does not hold a JSON object");
    } catch (JsonProcessingException e) {
      JsonLocation at = e.getLocation();
      String line = at == null ? "" : ", line " + at.getLineNr();
      throw new InvalidInputException(file + line + ": " + e.getOriginalMessage(), e);
    }
  }
}
