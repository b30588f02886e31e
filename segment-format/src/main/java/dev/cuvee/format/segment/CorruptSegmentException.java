package dev.cuvee.format.segment;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A file is not a whole segment that this version can read. Trying again will not help. */
public final class CorruptSegmentException extends IOException {
  private static final long serialVersionUID = 1;

  private final String segment;
  private final String problem;

  public CorruptSegmentException(String segment, String problem, @Nullable Throwable cause) {
    super("Segment " + segment + " cannot be read: " + problem, cause);
    this.segment = segment;
    this.problem = problem;
  }

  /** What is wrong, without the segment's name. */
  public String problem() {
    return problem;
  }

  /** The name under which the file was opened. */
  public String segment() {
    return segment;
  }
}
