package dev.cuvee.controller.api.metrics;

import dev.cuvee.controller.queue.tasks.Minions;
import dev.cuvee.controller.state.catalog.Catalog;
import dev.cuvee.controller.state.catalog.CatalogState;
import dev.cuvee.controller.state.catalog.NotLeaderException;
import dev.cuvee.controller.tasktype.TaskTypes;
import io.prometheus.metrics.model.registry.MultiCollector;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/** Reads one catalog state for each scrape, without a lock. A standby shows only its role. */
public final class CatalogGauges implements MultiCollector {
  private final Catalog catalog;
  private final BooleanSupplier leads;
  private final QueueGauges queue;
  private final InstantSource clock;

  public CatalogGauges(
      Catalog catalog,
      BooleanSupplier leads,
      Minions minions,
      TaskTypes types,
      InstantSource clock) {
    this.catalog = catalog;
    this.leads = leads;
    this.queue = new QueueGauges(minions, types);
    this.clock = clock;
  }

  @Override
  public MetricSnapshots collect() {
    Optional<CatalogState> state = stateAsLeader();
    Gauges gauges = new Gauges();
    gauges.add("cuvee_leader", "1 on the leading controller").set(state.isPresent() ? 1 : 0);
    if (state.isPresent()) {
      Instant now = clock.instant();
      TableGauges.addTo(gauges, state.get(), now);
      queue.addTo(gauges, state.get(), now);
    }
    return gauges.build();
  }

  private Optional<CatalogState> stateAsLeader() {
    try {
      return leads.getAsBoolean() ? Optional.of(catalog.state()) : Optional.empty();
    } catch (NotLeaderException justDeposed) {
      return Optional.empty();
    }
  }
}
