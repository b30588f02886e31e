package dev.cuvee.controller.queue.tasks;

import static java.util.Objects.requireNonNullElse;

/** Describes a failure briefly enough for a task's record. */
public final class FailureText {
  private static final int MAX_LENGTH = 2_000;

  private FailureText() {}

  public static String describe(Throwable failure) {
    String message = failure instanceof Error ? null : failure.getMessage();
    return shorten(requireNonNullElse(message, failure.toString()));
  }

  static String shorten(String reason) {
    return reason.length() <= MAX_LENGTH ? reason : reason.substring(0, MAX_LENGTH) + "...";
  }
}
