package dev.cuvee.controller.queue.timers;

import com.google.common.collect.Comparators;
import java.io.IOException;
import java.time.Duration;

/** A recurring chore. A timed run and a requested one may come at the same time. */
public interface PeriodicTask {
  /** The name by which REST asks for a run. */
  String name();

  /** By default, long enough for the minions to connect, but no longer than the period. */
  default Duration initialDelay() {
    return Comparators.min(period(), Duration.ofSeconds(10));
  }

  /** The pause between timed runs; zero or less for none. */
  Duration period();

  void runForAll() throws IOException;

  void runFor(String table) throws IOException;
}
