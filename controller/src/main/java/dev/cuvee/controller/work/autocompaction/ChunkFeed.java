package dev.cuvee.controller.work.autocompaction;

import com.google.common.collect.Streams;
import dev.cuvee.controller.queue.tasks.TaskFeed;
import dev.cuvee.controller.queue.tasks.TaskOrder;
import dev.cuvee.controller.state.catalog.CatalogState;
import dev.cuvee.controller.state.catalog.StoredDefinition;
import dev.cuvee.controller.state.catalog.TaskSnapshot;
import dev.cuvee.controller.state.catalog.Transaction;
import dev.cuvee.controller.work.compaction.Chunk;
import dev.cuvee.controller.work.compaction.CompactionStatus;
import dev.cuvee.controller.work.compaction.Compactions;
import dev.cuvee.format.time.Interval;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Gives the queue a compaction task for each of a table's awaiting chunks, newest first. It only
 * moves back in time, so one search takes each chunk at most once.
 *
 * @param hasPriority whether the table goes before all others
 * @param nextEndMs where the chunk ends that is expected next
 */
record ChunkFeed(StoredDefinition<AutoConfig> config, boolean hasPriority, long nextEndMs)
    implements TaskFeed {

  /** Begins with the last of the chunks, if there are any. */
  static Optional<TaskFeed> of(
      StoredDefinition<AutoConfig> config, boolean hasPriority, List<Chunk> chunks) {
    return Streams.findLast(chunks.stream())
        .map(newest -> new ChunkFeed(config, hasPriority, newest.interval().endMs()));
  }

  @Override
  public String table() {
    return config.get().table();
  }

  @Override
  public long urgency() {
    return hasPriority ? Long.MAX_VALUE : nextEndMs;
  }

  @Override
  public boolean hasRoom(CatalogState state, int slots) {
    long open =
        state.openTasks().stream()
            .filter(task -> task.type().equals(Compactions.TASK_TYPE))
            .filter(task -> new CompactionStatus(task).isAutomatic())
            .count();
    return !state.isStopped(Compactions.TASK_TYPE)
        && open < CompactionCapacity.in(state).capacity(slots);
  }

  /** An edited config, and a chunk that other work has claimed, are left to the next search. */
  @Override
  public Next next(CatalogState state, Set<String> claimedFiles, Instant now) {
    List<Chunk> left = new ArrayList<>();
    if (AutoConfigs.stored(state, table()).getConfigJson().equals(config.json())) {
      left.addAll(Backlog.of(state, config, now).awaiting());
      left.removeIf(c -> c.interval().endMs() > nextEndMs || !c.filesAmong(claimedFiles).isEmpty());
    }
    // If the expected chunk is gone, another table's chunk may be newer than the one before it.
    Optional<TaskOrder> order = Optional.empty();
    if (!left.isEmpty() && left.get(left.size() - 1).interval().endMs() == nextEndMs) {
      Interval chunk = left.remove(left.size() - 1).interval();
      order = Optional.of(config.get().task(chunk, TaskSnapshot.nextSequence(state), now));
    }
    return new Next(order, of(config, hasPriority, left));
  }

  @Override
  public void prepare(Transaction tx) {
    config.get().spec().addMetrics(tx, table());
  }
}
