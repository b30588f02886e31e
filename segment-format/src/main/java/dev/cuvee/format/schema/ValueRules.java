package dev.cuvee.format.schema;

import com.fasterxml.jackson.annotation.JsonProperty;
import org.jspecify.annotations.Nullable;

/**
 * What a load does with a field's missing values, and with those that are too long.
 *
 * @param defaultNullValue the text of the value that fills a missing one, if declared
 */
public record ValueRules(
    @JsonProperty("defaultNullValue") @Nullable String defaultNullValue,
    @JsonProperty("notNull") boolean notNull,
    @JsonProperty("lengthLimit") @Nullable LengthLimit lengthLimit) {
  public static final ValueRules NONE = new ValueRules(null, false, null);
}
