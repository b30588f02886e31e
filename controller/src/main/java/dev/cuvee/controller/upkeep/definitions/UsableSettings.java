package dev.cuvee.controller.upkeep.definitions;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cuvee.controller.state.catalog.CatalogState;
import dev.cuvee.controller.state.catalog.StoredDefinition;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.Json;
import dev.cuvee.format.schema.FieldSpec;
import dev.cuvee.format.schema.Schema;
import dev.cuvee.format.table.MergeRollupConfig;
import dev.cuvee.format.table.SchemaJson;
import dev.cuvee.format.table.TableConfig;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Salvages, from a stored schema or config that this release cannot parse, the settings that the
 * stored rows depend on. A corrected document is checked against those like any other edit. A
 * setting that cannot be parsed by itself is left out.
 */
final class UsableSettings {
  private static final List<String> FIELD_LISTS =
      List.of("dimensionFieldSpecs", "metricFieldSpecs", "dateTimeFieldSpecs");
  private static final List<String> FIELD_KEYS =
      List.of("name", "dataType", "singleValueField", "scale", "format", "granularity");

  private UsableSettings() {}

  static Optional<Schema> schema(StoredDefinition<Schema> stored) {
    return stored.ifUsable().or(() -> tryParse(() -> usableFields(Json.tree(stored.json()))));
  }

  /** The table with its salvaged config, or with the edited one if nothing can be salvaged. */
  static TableSnapshot table(CatalogState state, TableSnapshot table, TableConfig edited) {
    if (table.hasUsableConfig()) {
      return table;
    }
    Schema schema =
        state.findSchema(table.name()).flatMap(UsableSettings::schema).orElse(edited.schema());
    JsonNode stored = Json.tree(table.storedConfig().json());
    return table.withConfig(timeAndAggregations(stored, schema).orElse(edited));
  }

  private static Schema usableFields(JsonNode stored) {
    String name = stored.path("schemaName").asText();
    List<FieldSpec> fields = new ArrayList<>();
    for (String list : FIELD_LISTS) {
      for (JsonNode field : stored.path(list)) {
        ObjectNode alone = JsonNodeFactory.instance.objectNode().put("schemaName", name);
        alone
            .putArray(list)
            .add(field instanceof ObjectNode keys ? keys.retain(FIELD_KEYS) : field);
        tryParse(() -> SchemaJson.parse(alone.toString()).fields()).ifPresent(fields::addAll);
      }
    }
    return new Schema(name, fields);
  }

  private static Optional<TableConfig> timeAndAggregations(JsonNode stored, Schema schema) {
    ObjectNode config = JsonNodeFactory.instance.objectNode();
    config.put("tableName", schema.name()).put("tableType", "OFFLINE");
    config
        .putObject("segmentsConfig")
        .put("timeColumnName", stored.at("/segmentsConfig/timeColumnName").textValue());
    Supplier<TableConfig> parser = () -> TableConfig.parse(config.toString(), schema);
    Optional<TableConfig> salvaged = tryParse(parser);

    String task = "/task/taskTypeConfigsMap/" + MergeRollupConfig.TASK_TYPE;
    // An aggregation is accepted only beside a level.
    ObjectNode keys = config.withObject(task).put("any.bucketTimePeriod", "1d");
    for (Map.Entry<String, JsonNode> key : stored.at(task).properties()) {
      if (key.getKey().endsWith(".aggregationType")) {
        keys.set(key.getKey(), key.getValue());
        Optional<TableConfig> withKey = tryParse(parser);
        if (withKey.isPresent()) {
          salvaged = withKey;
        } else {
          keys.remove(key.getKey());
        }
      }
    }
    return salvaged;
  }

  private static <T> Optional<T> tryParse(Supplier<T> parser) {
    try {
      return Optional.of(parser.get());
    } catch (InvalidInputException unusable) {
      return Optional.empty();
    }
  }
}
