package dev.cuvee.controller.state.catalog;

/** This controller does not lead at present: a 503. Nothing changed. */
public final class NotLeaderException extends RuntimeException {
  public NotLeaderException() {
    super("No controller leads at present, or the leader is still loading");
  }
}
