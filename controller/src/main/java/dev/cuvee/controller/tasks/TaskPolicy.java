package dev.cuvee.controller.tasks;

import java.time.Duration;

/**
 * How patient the queue is.
 *
 * @param maxAttempts failed attempts after which a subtask is given up
 * @param firstBackOff the wait after one failure; it doubles with each further one
 * @param lease how long a silent minion keeps its attempts
 * @param keepFinished how long a finished task stays listed
 */
public record TaskPolicy(
    int maxAttempts, Duration firstBackOff, Duration lease, Duration keepFinished) {

  public static final TaskPolicy DEFAULT =
      new TaskPolicy(5, Duration.ofMillis(250), Duration.ofSeconds(15), Duration.ofDays(1));

  Duration backOffAfter(int failures) {
    return firstBackOff.multipliedBy(1L << Math.min(failures - 1, 10));
  }

  /** Often enough for live progress, and for several heartbeats to be late. */
  Duration heartbeatPeriod() {
    return lease.dividedBy(15);
  }
}
