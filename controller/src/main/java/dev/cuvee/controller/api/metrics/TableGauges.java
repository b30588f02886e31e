package dev.cuvee.controller.api.metrics;

import dev.cuvee.controller.api.metrics.Gauges.Family;
import dev.cuvee.controller.queue.tasks.ParkedWork;
import dev.cuvee.controller.state.catalog.CatalogState;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.controller.work.levels.MergeDelay;
import java.time.Instant;
import java.util.function.ToIntFunction;

/** The gauges that each table has. */
final class TableGauges {
  private TableGauges() {}

  static void addTo(Gauges gauges, CatalogState state, Instant now) {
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
      segments.set(table.liveSegments().size(), "table", name);
      saved.set(table.saving().getBytes(), "table", name);
      quarantined.set(table.quarantined().size(), "table", name);
      parked.set(parkedCounts.applyAsInt(table), "table", name);
    }
  }
}
