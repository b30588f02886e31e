package dev.cuvee.format.merge;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cuvee.format.Json;
import java.util.List;
import java.util.stream.Stream;

/** Earlier releases wrote a {@link MergeSpec} without its parts. Open subtasks still hold those. */
final class FlatPayloads {
  private FlatPayloads() {}

  static String upgrade(String payload) {
    if (!(Json.tree(payload) instanceof ObjectNode spec
        && spec.remove("reshaping") instanceof ObjectNode reshaping)) {
      return payload;
    }
    spec.setAll(reshaping.remove(List.of("part", "parts")));
    for (JsonNode field : spec.at("/schema/fields")) {
      move((ObjectNode) field, "rules", "defaultNullValue", "notNull", "lengthLimit");
    }
    move(spec, "changes", "rounding", "erased", "filter", "keepsInputsIfEmpty");
    move(
        spec,
        "layout",
        "bucket",
        "borders",
        "partitions",
        "sharding",
        "sortedBy",
        "maxRowsPerSegment");
    JsonNode sources = spec.remove("sources");
    JsonNode rules = spec.remove("metrics");
    ArrayNode metrics = spec.putObject("metrics").putArray("defined");
    rules.forEachEntry(
        (name, rule) ->
            metrics
                .addObject()
                .put("name", name)
                .put("source", sources.path(name).textValue())
                .set("rule", rule));
    return spec.toString();
  }

  private static void move(ObjectNode owner, String part, String... keys) {
    ObjectNode target = owner.putObject(part);
    Stream.of(keys).filter(owner::has).forEach(key -> target.set(key, owner.remove(key)));
  }
}
