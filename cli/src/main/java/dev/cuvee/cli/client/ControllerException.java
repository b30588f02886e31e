package dev.cuvee.cli.client;

import java.io.IOException;

/** A call that the controller did not answer, or answered with an error. */
public final class ControllerException extends IOException {
  private static final int NO_ANSWER = 0;

  private final int status;

  ControllerException(int status, String message) {
    super(message);
    this.status = status;
  }

  ControllerException(String message, IOException cause) {
    super(message, cause);
    this.status = NO_ANSWER;
  }

  /** No answer came, so a change that was asked for may or may not have been made. */
  public boolean isUnreachable() {
    return status == NO_ANSWER;
  }

  /** The request was at fault, and sending it again will not help. */
  public boolean isRefusal() {
    return status >= 400 && status < 500;
  }
}
