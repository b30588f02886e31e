package dev.cuvee.controller.work.autocompaction;

import static dev.cuvee.controller.work.compaction.Compactions.AUTOMATIC_ID_PREFIX;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Comparators;
import dev.cuvee.controller.queue.tasks.Minions;
import dev.cuvee.controller.queue.tasks.TaskQueue;
import dev.cuvee.controller.queue.timers.PeriodicTask;
import dev.cuvee.controller.state.catalog.Catalog;
import dev.cuvee.controller.state.catalog.CatalogState;
import dev.cuvee.controller.state.catalog.ConflictException;
import dev.cuvee.controller.state.catalog.NotFoundException;
import dev.cuvee.controller.state.catalog.NotLeaderException;
import dev.cuvee.controller.state.catalog.StoredDefinition;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.controller.work.compaction.Chunk;
import dev.cuvee.controller.work.compaction.CompactionStatus;
import dev.cuvee.controller.work.compaction.Compactions;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.text.Settings;
import dev.cuvee.proto.SegmentRecord;
import dev.cuvee.proto.SegmentRef;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Searches for chunks that need compaction, and submits a task for each as capacity frees up. One
 * search drains all that it found. That list is only in memory: the next search finds it again.
 */
public final class AutoCompactor implements PeriodicTask {
  private static final Logger LOG = LoggerFactory.getLogger(AutoCompactor.class);
  private static final String PERIOD = "controller.compaction.frequencyPeriod";
  private static final Duration LONGEST_INITIAL_DELAY = Duration.ofSeconds(10);
  private static final long REFILL_MS = 20;

  private record Job(AutoConfig config, Chunk chunk) {}

  private final Catalog catalog;
  private final Minions minions;
  private final Compactions compactions;
  private final InstantSource clock;
  private final Duration period;

  /** The most urgent is last. */
  private final List<Job> jobs = new ArrayList<>();

  private boolean refillIsDue;

  public AutoCompactor(
      Catalog catalog, TaskQueue queue, InstantSource clock, Map<String, String> properties) {
    this.catalog = catalog;
    this.minions = queue.minions();
    this.compactions = new Compactions(catalog, queue);
    this.clock = clock;
    this.period = new Settings(properties).seconds(PERIOD).orElse(Duration.ofMinutes(30));
  }

  @Override
  public String name() {
    return "CompactSegments";
  }

  @Override
  public Duration initialDelay() {
    return Comparators.min(period, LONGEST_INITIAL_DELAY);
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

  private synchronized void search(Predicate<String> tables) {
    CatalogState state = catalog.state();
    jobs.removeIf(job -> tables.test(job.config().table()));
    for (String table : state.autoCompactions().keySet()) {
      Optional<StoredDefinition<AutoConfig>> config = AutoConfigs.find(state, table);
      if (config.isPresent() && tables.test(table)) {
        Backlog backlog = Backlog.of(state, config.get(), clock.instant());
        backlog.problem().ifPresent(why -> LOG.warn("Not compacting {}: {}", table, why));
        backlog.awaiting().forEach(chunk -> jobs.add(new Job(config.get().get(), chunk)));
      }
    }
    String first = CompactionCapacity.in(state).priorityTable();
    jobs.sort(
        Comparator.comparing((Job job) -> job.config().table().equals(first))
            .thenComparingLong(job -> job.chunk().interval().endMs()));
    fill();
  }

  private void fill() {
    while (!jobs.isEmpty() && hasCapacity(catalog.state())) {
      Job job = jobs.remove(jobs.size() - 1);
      if (isStillWanted(catalog.state(), job)) {
        submit(job);
      }
    }
    if (!jobs.isEmpty() && !refillIsDue) {
      refillIsDue = true;
      CompletableFuture.delayedExecutor(REFILL_MS, MILLISECONDS).execute(this::refill);
    }
  }

  private synchronized void refill() {
    refillIsDue = false;
    try {
      fill();
    } catch (NotLeaderException e) {
      jobs.clear();
    } catch (RuntimeException e) {
      LOG.error("Automatic compaction waits for the next search", e);
    }
  }

  private void submit(Job job) {
    try {
      compactions.submit(job.config().task(job.chunk().interval(), clock.instant()));
    } catch (InvalidInputException | NotFoundException | ConflictException refusal) {
      LOG.warn("Not compacting {}: {}", job.config().table(), refusal.getMessage());
    }
  }

  private boolean hasCapacity(CatalogState state) {
    int slots = minions.describe().stream().mapToInt(Minions.Description::slots).sum();
    long open =
        state.openTasks().stream()
            .filter(task -> task.type().equals(Compactions.TASK_TYPE))
            .filter(task -> new CompactionStatus(task).id().startsWith(AUTOMATIC_ID_PREFIX))
            .count();
    return !state.isStopped(Compactions.TASK_TYPE)
        && open < CompactionCapacity.in(state).capacity(slots);
  }

  /** A chunk that other work has changed or holds is left to the next search. */
  private static boolean isStillWanted(CatalogState state, Job job) {
    AutoConfig config = job.config();
    if (!AutoConfigs.stored(state, config.table()).getConfigJson().equals(config.json())) {
      return false;
    }
    TableSnapshot table = state.table(config.table());
    Set<String> claimed =
        state.openTasks().stream()
            .flatMap(task -> task.openSubtasks(table.id()).stream())
            .flatMap(subtask -> subtask.getInputsList().stream())
            .map(SegmentRef::getFile)
            .collect(toSet());
    return job.chunk().segments().stream()
        .map(SegmentRecord::getFile)
        .allMatch(file -> table.isLive(file) && !claimed.contains(file));
  }
}
