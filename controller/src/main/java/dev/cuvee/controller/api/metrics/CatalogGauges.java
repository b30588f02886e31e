package dev.cuvee.controller.api.metrics;

import dev.cuvee.controller.api.attached.Attachments;
import dev.cuvee.controller.api.metrics.Gauges.Family;
import dev.cuvee.controller.queue.tasks.Minions;
import dev.cuvee.controller.queue.tasks.ParkedWork;
import dev.cuvee.controller.state.catalog.Catalog;
import dev.cuvee.controller.state.catalog.CatalogState;
import dev.cuvee.controller.state.catalog.NotLeaderException;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.controller.tasktype.TaskTypes;
import dev.cuvee.controller.work.levels.MergeDelay;
import io.prometheus.metrics.model.registry.MultiCollector;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.ToIntFunction;

/** Reads one catalog state for each scrape, without a lock. A standby shows only its role. */
public record CatalogGauges(
    Catalog catalog,
    BooleanSupplier leads,
    Minions minions,
    TaskTypes types,
    Attachments attachments,
    InstantSource clock)
    implements MultiCollector {

  @Override
  public MetricSnapshots collect() {
    Optional<CatalogState> state = stateAsLeader();
    Gauges gauges = new Gauges();
    gauges.add("cuvee_leader", "1 on the leading controller").set(state.isPresent() ? 1 : 0);
    if (state.isPresent()) {
      Instant now = clock.instant();
      addTables(gauges, state.get(), now);
      new QueueGauges(minions, types).addTo(gauges, state.get(), now);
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

  private void addTables(Gauges gauges, CatalogState state, Instant now) {
    Family delay =
        gauges.add(
            "cuvee_merge_delay_buckets", "Buckets from the watermark to the newest due data");
    Family segments = gauges.add("cuvee_table_segments", "Live segments");
    Family saved = gauges.add("cuvee_table_saved_bytes", "Tasks' inputs less their outputs");
    Family quarantined =
        gauges.add("cuvee_segments_quarantined", "Live segments with a damaged or missing file");
    Family parked = gauges.add("cuvee_subtasks_parked", "Failed work that waits for a person");
    ToIntFunction<TableSnapshot> parkedCounts = ParkedWork.counter(state);
    for (TableSnapshot table : state.tables()) {
      String name = table.name();
      if (table.hasUsableConfig()) {
        MergeDelay.bucketsByLevel(table, now)
            .forEach((level, buckets) -> delay.set(buckets, "table", name, "level", level));
      }
      segments.set(attachments.lastSeen(table).liveSegments().size(), "table", name);
      saved.set(table.saving().getBytes(), "table", name);
      quarantined.set(table.quarantined().size(), "table", name);
      parked.set(parkedCounts.applyAsInt(table), "table", name);
    }
  }
}
