package dev.cuvee.controller.api.rest;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.format.table.JsonSection;
import dev.cuvee.format.table.TableConfig;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** Masks the secrets in the configs that REST shows. It recognises a secret by its key. */
public final class Secrets {
  private static final TextNode MASK = TextNode.valueOf("*****");
  private static final Pattern KEY =
      Pattern.compile(
          "(?i)(password|authorization|secret|token|credentials?|jaas.config|(secret|access|account|api|private).?key)$");

  private Secrets() {}

  public static Map<String, String> masked(Map<String, String> configs) {
    Map<String, String> shown = new TreeMap<>(configs);
    shown.replaceAll((key, value) -> KEY.matcher(key).find() ? MASK.asText() : value);
    return shown;
  }

  public static JsonNode masked(JsonNode document) {
    JsonNode shown = document.deepCopy();
    return mask(shown) ? shown : document;
  }

  public static String maskedTable(String json) {
    JsonNode shown = tree(json);
    return mask(shown) ? shown.toString() : json;
  }

  /** Puts the stored secrets in place of the masks, for a config that was fetched and sent back. */
  public static TableConfig restored(TableConfig edited, TableSnapshot stored) {
    JsonNode saved = tree(edited.json());
    return restore(saved, tree(stored.storedConfig().json()))
        ? TableConfig.parse(saved.toString(), edited.schema())
        : edited;
  }

  private static boolean mask(JsonNode node) {
    boolean changed = false;
    for (Map.Entry<String, JsonNode> field : node.properties()) {
      if (field.getValue().isTextual() && KEY.matcher(field.getKey()).find()) {
        field.setValue(MASK);
        changed = true;
      }
    }
    for (JsonNode child : node) {
      changed |= mask(child);
    }
    return changed;
  }

  private static boolean restore(JsonNode edited, JsonNode stored) {
    boolean changed = false;
    for (Map.Entry<String, JsonNode> field : edited.properties()) {
      JsonNode before = stored.path(field.getKey());
      if (field.getValue().equals(MASK)
          && before.isTextual()
          && KEY.matcher(field.getKey()).find()) {
        field.setValue(before);
        changed = true;
      } else {
        changed |= restore(field.getValue(), before);
      }
    }
    for (int i = 0; edited.isArray() && i < edited.size(); i++) {
      changed |= restore(edited.get(i), stored.path(i));
    }
    return changed;
  }

  private static JsonNode tree(String json) {
    return JsonSection.parse(json, "table config").node();
  }
}
