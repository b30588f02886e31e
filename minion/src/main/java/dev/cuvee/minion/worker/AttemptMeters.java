package dev.cuvee.minion.worker;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.util.concurrent.atomic.AtomicInteger;

/** What a minion's attempts add to its {@code /metrics}. */
final class AttemptMeters {
  final Counter fetchedBytes;
  final Counter uploadedBytes;
  final Counter spilledBytes;

  private final MeterRegistry meters;
  private final AtomicInteger busy = new AtomicInteger();

  AttemptMeters(MeterRegistry meters, int slots) {
    this.meters = meters;
    fetchedBytes = counter("cuvee.minion.fetched.bytes", "Bytes read from the deep store");
    uploadedBytes = counter("cuvee.minion.uploaded.bytes", "Bytes written to the deep store");
    spilledBytes = counter("cuvee.minion.spilled.bytes", "Bytes that did not fit in memory");
    String help = "This minion's slots";
    Gauge.builder("cuvee.minion.slots", busy::get)
        .description(help)
        .tag("state", "used")
        .register(meters);
    Gauge.builder("cuvee.minion.slots", () -> slots - busy.get())
        .description(help)
        .tag("state", "free")
        .register(meters);
  }

  Timer.Sample begin() {
    busy.incrementAndGet();
    return Timer.start(meters);
  }

  void end(Timer.Sample began, String type, String outcome) {
    busy.decrementAndGet();
    began.stop(
        Timer.builder("cuvee.minion.attempts")
            .description("Attempts that have ended")
            .tags("type", type, "outcome", outcome)
            .register(meters));
  }

  private Counter counter(String name, String description) {
    return Counter.builder(name).description(description).register(meters);
  }
}
