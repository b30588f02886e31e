package dev.cuvee.format.schema;

/** Pinot's data types, and DATE. */
public enum DataType {
  INT,
  LONG,
  FLOAT,
  DOUBLE,
  BIG_DECIMAL,
  BOOLEAN,
  TIMESTAMP,
  DATE,
  STRING,
  JSON,
  BYTES;

  /** Whether a value is a string of bytes rather than one 64-bit word. */
  public boolean isByteString() {
    return this == STRING || this == JSON || this == BYTES || this == BIG_DECIMAL;
  }

  public boolean isFloating() {
    return this == FLOAT || this == DOUBLE;
  }

  public boolean isNumeric() {
    return this == INT || this == LONG || this == BIG_DECIMAL || isFloating();
  }
}
