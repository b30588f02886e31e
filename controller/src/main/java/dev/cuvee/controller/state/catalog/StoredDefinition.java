package dev.cuvee.controller.state.catalog;

import static java.util.Objects.requireNonNullElse;

import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A stored schema or config, and what this release makes of it. Another release may have accepted a
 * document that this one refuses. The text is then kept as it is, so that a person can mend it.
 */
public final class StoredDefinition<T> {
  private final String json;
  private final @Nullable T value;
  private final @Nullable String problem;

  private StoredDefinition(String json, @Nullable T value, @Nullable String problem) {
    this.json = json;
    this.value = value;
    this.problem = problem;
  }

  /**
   * Never throws.
   *
   * @param subject what the document is, such as "The stored schema of sales"
   * @param remedy the call that replaces it
   */
  public static <T> StoredDefinition<T> parse(
      String json, Function<String, T> parser, String subject, String remedy) {
    try {
      return usable(json, parser.apply(json));
    } catch (RuntimeException e) {
      String cause = requireNonNullElse(e.getMessage(), e.toString());
      return unusable(
          json,
          "%s cannot be used by this release: %s. Save a corrected one with %s."
              .formatted(subject, cause, remedy));
    }
  }

  static <T> StoredDefinition<T> usable(String json, T value) {
    return new StoredDefinition<>(json, value, null);
  }

  static <T> StoredDefinition<T> unusable(String json, String problem) {
    return new StoredDefinition<>(json, null, problem);
  }

  public String json() {
    return json;
  }

  public Optional<T> ifUsable() {
    return Optional.ofNullable(value);
  }

  /** The cause and the remedy, if the document cannot be used. */
  public Optional<String> problem() {
    return Optional.ofNullable(problem);
  }

  /** Throws a {@link ConflictException} with the {@link #problem}, if there is one. */
  public T get() {
    if (value == null) {
      throw new ConflictException(String.valueOf(problem));
    }
    return value;
  }
}
