package dev.cuvee.controller.work.autocompaction;

import dev.cuvee.controller.queue.tasks.TaskFeed;
import dev.cuvee.controller.queue.tasks.TaskQueue;
import dev.cuvee.controller.queue.timers.PeriodicTask;
import dev.cuvee.controller.state.catalog.Catalog;
import dev.cuvee.controller.state.catalog.CatalogState;
import dev.cuvee.controller.state.catalog.StoredDefinition;
import dev.cuvee.format.text.Settings;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Searches the tables for chunks that need compaction, and hands the queue a feed for each. */
public final class AutoCompactor implements PeriodicTask {
  private static final Logger LOG = LoggerFactory.getLogger(AutoCompactor.class);
  private static final String PERIOD = "controller.compaction.frequencyPeriod";

  private final Catalog catalog;
  private final TaskQueue queue;
  private final InstantSource clock;
  private final Duration period;

  public AutoCompactor(
      Catalog catalog, TaskQueue queue, InstantSource clock, Map<String, String> properties) {
    this.catalog = catalog;
    this.queue = queue;
    this.clock = clock;
    this.period = new Settings(properties).seconds(PERIOD).orElse(Duration.ofMinutes(30));
  }

  @Override
  public String name() {
    return "CompactSegments";
  }

  @Override
  public Duration period() {
    return period;
  }

  @Override
  public void runForAll() {
    search(table -> true);
  }

  @Override
  public void runFor(String table) {
    search(table::equals);
  }

  private void search(Predicate<String> tables) {
    CatalogState state = catalog.state();
    String priorityTable = CompactionCapacity.in(state).priorityTable();
    List<TaskFeed> feeds = new ArrayList<>();
    for (String table : state.autoCompactions().keySet()) {
      Optional<StoredDefinition<AutoConfig>> config = AutoConfigs.find(state, table);
      if (config.isPresent() && tables.test(table)) {
        Backlog backlog = Backlog.of(state, config.get(), clock.instant());
        backlog.problem().ifPresent(why -> LOG.warn("Not compacting {}: {}", table, why));
        ChunkFeed.of(config.get(), table.equals(priorityTable), backlog.awaiting())
            .ifPresent(feeds::add);
      }
    }
    queue.drain(feeds);
  }
}
