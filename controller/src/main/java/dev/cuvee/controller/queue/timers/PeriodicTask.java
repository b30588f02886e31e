package dev.cuvee.controller.queue.timers;

import java.io.IOException;
import java.time.Duration;

/** A recurring chore. A timed run and a requested one may come at the same time. */
public interface PeriodicTask {
  /** The name by which REST asks for a run. */
  String name();

  Duration initialDelay();

  /** The pause between timed runs; zero or less for none. */
  Duration period();

  void runForAll() throws IOException;

  void runFor(String table) throws IOException;
}
