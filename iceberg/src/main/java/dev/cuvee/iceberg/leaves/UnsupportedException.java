package dev.cuvee.iceberg.leaves;

/** A table or a file has something that cannot be rewritten faithfully. The message says what. */
public final class UnsupportedException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public UnsupportedException(String reason) {
    super(reason);
  }
}
