package dev.cuvee.controller.state.catalog;

/** The caller named something that does not exist: a 404. */
public final class NotFoundException extends RuntimeException {
  public NotFoundException(String message) {
    super(message);
  }
}
