package dev.cuvee.controller.queue.tasks;

import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.toSet;

import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.controller.state.catalog.Transaction;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Begins the tasks of {@link TaskFeed}s while there is room. The feeds are only in memory, so they
 * end with the leader's term. Guarded by the queue.
 */
final class Refill {
  private static final Logger LOG = LoggerFactory.getLogger(Refill.class);

  /** Each answer of a feed reads its whole table, and the catalog is locked meanwhile. */
  private static final int MAX_PER_TRANSACTION = 16;

  private final TaskPlanning planning;
  private final Minions minions;
  private final Map<String, TaskFeed> byTable = new TreeMap<>();

  Refill(TaskPlanning planning, Minions minions) {
    this.planning = planning;
    this.minions = minions;
  }

  void add(TaskFeed feed) {
    byTable.put(feed.table(), feed);
  }

  void endTerm() {
    byTable.clear();
  }

  /** A feed that throws is dropped, and the rest of the transaction goes on. */
  void run(Transaction tx) {
    for (int asked = 0; asked < MAX_PER_TRANSACTION && !byTable.isEmpty(); asked++) {
      TaskFeed feed = Collections.max(byTable.values(), comparingLong(TaskFeed::urgency));
      if (!feed.hasRoom(tx.state(), minions.slots())) {
        return;
      }
      byTable.remove(feed.table());
      try {
        tx.state().findTable(feed.table()).ifPresent(table -> beginNext(tx, feed, table));
      } catch (RuntimeException e) {
        LOG.error("Could not begin the next task of {}", feed.table(), e);
      }
    }
  }

  private void beginNext(Transaction tx, TaskFeed feed, TableSnapshot table) {
    Set<String> claimed = Subtasks.claimedFiles(tx.state(), table.id()).collect(toSet());
    TaskFeed.Next next = feed.next(tx.state(), claimed, tx.now());
    next.order().ifPresent(order -> planning.beginOrRecordFailure(tx, order, feed::prepare));
    next.rest().ifPresent(this::add);
  }
}
