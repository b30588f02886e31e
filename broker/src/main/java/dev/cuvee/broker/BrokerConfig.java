package dev.cuvee.broker;

import com.sun.management.OperatingSystemMXBean;
import dev.cuvee.broker.sql.QueryLimits;
import dev.cuvee.format.text.Settings;
import java.lang.management.ManagementFactory;
import java.time.Duration;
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
  private static final int DEFAULT_SLOTS = 4;
  private static final int MIN_MEMORY_MB = 64;

  /** Reads the {@code broker.} keys, and Pinot's names for those that it has too. */
  public static BrokerConfig from(Map<String, String> properties) {
    Settings settings = new Settings(properties);
    int slots = settings.atLeast(1, "broker.query.slots", DEFAULT_SLOTS);
    int pinotPort = settings.port("pinot.broker.client.queryPort", 8099);
    int pinotTimeout = settings.atLeast(1, "pinot.broker.timeoutMs", 60_000);
    // All slots together may take a quarter of the machine.
    int memoryMb = (int) Math.max(MIN_MEMORY_MB, (machineMemoryBytes() >> 20) / 4 / slots);
    return new BrokerConfig(
        settings.get("broker.host").orElse("127.0.0.1"),
        settings.port("broker.port", pinotPort),
        slots,
        Duration.ofMillis(settings.atLeast(1, "broker.timeoutMs", pinotTimeout)),
        (long) settings.atLeast(0, "broker.cacheMb", 20_480) << 20,
        new QueryLimits(
            (long) settings.atLeast(MIN_MEMORY_MB, "broker.query.memoryMb", memoryMb) << 20,
            (long) settings.atLeast(0, "broker.query.spillMb", 10_240) << 20,
            (long) settings.atLeast(1, "broker.query.responseMb", 1_024) << 20));
  }

  private static long machineMemoryBytes() {
    return ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();
  }
}
