package dev.cuvee.controller.simulation;

import com.google.errorprone.annotations.FormatMethod;

/** A broken invariant. It is an error, so that the product's handlers let it through. */
final class Violation extends AssertionError {
  private static final long serialVersionUID = 1;

  @FormatMethod
  Violation(String format, Object... arguments) {
    super(format.formatted(arguments));
  }
}
