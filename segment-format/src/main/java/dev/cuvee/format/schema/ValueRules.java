package dev.cuvee.format.schema;

import com.fasterxml.jackson.annotation.JsonProperty;
import org.jspecify.annotations.Nullable;

/**
 * What a load does with a field's missing values, and with those that are too long.
 *
 * @param defaultNullValue the text of the value that fills a missing one, if declared
 * @param transformFunction computes a missing one, unless the table has a transform for the field
 */
public record ValueRules(
    @JsonProperty("defaultNullValue") @Nullable String defaultNullValue,
    @JsonProperty("notNull") boolean notNull,
    @JsonProperty("lengthLimit") @Nullable LengthLimit lengthLimit,
    @JsonProperty("transformFunction") @Nullable String transformFunction) {
  public static final ValueRules NONE = new ValueRules(null, false, null, null);
}
