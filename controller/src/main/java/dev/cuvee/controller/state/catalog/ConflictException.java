package dev.cuvee.controller.state.catalog;

/** The request is well formed, but the catalog's state forbids it: a 409. Nothing changed. */
public final class ConflictException extends RuntimeException {
  public ConflictException(String message) {
    super(message);
  }
}
