package dev.cuvee.ingest.job;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.format.text.Settings;
import dev.cuvee.ingest.FileReaders;
import dev.cuvee.ingest.SegmentBuilder;
import dev.cuvee.ingest.SegmentNames;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One of Pinot's batch config maps: how to read files and what to call their segments. */
public record BatchConfig(
    String format,
    Map<String, String> readerSettings,
    @Nullable String nameType,
    Map<String, String> nameSettings) {

  private static final String NAME_PREFIX = "segmentNameGenerator.configs.";
  private static final ObjectMapper JSON =
      new ObjectMapper().enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

  /** These choose Pinot's plug-ins and its way of pushing. */
  private static final List<String> WITHOUT_EFFECT =
      List.of("recordReader.className", "recordReader.configClassName", "push.mode");

  /** Reads an upload's {@code batchConfigMapStr}. */
  public static BatchConfig parse(@Nullable String json) {
    String name = "batchConfigMapStr";
    return of(name + " key", texts(name, object(json == null ? "{}" : json)));
  }

  /** The entries of a JSON object, which messages call {@code name}. */
  public static Map<String, String> texts(String name, JsonNode object) {
    Map<String, String> texts = new HashMap<>();
    for (Map.Entry<String, JsonNode> entry : object.properties()) {
      if (entry.getValue().isContainerNode() || entry.getValue().isNull()) {
        throw new InvalidInputException(name + ": " + entry.getKey() + " must be a string");
      }
      texts.put(entry.getKey(), entry.getValue().asText());
    }
    return texts;
  }

  public SegmentBuilder builder(TableConfig table) {
    return new SegmentBuilder(table, format, readerSettings);
  }

  public SegmentNames names(TableConfig table, String prefix, String postfix) {
    return new SegmentNames(table, nameType, nameSettings, prefix, postfix);
  }

  static BatchConfig of(String kindOfKey, Map<String, String> entries) {
    Map<String, String> reader = new HashMap<>();
    Map<String, String> naming = new HashMap<>();
    Map<String, String> others = new HashMap<>();
    for (Map.Entry<String, String> entry : entries.entrySet()) {
      String key = entry.getKey();
      String value = entry.getValue();
      if (key.startsWith(FileReaders.SETTING_PREFIX)) {
        reader.put(key.substring(FileReaders.SETTING_PREFIX.length()), value);
      } else if (key.startsWith(NAME_PREFIX)) {
        naming.put(key.substring(NAME_PREFIX.length()), value);
      } else if (!WITHOUT_EFFECT.contains(key)) {
        others.put(key, value);
      }
    }
    Settings settings = new Settings(kindOfKey, others);
    BatchConfig config =
        new BatchConfig(
            settings.text("inputFormat", "auto"),
            reader,
            settings.text("segmentNameGenerator.type"),
            naming);
    // Asked for only so that the refusal of a key without its prefix lists the prefixes.
    settings.text(FileReaders.SETTING_PREFIX + "*");
    settings.text(NAME_PREFIX + "*");
    settings.refuseUnknown();
    return config;
  }

  private static JsonNode object(String json) {
    String problem = "";
    try {
      JsonNode node = JSON.readTree(json);
      if (node.isObject()) {
        return node;
      }
    } catch (JsonProcessingException e) {
      problem = ": " + e.getOriginalMessage();
    }
    throw new InvalidInputException(
        "batchConfigMapStr must be a JSON object, such as {\"inputFormat\":\"csv\"}" + problem);
  }
}
