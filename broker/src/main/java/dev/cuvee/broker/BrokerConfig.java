package dev.cuvee.broker;

import com.google.common.primitives.Ints;
import com.sun.management.OperatingSystemMXBean;
import dev.cuvee.broker.sql.QueryLimits;
import dev.cuvee.format.InvalidInputException;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/**
 * A broker's settings.
 *
 * @param port 0 for a free one
 * @param slots how many queries run at once
 * @param cacheBytes the most that it keeps of copied segments
 */
public record BrokerConfig(
    String host, int port, int slots, Duration timeout, long cacheBytes, QueryLimits limits) {
  private static final List<String> KEYS =
      List.of(
          "broker.host",
          "broker.port",
          "broker.timeoutMs",
          "broker.cacheMb",
          "broker.query.slots",
          "broker.query.memoryMb",
          "broker.query.spillMb",
          "broker.query.responseMb");
  private static final int DEFAULT_SLOTS = 4;
  private static final int MIN_MEMORY_MB = 64;

  /** Reads the {@code broker.} keys, and Pinot's names for those that it has too. */
  public static BrokerConfig from(Map<String, String> settings) {
    for (String key : settings.keySet()) {
      if (key.startsWith("broker.") && !KEYS.contains(key)) {
        throw new InvalidInputException(
            "there is no setting %s; the broker has %s".formatted(key, String.join(", ", KEYS)));
      }
    }
    int slots = number(settings, "broker.query.slots", 1, DEFAULT_SLOTS);
    int pinotPort = number(settings, "pinot.broker.client.queryPort", 0, 8099);
    int pinotTimeout = number(settings, "pinot.broker.timeoutMs", 1, 60_000);
    // All slots together may take a quarter of the machine.
    int memoryMb = (int) Math.max(MIN_MEMORY_MB, (machineMemoryBytes() >> 20) / 4 / slots);
    return new BrokerConfig(
        settings.getOrDefault("broker.host", "127.0.0.1"),
        number(settings, "broker.port", 0, pinotPort),
        slots,
        Duration.ofMillis(number(settings, "broker.timeoutMs", 1, pinotTimeout)),
        (long) number(settings, "broker.cacheMb", 0, 20_480) << 20,
        new QueryLimits(
            (long) number(settings, "broker.query.memoryMb", MIN_MEMORY_MB, memoryMb) << 20,
            (long) number(settings, "broker.query.spillMb", 0, 10_240) << 20,
            (long) number(settings, "broker.query.responseMb", 1, 1_024) << 20));
  }

  private static int number(Map<String, String> settings, String key, int least, int otherwise) {
    String text = settings.get(key);
    Integer value = text == null ? Integer.valueOf(otherwise) : Ints.tryParse(text);
    if (value == null || value < least) {
      throw new InvalidInputException(
          "%s is '%s'; use a whole number of at least %s".formatted(key, text, least));
    }
    return value;
  }

  private static long machineMemoryBytes() {
    return ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();
  }
}
