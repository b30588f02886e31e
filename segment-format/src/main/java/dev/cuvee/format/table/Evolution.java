package dev.cuvee.format.table;

import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.column.Column;
import dev.cuvee.format.merge.Aggregation;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.schema.FieldRole;
import dev.cuvee.format.schema.FieldSpec;
import dev.cuvee.format.schema.Schema;
import java.util.Objects;
import java.util.Optional;

/** The edits to a schema or a config that leave the segments written before them right. */
public final class Evolution {
  private Evolution() {}

  /** A schema may gain fields and widen types. */
  public static void checkSchema(Schema before, Schema after) {
    for (FieldSpec old : before.fields()) {
      Optional<String> problem =
          after
              .field(old.name())
              .map(field -> conflict(old, field))
              .orElse(Optional.of("is missing"));
      if (problem.isPresent()) {
        throw new InvalidInputException(
            "Backward incompatible schema %s: '%s' %s. Only allow adding new columns and widening types"
                .formatted(before.name(), old.name(), problem.get()));
      }
    }
  }

  private static Optional<String> conflict(FieldSpec old, FieldSpec field) {
    if (old.role() != field.role()) {
      return changes(old.role(), field.role());
    }
    if (old.singleValue() != field.singleValue()) {
      return changes("singleValueField " + old.singleValue(), field.singleValue());
    }
    if (old.dataType() != field.dataType() && !widens(old, field.dataType())) {
      return changes(old.dataType(), field.dataType());
    }
    if (old.dataType() == DataType.BIG_DECIMAL && old.scale() != field.scale()) {
      return changes("scale " + old.scale(), field.scale());
    }
    if (!Objects.equals(old.format(), field.format())) {
      return changes("format " + old.format(), String.valueOf(field.format()));
    }
    return Optional.empty();
  }

  /** A DOUBLE cannot tell all LONGs apart, which would join distinct keys. */
  private static boolean widens(FieldSpec old, DataType type) {
    return switch (old.dataType()) {
      case INT -> type == DataType.LONG || type == DataType.DOUBLE;
      case FLOAT -> type == DataType.DOUBLE;
      case LONG -> type == DataType.DOUBLE && old.role() == FieldRole.METRIC;
      default -> false;
    };
  }

  private static Optional<String> changes(Object from, Object to) {
    return Optional.of("changes from " + from + " to " + to);
  }

  /** Checks a config edit of a table that has segments: their columns must stay readable. */
  public static void checkConfig(TableConfig before, TableConfig after) {
    if (!Objects.equals(before.timeColumnName(), after.timeColumnName())) {
      throw new InvalidInputException(
          "segmentsConfig.timeColumnName cannot change from %s to %s while the table has segments"
              .formatted(before.timeColumnName(), after.timeColumnName()));
    }
    for (String metric : before.segmentSchema().metrics()) {
      Aggregation from = before.configuredMetrics().get(metric).aggregation();
      Aggregation to = after.configuredMetrics().get(metric).aggregation();
      Column stored = before.segmentSchema().column(metric);
      if (!after.segmentSchema().column(metric).canRead(stored)) {
        throw new InvalidInputException(
            ("%s.aggregationType cannot change from %s to %s while segments hold '%s' in the form"
                    + " of %s; keep the setting, or add a new metric")
                .formatted(metric, from.pinotName(), to.pinotName(), metric, from.pinotName()));
      }
    }
  }
}
