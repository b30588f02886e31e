package dev.cuvee.format.schema;

import com.fasterxml.jackson.annotation.JsonProperty;

/** A declared {@code maxLength}, and what ingestion does with a longer value. */
public record LengthLimit(
    @JsonProperty("maxLength") int maxLength, @JsonProperty("strategy") Strategy strategy) {
  /** Pinot's {@code maxLengthExceedStrategy}. */
  public enum Strategy {
    TRIM_LENGTH,
    ERROR,
    SUBSTITUTE_DEFAULT_VALUE,
    NO_ACTION
  }
}
