package dev.cuvee.controller.queue.tasks;

import dev.cuvee.controller.state.catalog.CatalogState;
import dev.cuvee.controller.state.catalog.Transaction;
import java.time.Instant;
import java.util.Optional;
import java.util.Set;

/**
 * A generator of whole tasks for one table. The queue asks it for the next one whenever there is
 * room, so a backlog drains without being queued all at once. A feed is an immutable value, and
 * like a {@link dev.cuvee.controller.tasktype.TaskGenerator} reads neither a clock nor a file.
 */
public interface TaskFeed {
  /** The task to begin now, if any, and the feed that goes on after it, if any. */
  record Next(Optional<TaskOrder> order, Optional<TaskFeed> rest) {}

  String table();

  /** The feed with the highest urgency is asked first. */
  long urgency();

  /** Whether another task may begin, in a cluster whose minions have this many slots. */
  boolean hasRoom(CatalogState state, int slots);

  /** {@code claimedFiles} are the inputs of the table's open subtasks. */
  Next next(CatalogState state, Set<String> claimedFiles, Instant now);

  /** Makes the changes that a task needs, in the transaction that begins it. */
  void prepare(Transaction tx);
}
