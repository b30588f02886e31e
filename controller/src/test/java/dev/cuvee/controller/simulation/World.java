package dev.cuvee.controller.simulation;

import com.google.common.collect.Iterables;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.function.Consumer;

/** The only source of time and chance in a run. Its time is the true one, and never steps. */
final class World implements InstantSource {

  static final Instant START = Instant.parse("2030-01-10T03:00:00Z");

  final Trace trace = new Trace(this);
  final Clocks clocks = new Clocks(this);

  /** Requests that are still on their way, and may arrive at any later step. */
  final List<Runnable> lateMessages = new ArrayList<>();

  private final SplittableRandom random;
  private final Set<Event> faults = EnumSet.noneOf(Event.class);
  private final double faultScale;
  private Instant now = START;
  private long ids;

  /** Each seed has its own kinds and rate of faults, so that rare ones are not drowned out. */
  World(long seed) {
    random = new SplittableRandom(seed);
    faultScale = pick(List.of(0.5, 1.0, 2.0));
  }

  void startFaults() {
    Event.FAULTS.stream().filter(fault -> chance(0.5)).forEach(faults::add);
  }

  void stopFaults() {
    faults.clear();
  }

  /** Draws whether the fault happens here, and notes it if so. */
  boolean strikes(Event fault, double usualChance, Object where) {
    boolean strikes = faults.contains(fault) && chance(usualChance * faultScale);
    if (strikes) {
      trace.note("!", fault, where);
    }
    return strikes;
  }

  boolean chance(double probability) {
    return random.nextDouble() < probability;
  }

  int below(int bound) {
    return random.nextInt(bound);
  }

  <T> T pick(List<T> choices) {
    return choices.get(below(choices.size()));
  }

  /** Does nothing if there is no choice. */
  <T> void withOneOf(Collection<T> choices, Consumer<T> action) {
    if (!choices.isEmpty()) {
      action.accept(Iterables.get(choices, below(choices.size())));
    }
  }

  long nextId() {
    return ++ids;
  }

  UUID newUuid() {
    return new UUID(random.nextLong(), random.nextLong());
  }

  void pass(Duration time) {
    now = now.plus(time);
  }

  @Override
  public Instant instant() {
    return now;
  }
}
