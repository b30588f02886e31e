package dev.cuvee.controller.queue.tasks;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.EvictingQueue;
import dev.cuvee.controller.state.catalog.CatalogState;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;

/** The last few times that each table was scheduled, in memory. */
public final class PlanningHistory {
  private static final int RUNS_KEPT = 5;

  /** One schedule call for one table; the error is empty if it succeeded. */
  public record Run(Instant time, String error) {}

  private final Map<String, Map<String, Queue<Run>>> byTableIdAndType = new HashMap<>();

  PlanningHistory() {}

  /** Oldest first. */
  public synchronized List<Run> runs(TableSnapshot table, String type) {
    return List.copyOf(queueOf(table, type));
  }

  synchronized void add(TableSnapshot table, String type, Run run) {
    queueOf(table, type).add(run);
  }

  synchronized void forgetDeletedTables(CatalogState state) {
    byTableIdAndType
        .keySet()
        .retainAll(state.tables().stream().map(TableSnapshot::id).collect(toSet()));
  }

  private Queue<Run> queueOf(TableSnapshot table, String type) {
    return byTableIdAndType
        .computeIfAbsent(table.id(), id -> new HashMap<>())
        .computeIfAbsent(type, key -> EvictingQueue.create(RUNS_KEPT));
  }
}
