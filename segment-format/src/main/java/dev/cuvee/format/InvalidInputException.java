package dev.cuvee.format;

/**
 * A caller's mistake: a bad schema, config, file or argument. The message names the cause, and is
 * shown to the user as it is, as a 400 or a one-line error.
 */
public class InvalidInputException extends IllegalArgumentException {
  public InvalidInputException(String message) {
    super(message);
  }

  public InvalidInputException(String message, Throwable cause) {
    super(message, cause);
  }
}
