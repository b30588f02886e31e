package dev.cuvee.controller.periodic;

import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.time.Periods;
import java.time.Duration;
import java.util.Map;

/** Reads lengths of time from the controller's properties. */
public final class PeriodSettings {
  private PeriodSettings() {}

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
