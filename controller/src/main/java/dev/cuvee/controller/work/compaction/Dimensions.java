package dev.cuvee.controller.work.compaction;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.JsonNode;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.filter.RowFilter;
import dev.cuvee.format.schema.FieldRole;
import dev.cuvee.format.schema.FieldSpec;
import dev.cuvee.format.schema.Schema;
import dev.cuvee.format.table.JsonSection;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * A {@code dimensionsSpec}. Every field but the metrics and the time column is a dimension.
 *
 * @param listed none stands for all that are not excluded
 */
record Dimensions(
    @JsonProperty("listed") List<String> listed,
    @JsonProperty("excluded") List<String> excluded,
    @JsonProperty("timeFirst") boolean timeFirst) {

  static Dimensions read(JsonSection json) {
    JsonNode entries = json.node().path("dimensions");
    if (json.has("dimensions") && !entries.isArray()) {
      throw json.invalid("dimensions", "it must be a list");
    }
    List<String> excluded = json.texts("dimensionExclusions");
    List<String> listed = new ArrayList<>();
    for (JsonNode entry : entries) {
      JsonNode name = entry.isObject() ? entry.path("name") : entry;
      if (!name.isTextual()) {
        throw json.invalid("dimensions", entry + " is neither a name nor an object with one");
      }
      if (excluded.contains(name.asText())) {
        throw json.invalid("dimensions", name + " is also in dimensionExclusions");
      }
      listed.add(name.asText());
    }
    boolean timeFirst = json.flag("forceSegmentSortByTime", true);
    if (timeFirst && listed.indexOf(RowFilter.TIME) > 0) {
      throw json.invalid(
          "dimensions", "__time must be first unless forceSegmentSortByTime is false");
    }
    return new Dimensions(listed, listed.isEmpty() ? excluded : List.of(), timeFirst);
  }

  /** The dimensions that lose their values. */
  List<String> dropped(Schema schema, String timeColumn) {
    List<String> kept = kept(schema, timeColumn);
    return all(schema, timeColumn).filter(name -> !kept.contains(name)).toList();
  }

  /** The columns that order a segment's rows. A list of values orders nothing. */
  List<String> order(Schema schema, String timeColumn) {
    List<String> order = new ArrayList<>(kept(schema, timeColumn));
    order.add(timeFirst ? 0 : order.size(), timeColumn);
    order.removeIf(name -> !schema.field(name).orElseThrow().singleValue());
    return order;
  }

  private List<String> kept(Schema schema, String timeColumn) {
    if (listed.isEmpty()) {
      return all(schema, timeColumn).filter(name -> !excluded.contains(name)).toList();
    }
    List<String> names =
        listed.stream().map(name -> name.equals(RowFilter.TIME) ? timeColumn : name).toList();
    for (String name : names) {
      // Else a misspelt name would erase the dimension that was meant.
      if (schema.field(name).filter(field -> field.role() != FieldRole.METRIC).isEmpty()) {
        throw new InvalidInputException(
            "dimensionsSpec.dimensions: '%s' is not one of the table's dimensions, %s"
                .formatted(name, all(schema, timeColumn).toList()));
      }
    }
    return names;
  }

  private static Stream<String> all(Schema schema, String timeColumn) {
    return schema.fields().stream()
        .filter(field -> field.role() != FieldRole.METRIC && !field.name().equals(timeColumn))
        .map(FieldSpec::name);
  }
}
