package dev.cuvee.controller.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import com.google.common.collect.Multisets;
import org.junit.jupiter.api.Test;

/** {@code -Dsimulation.seeds} sets how many seeds run, and {@code -Dsimulation.first} the first. */
class SimulationTest {
  private static final long USUAL_SEEDS = 300;

  @Test
  void everyInvariantHoldsThroughEveryKindOfFault() {
    long count = Long.getLong("simulation.seeds", USUAL_SEEDS);
    Seeds seeds = new Seeds();
    seeds
        .firstFailure(Long.getLong("simulation.first", 0), count)
        .ifPresent(run -> fail(run.report()));

    System.out.println(
        count + " seeds passed, with " + Multisets.copyHighestCountFirst(seeds.counts()));
    if (count >= USUAL_SEEDS) {
      assertThat(seeds.counts().elementSet()).contains(Event.values());
    }
  }

  @Test
  void aSeedReplaysExactly() {
    for (long seed = 0; seed < 10; seed++) {
      assertThat(Seeds.run(seed).trace()).hasToString(Seeds.run(seed).trace().toString());
    }
  }
}
