package dev.cuvee.controller.state.catalog;

import java.io.IOException;

/** A transaction may or may not have landed: a 503. Every file that it names must be kept. */
public final class OutcomeUnknownException extends RuntimeException {
  OutcomeUnknownException(IOException cause) {
    super(
        "The change may or may not have been made; check, then try again. " + cause.getMessage(),
        cause);
  }
}
