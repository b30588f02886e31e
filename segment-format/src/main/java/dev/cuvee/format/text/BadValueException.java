package dev.cuvee.format.text;

/**
 * A cell that is not a valid value of its column. The message is written to follow the cell's text,
 * as in "is not a number". It has no stack trace, because a file may hold millions of bad cells.
 */
public final class BadValueException extends RuntimeException {
  private final boolean refusesFile;

  public BadValueException(String message) {
    this(message, false);
  }

  BadValueException(String message, boolean refusesFile) {
    super(message, null, false, false);
    this.refusesFile = refusesFile;
  }

  /** Whether it refuses the whole file, even under {@code continueOnError}. */
  public boolean refusesFile() {
    return refusesFile;
  }
}
