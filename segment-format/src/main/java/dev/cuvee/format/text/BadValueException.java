package dev.cuvee.format.text;

/**
 * A cell that is no value of its column. The message goes on from the cell's text: "is not a
 * number". It has no stack trace, because a file may hold millions of them.
 */
public final class BadValueException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final boolean refusesFile;

  public BadValueException(String message) {
    this(message, false);
  }

  BadValueException(String message, boolean refusesFile) {
    super(message, null, false, false);
    this.refusesFile = refusesFile;
  }

  /** Whether even {@code continueOnError} does not get past it. */
  public boolean refusesFile() {
    return refusesFile;
  }
}
