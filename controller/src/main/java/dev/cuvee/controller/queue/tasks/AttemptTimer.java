package dev.cuvee.controller.queue.tasks;

import dev.cuvee.controller.state.catalog.CatalogState;
import dev.cuvee.proto.AttemptId;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.Map;

/**
 * Measures how long attempts have run under this leader. Their stored start times would not do, as
 * they may come from another controller's clock, or from before a step. Guarded by the queue.
 */
final class AttemptTimer {
  private final InstantSource steadyClock;
  private final Map<AttemptId, Instant> starts = new HashMap<>();

  AttemptTimer(InstantSource steadyClock) {
    this.steadyClock = steadyClock;
  }

  void start(AttemptId attempt) {
    starts.put(attempt, steadyClock.instant());
  }

  Duration elapsed(AttemptId attempt) {
    Instant now = steadyClock.instant();
    return Duration.between(starts.getOrDefault(attempt, now), now);
  }

  void forgetEnded(CatalogState state) {
    starts.keySet().removeIf(attempt -> Subtasks.heldBy(state, attempt).isEmpty());
  }
}
