package dev.cuvee.controller.queue.timers;

import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.time.Periods;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;

/** Reads switches and lengths of time from the controller's properties. */
public final class PropertyValues {
  private PropertyValues() {}

  /** Empty if the key has no value. */
  public static Optional<Boolean> flag(Map<String, String> properties, String key) {
    String text = properties.getOrDefault(key, "").strip();
    if (!text.matches("(?i)|true|false")) {
      throw new InvalidInputException("%s is '%s'; use true or false".formatted(key, text));
    }
    return text.isEmpty() ? Optional.empty() : Optional.of(Boolean.parseBoolean(text));
  }

  /** Takes a period such as {@code 1h}, or a bare number in the given unit. */
  public static Duration period(
      Map<String, String> properties, String key, String unitOfBareNumber, String absent) {
    String text = properties.getOrDefault(key, "").strip();
    try {
      return Periods.parse(
          text.isEmpty() ? absent : text.matches("-?\\d+") ? text + unitOfBareNumber : text);
    } catch (InvalidInputException e) {
      throw new InvalidInputException(key + ": " + e.getMessage(), e);
    }
  }
}
