package dev.cuvee.controller.advice.preview;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;

/** The time at which one part of a preview stops. */
record Deadline(InstantSource clock, Instant at) {
  static Deadline after(Duration time, InstantSource clock) {
    return new Deadline(clock, clock.instant().plus(time));
  }

  /** This deadline, or the given time from now if that comes first. */
  Deadline orAfter(Duration time) {
    Deadline other = after(time, clock);
    return other.at.isBefore(at) ? other : this;
  }

  boolean hasPassed() {
    return clock.instant().isAfter(at);
  }
}
