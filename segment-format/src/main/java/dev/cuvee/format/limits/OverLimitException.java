package dev.cuvee.format.limits;

import dev.cuvee.format.InvalidInputException;

/**
 * Input that is over a {@link Limit}. It refuses the whole file, even under {@code
 * continueOnError}, so that the size of the heap never decides which rows a table gets.
 */
public final class OverLimitException extends RuntimeException {
  private final boolean growsWithMemory;
  private String place = "";

  OverLimitException(String message, boolean growsWithMemory) {
    super(message, null, false, false);
    this.growsWithMemory = growsWithMemory;
  }

  public boolean growsWithMemory() {
    return growsWithMemory;
  }

  /** Notes where in the file it happened, such as "line 3". */
  public OverLimitException at(String placeInFile) {
    place = ", " + placeInFile;
    return this;
  }

  /** What the user is told about the file, or the request, of this name. */
  public InvalidInputException refusalOf(String name) {
    String remedy =
        growsWithMemory ? ". A larger heap (-Xmx in CUVEE_JAVA_OPTS) raises this limit" : "";
    return new InvalidInputException(name + place + ": " + getMessage() + remedy);
  }
}
