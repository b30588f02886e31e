package dev.cuvee.format.schema;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.time.TimeFormat;
import org.jspecify.annotations.Nullable;

/**
 * One field of a schema.
 *
 * @param scale the digits that a BIG_DECIMAL keeps after the point
 * @param format how a date-time field writes a time; null for the other roles
 * @param granularity a date-time field's declared granularity, which only describes it
 */
public record FieldSpec(
    @JsonProperty("name") String name,
    @JsonProperty("role") FieldRole role,
    @JsonProperty("dataType") DataType dataType,
    @JsonProperty("singleValue") boolean singleValue,
    @JsonProperty("rules") ValueRules rules,
    @JsonProperty("scale") int scale,
    @JsonProperty("format") @Nullable TimeFormat format,
    @JsonProperty("granularity") @Nullable String granularity) {

  /** The digits of a BIG_DECIMAL in all: the most that Parquet's common readers keep exact. */
  public static final int DECIMAL_PRECISION = 38;

  public static final int DEFAULT_SCALE = 18;

  public FieldSpec {
    if (name.isBlank() || !name.equals(name.strip())) {
      throw invalid(name, "a name cannot be empty, or start or end with a space");
    }
    if (name.contains("$") || name.chars().anyMatch(Character::isISOControl)) {
      throw invalid(name, "a name cannot hold a control character or '$', which is reserved");
    }
    if (role == FieldRole.METRIC && !dataType.isNumeric() && dataType != DataType.BYTES) {
      throw invalid(name, "a metric is a number or BYTES, not " + dataType);
    }
    if (!singleValue && (role != FieldRole.DIMENSION || dataType == DataType.JSON)) {
      throw invalid(name, "singleValueField can be false only for a dimension that is not JSON");
    }
    if (scale < 0 || scale > DECIMAL_PRECISION) {
      throw invalid(name, "scale is " + scale + "; use 0 to " + DECIMAL_PRECISION);
    }

    if (role != FieldRole.DATE_TIME) {
      format = null;
    } else if (dataType == DataType.TIMESTAMP) {
      format = TimeFormat.TIMESTAMP;
    } else if (dataType == DataType.DATE) {
      format = TimeFormat.DATE;
    } else if (format == null) {
      throw invalid(name, "a date-time field needs a format, such as 1:MILLISECONDS:EPOCH");
    } else if (!canHoldTime(dataType)) {
      throw invalid(name, "a date-time field cannot be " + dataType);
    }
  }

  public static FieldSpec dimension(String name, DataType type) {
    return plain(name, FieldRole.DIMENSION, type, true, null);
  }

  public static FieldSpec multiValue(String name, DataType type) {
    return plain(name, FieldRole.DIMENSION, type, false, null);
  }

  public static FieldSpec metric(String name, DataType type) {
    return plain(name, FieldRole.METRIC, type, true, null);
  }

  public static FieldSpec dateTime(String name, DataType type, TimeFormat format) {
    return plain(name, FieldRole.DATE_TIME, type, true, format);
  }

  private static FieldSpec plain(
      String name, FieldRole role, DataType type, boolean single, @Nullable TimeFormat format) {
    return new FieldSpec(name, role, type, single, ValueRules.NONE, DEFAULT_SCALE, format, null);
  }

  public FieldSpec withScale(int digits) {
    return new FieldSpec(name, role, dataType, singleValue, rules, digits, format, granularity);
  }

  public @Nullable String defaultNullValue() {
    return rules.defaultNullValue();
  }

  private static boolean canHoldTime(DataType type) {
    return type == DataType.STRING || (type.isNumeric() && type != DataType.BIG_DECIMAL);
  }

  private static InvalidInputException invalid(String name, String problem) {
    return new InvalidInputException("Field '" + name + "': " + problem);
  }
}
