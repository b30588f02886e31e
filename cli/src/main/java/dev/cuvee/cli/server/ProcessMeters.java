package dev.cuvee.cli.server;

import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.binder.jvm.JvmGcMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmThreadMetrics;
import io.micrometer.core.instrument.binder.system.FileDescriptorMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import io.micrometer.core.instrument.config.MeterFilter;
import io.micrometer.core.instrument.distribution.DistributionStatisticConfig;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.stream.DoubleStream;

/** The one registry that all the roles of a process share, with the JVM's own meters. */
final class ProcessMeters {
  private static final double NANOS_PER_SECOND = 1e9;

  private ProcessMeters() {}

  static PrometheusMeterRegistry create(Lifetime lifetime) {
    PrometheusMeterRegistry meters = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    meters.config().meterFilter(new Histograms());
    new JvmMemoryMetrics().bindTo(meters);
    lifetime.add(new JvmGcMetrics()).bindTo(meters);
    new JvmThreadMetrics().bindTo(meters);
    new FileDescriptorMetrics().bindTo(meters);
    new UptimeMetrics().bindTo(meters);
    return meters;
  }

  /** Gives all our timers the same few buckets, from which Prometheus derives quantiles. */
  private static final class Histograms implements MeterFilter {
    @Override
    public DistributionStatisticConfig configure(Meter.Id id, DistributionStatisticConfig config) {
      if (id.getType() != Meter.Type.TIMER || !id.getName().startsWith("cuvee.")) {
        return config;
      }
      DoubleStream seconds =
          DoubleStream.of(0.005, 0.025, 0.1, 0.25, 1, 2.5, 10, 30, 120, 600, 3600);
      return DistributionStatisticConfig.builder()
          .serviceLevelObjectives(seconds.map(each -> each * NANOS_PER_SECOND).toArray())
          .build()
          .merge(config);
    }
  }
}
