package dev.cuvee.iceberg.projection;

/** The stored metadata cannot be carried on to the table's current version. */
final class BrokenLineException extends Exception {
  private static final long serialVersionUID = 1;

  BrokenLineException(String reason) {
    super(reason);
  }
}
