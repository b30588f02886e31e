package dev.cuvee.controller.work.compaction;

import static java.util.Map.entry;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.table.JsonSection;
import dev.cuvee.format.text.Settings;
import dev.cuvee.format.time.Interval;
import dev.cuvee.format.time.TimeGrain;
import dev.cuvee.format.time.Zones;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * One of Druid's granularities.
 *
 * @param grain null for {@code all}, which has one step
 */
public record Granularity(@JsonProperty("grain") @Nullable TimeGrain grain) {
  static final Granularity ALL = new Granularity(null);
  static final Granularity NONE = new Granularity(steps(1));

  private static final Map<String, String> PERIODS =
      Map.ofEntries(
          entry("none", "PT0.001S"),
          entry("second", "PT1S"),
          entry("minute", "PT1M"),
          entry("five_minute", "PT5M"),
          entry("ten_minute", "PT10M"),
          entry("fifteen_minute", "PT15M"),
          entry("thirty_minute", "PT30M"),
          entry("hour", "PT1H"),
          entry("six_hour", "PT6H"),
          entry("eight_hour", "PT8H"),
          entry("day", "P1D"),
          entry("week", "P1W"),
          entry("month", "P1M"),
          entry("quarter", "P3M"),
          entry("year", "P1Y"));

  /** Reads a name, or an object of type {@code duration} or {@code period}. */
  static Optional<Granularity> read(JsonSection parent, String key) {
    if (!parent.node().path(key).isObject()) {
      return parent.get(key, Granularity::named);
    }
    JsonSection json = parent.section(key);
    TimeGrain grain;
    switch (json.require("type", type -> type.strip().toLowerCase(Locale.ROOT))) {
      case "duration" ->
          grain = json.require("duration", text -> steps(Settings.positiveLong(text)));
      case "period" -> {
        ZoneId zone = json.get("timeZone", Zones::parse).orElse(ZoneOffset.UTC);
        grain = json.require("period", period -> TimeGrain.of(period, zone));
      }
      default -> {
        return json.get("type", Granularity::named);
      }
    }
    return Optional.of(
        new Granularity(json.get("origin", Interval::millis).map(grain::withOrigin).orElse(grain)));
  }

  private static Granularity named(String text) {
    String name = text.strip().toLowerCase(Locale.ROOT);
    String period = PERIODS.get(name);
    if (period != null) {
      return new Granularity(TimeGrain.of(period, ZoneOffset.UTC));
    }
    if (!name.equals("all")) {
      throw new InvalidInputException(
          "'%s' is not a granularity; use all, one of %s, or an object of type period or duration"
              .formatted(text, new TreeSet<>(PERIODS.keySet())));
    }
    return ALL;
  }

  static TimeGrain steps(long lengthMs) {
    return TimeGrain.of(Duration.ofMillis(lengthMs).toString(), ZoneOffset.UTC);
  }

  /** The whole steps that the interval touches. */
  static Interval widen(TimeGrain grain, Interval interval) {
    return new Interval(grain.floor(interval.startMs()), grain.next(interval.endMs() - 1));
  }
}
