package dev.cuvee.cli.server;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.base.Suppliers;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.function.Supplier;

/** A few of the figures that a ZooKeeper server gives to {@code mntr}. */
final class ZooKeeperMeters implements MeterBinder {
  private final Supplier<String> report;

  ZooKeeperMeters(ZooKeeperServer server) {
    // So that a scrape asks once for all its gauges.
    report = Suppliers.memoizeWithExpiration(() -> server.ask("mntr"), 1, SECONDS);
  }

  /** A member of an ensemble serves only while it is part of a quorum. */
  boolean isServing() {
    return report.get().contains("zk_server_state");
  }

  @Override
  public void bindTo(MeterRegistry meters) {
    gauge(meters, "serving", "1 while it takes requests", () -> isServing() ? 1 : 0);
    gauge(meters, "znodes", "Stored nodes", () -> figure("zk_znode_count"));
    gauge(meters, "data.bytes", "Their rough size", () -> figure("zk_approximate_data_size"));
    gauge(meters, "connections", "Open connections", () -> figure("zk_num_alive_connections"));
  }

  private static void gauge(
      MeterRegistry meters, String name, String help, Supplier<Number> value) {
    Gauge.builder("cuvee.zookeeper." + name, value).description(help).register(meters);
  }

  private double figure(String key) {
    return report
        .get()
        .lines()
        .filter(line -> line.startsWith(key + "\t"))
        .mapToDouble(line -> Double.parseDouble(line.substring(key.length())))
        .findFirst()
        .orElse(Double.NaN);
  }
}
