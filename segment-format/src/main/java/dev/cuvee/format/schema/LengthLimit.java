package dev.cuvee.format.schema;

/** A declared {@code maxLength}, and what ingestion does with a longer value. */
public record LengthLimit(int maxLength, Strategy strategy) {
  /** Pinot's {@code maxLengthExceedStrategy}. */
  public enum Strategy {
    TRIM_LENGTH,
    ERROR,
    SUBSTITUTE_DEFAULT_VALUE,
    NO_ACTION
  }
}
