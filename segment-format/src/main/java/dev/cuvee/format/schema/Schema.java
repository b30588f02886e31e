package dev.cuvee.format.schema;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.cuvee.format.InvalidInputException;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;

/** A table's fields, in the order in which segments store them. */
public record Schema(
    @JsonProperty("name") String name, @JsonProperty("fields") List<FieldSpec> fields) {
  public static final int MAX_FIELDS = 5_000;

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
  }

  public Optional<FieldSpec> field(String fieldName) {
    return fields.stream().filter(field -> field.name().equals(fieldName)).findFirst();
  }
}
