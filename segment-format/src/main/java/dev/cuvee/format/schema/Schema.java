package dev.cuvee.format.schema;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.google.common.collect.BiMap;
import com.google.common.collect.HashBiMap;
import com.google.common.collect.ImmutableMap;
import dev.cuvee.format.InvalidInputException;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * A table's fields, in the order in which segments store them.
 *
 * @param fieldIds the Parquet field id of each field. One that is missing or taken is given here
 */
public record Schema(
    @JsonProperty("name") String name,
    @JsonProperty("fields") List<FieldSpec> fields,
    @JsonProperty("fieldIds") Map<String, Integer> fieldIds) {
  public static final int MAX_FIELDS = 5_000;

  /** The ids above this are for lists' elements and helper columns. */
  public static final int MAX_FIELD_ID = 900_000;

  /** Numbers the fields from 1. */
  public Schema(String name, List<FieldSpec> fields) {
    this(name, fields, Map.of());
  }

  public Schema {
    fields = List.copyOf(fields);
    if (fields.isEmpty() || fields.size() > MAX_FIELDS) {
      throw new InvalidInputException(
          "Schema '%s' has %s fields; it needs 1 to %s".formatted(name, fields.size(), MAX_FIELDS));
    }
    Set<String> seen = new HashSet<>();
    for (FieldSpec field : fields) {
      if (!seen.add(field.name().toLowerCase(Locale.ROOT))) {
        throw new InvalidInputException(
            "Schema '%s' has two fields named '%s' (letter case does not tell them apart)"
                .formatted(name, field.name()));
      }
    }
    fieldIds = numbered(fields, requireNonNullElse(fieldIds, Map.of()));
  }

  /** New ids follow the order of a schema's JSON, so that writing and reading it changes none. */
  private static Map<String, Integer> numbered(List<FieldSpec> fields, Map<String, Integer> known) {
    BiMap<String, Integer> ids = HashBiMap.create();
    int last = known.values().stream().reduce(0, Math::max);
    for (FieldSpec field : fields.stream().sorted(Comparator.comparing(FieldSpec::role)).toList()) {
      Integer id = known.get(field.name());
      ids.put(field.name(), id == null || ids.containsValue(id) ? ++last : id);
    }
    return ImmutableMap.copyOf(ids);
  }

  /** These fields, of which those that this schema has keep their ids. */
  public Schema with(List<FieldSpec> otherFields) {
    return new Schema(name, otherFields, fieldIds);
  }

  public Optional<FieldSpec> field(String fieldName) {
    return fields.stream().filter(field -> field.name().equals(fieldName)).findFirst();
  }
}
