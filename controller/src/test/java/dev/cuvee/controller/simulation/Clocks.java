package dev.cuvee.controller.simulation;

import com.google.common.collect.Comparators;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The wall clocks of the controllers' machines and of the store. Each may be wrong, and step. */
final class Clocks {
  private static final List<Duration> ERRORS =
      Stream.of("-PT26H", "-PT2H", "-PT5M", "PT5M", "PT2H", "PT26H").map(Duration::parse).toList();

  final class Clock implements InstantSource {
    private Duration error = sharedError;

    @Override
    public Instant instant() {
      Instant reading = world.instant().plus(error);
      latestReading = Comparators.max(latestReading, reading);
      return reading;
    }
  }

  private final World world;
  private final List<Clock> all = new ArrayList<>();
  private Duration sharedError = Duration.ZERO;
  private Instant latestReading = World.START;

  /** Gives stored files their times. */
  final Clock ofStore = new Clock();

  Clocks(World world) {
    this.world = world;
    all.add(ofStore);
  }

  Clock ofNewMachine(String name) {
    Clock clock = new Clock();
    all.add(clock);
    if (world.strikes(Event.CLOCKS_DIFFER, 0.4, name)) {
      step(List.of(clock), world.pick(ERRORS));
    }
    return clock;
  }

  /** Steps the leader's clock, the store's or all of them, to a wrong time or to the right one. */
  void maybeStep(Clock ofLeader) {
    if (world.strikes(Event.CLOCK_STEPPED, 0.03, "")) {
      Duration error = world.chance(0.4) ? Duration.ZERO : world.pick(ERRORS);
      switch (world.below(4)) {
        case 0 -> step(List.of(ofLeader), error);
        case 1 -> step(List.of(ofStore), error);
        default -> stepAll(error);
      }
    }
  }

  void setRight() {
    stepAll(Duration.ZERO);
  }

  /** A controller cannot tell that its clock is wrong, so rows may expire by any reading. */
  Instant latestReading() {
    return latestReading;
  }

  private void stepAll(Duration error) {
    sharedError = error;
    step(all, error);
  }

  private void step(List<Clock> clocks, Duration error) {
    String whose = clocks.contains(ofStore) ? "the store's clock" : "its clock";
    world.trace.note(" ", clocks == all ? "every clock" : whose, "is now off by", error);
    clocks.forEach(clock -> clock.error = error);
  }
}
