package dev.cuvee.format.time;

import dev.cuvee.format.InvalidInputException;
import java.time.DateTimeException;
import java.time.ZoneId;

/** Time zone names. An unknown one is refused, never taken for UTC. */
public final class Zones {
  private Zones() {}

  public static ZoneId parse(String name) {
    try {
      return ZoneId.of(name.strip(), ZoneId.SHORT_IDS);
    } catch (DateTimeException e) {
      throw new InvalidInputException(
          "'" + name + "' is not a time zone; use one such as UTC or America/New_York", e);
    }
  }
}
