package dev.cuvee.format.table;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.schema.FieldRole;
import dev.cuvee.format.schema.FieldSpec;
import dev.cuvee.format.schema.LengthLimit;
import dev.cuvee.format.schema.Schema;
import dev.cuvee.format.schema.ValueRules;
import dev.cuvee.format.text.DefaultValues;
import dev.cuvee.format.text.Settings;
import dev.cuvee.format.time.TimeFormat;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A schema in Pinot's JSON.
 *
 * @param unrecognized the properties that mean nothing to Pinot or Cuvée, by JSON pointer
 */
public record SchemaJson(Schema schema, Map<String, JsonNode> unrecognized) {

  public static Schema parse(String json) {
    return read(json).schema();
  }

  public static SchemaJson read(String json) {
    JsonSection root = JsonSection.parse(json, "schema");
    String name = root.require("schemaName", TableNames::checked);
    root.refuse("timeFieldSpec");
    root.refuse("complexFieldSpecs");
    root.accept("enableColumnBasedNullHandling primaryKeyColumns description tags");
    List<FieldSpec> fields = new ArrayList<>();
    for (FieldRole role : FieldRole.values()) {
      root.sections(listOf(role)).forEach(field -> fields.add(readField(field, role)));
    }
    fields.forEach(DefaultValues::of);
    JsonSection ids = root.section("fieldIds");
    Map<String, Integer> fieldIds = new HashMap<>();
    for (String field : ids.keys()) {
      fieldIds.put(field, ids.require(field, Settings.between(1, Schema.MAX_FIELD_ID)));
    }
    return new SchemaJson(new Schema(name, fields, fieldIds), root.unrecognized());
  }

  public static String write(Schema schema) {
    return toTree(schema).toString();
  }

  private static String listOf(FieldRole role) {
    return switch (role) {
      case DIMENSION -> "dimensionFieldSpecs";
      case METRIC -> "metricFieldSpecs";
      case DATE_TIME -> "dateTimeFieldSpecs";
    };
  }

  private static FieldSpec readField(JsonSection field, FieldRole role) {
    field.refuse("virtualColumnProvider");
    field.accept(
        "fieldType allowTrailingZeros defaultNullValueString sampleValue description tags");
    DataType type = field.require("dataType", Settings.oneOf(DataType.values()));
    boolean timed = role == FieldRole.DATE_TIME;
    field.accept(timed ? "format" : "");
    return new FieldSpec(
        field.require("name", name -> name),
        role,
        type,
        field.flag("singleValueField", true),
        new ValueRules(
            field.text("defaultNullValue").orElse(null),
            field.flag("notNull", false),
            readLengthLimit(field, type),
            field.get("transformFunction", String::strip).orElse(null)),
        field
            .get("scale", Settings.between(0, FieldSpec.DECIMAL_PRECISION))
            .orElse(FieldSpec.DEFAULT_SCALE),
        timed && type != DataType.TIMESTAMP
            ? field.get("format", TimeFormat::parse).orElse(null)
            : null,
        timed ? field.text("granularity").orElse(null) : null);
  }

  private static @Nullable LengthLimit readLengthLimit(JsonSection field, DataType type) {
    LengthLimit.Strategy strategy =
        field
            .get("maxLengthExceedStrategy", Settings.oneOf(LengthLimit.Strategy.values()))
            .orElse(
                type == DataType.STRING
                    ? LengthLimit.Strategy.TRIM_LENGTH
                    : LengthLimit.Strategy.NO_ACTION);
    return field
        .get("maxLength", Settings::positiveInt)
        .map(maxLength -> new LengthLimit(maxLength, strategy))
        .orElse(null);
  }

  public static ObjectNode toTree(Schema schema) {
    ObjectNode root = JsonNodeFactory.instance.objectNode();
    root.put("schemaName", schema.name()).put("enableColumnBasedNullHandling", false);
    for (FieldSpec field : schema.fields()) {
      writeField(field, root.withArrayProperty(listOf(field.role())).addObject());
    }
    // Pinot has no such key, so it is left out while the fields' order implies it.
    if (!schema.equals(new Schema(schema.name(), schema.fields()))) {
      schema.fieldIds().forEach(root.putObject("fieldIds")::put);
    }
    return root;
  }

  private static void writeField(FieldSpec field, ObjectNode out) {
    out.put("name", field.name());
    out.put("dataType", field.dataType().name());
    out.put("fieldType", field.role().name());
    if (!field.singleValue()) {
      out.put("singleValueField", false);
    }
    String fill = field.defaultNullValue();
    if (fill != null && field.dataType().isNumeric() && fill.matches("-?\\d+(\\.\\d+)?")) {
      out.put("defaultNullValue", new BigDecimal(fill));
    } else if (fill != null) {
      out.put("defaultNullValue", fill);
    }
    if (field.rules().notNull()) {
      out.put("notNull", true);
    }
    if (field.rules().transformFunction() != null) {
      out.put("transformFunction", field.rules().transformFunction());
    }
    LengthLimit limit = field.rules().lengthLimit();
    if (limit != null) {
      out.put("maxLength", limit.maxLength());
      out.put("maxLengthExceedStrategy", limit.strategy().name());
    }
    if (field.scale() != FieldSpec.DEFAULT_SCALE) {
      out.put("scale", field.scale());
    }
    if (field.format() != null) {
      out.put("format", field.format().toString());
    }
    if (field.granularity() != null) {
      out.put("granularity", field.granularity());
    }
  }
}
