package dev.cuvee.controller.queue.tasks;

import static java.util.Objects.requireNonNull;

import dev.cuvee.controller.state.catalog.Transaction;
import dev.cuvee.proto.CommitReply;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Lets the commits that arrive during one transaction share the next, and so its write and its
 * dispatch. No commit waits for a group to fill: the caller who gets the lock writes all that are
 * waiting.
 */
final class GroupCommit {
  /** This many merges, of a hundred inputs each, still fit one ZooKeeper request. */
  private static final int MAX_GROUP = 16;

  /** Runs a function as one transaction. */
  interface Writer {
    List<CommitReply> compute(Function<Transaction, List<CommitReply>> event);
  }

  private static final class Pending {
    final Function<Transaction, CommitReply> commit;
    @Nullable CommitReply reply;

    Pending(Function<Transaction, CommitReply> commit) {
      this.commit = commit;
    }
  }

  /** Fair, so that the callers who have been answered leave before the next group begins. */
  final ReentrantLock turn = new ReentrantLock(/* fair= */ true);

  private final Writer writer;
  private final BlockingQueue<Pending> waiting = new LinkedBlockingQueue<>();

  GroupCommit(Writer writer) {
    this.writer = writer;
  }

  /** If a group fails, only its first caller is told. The others try again, each by itself. */
  CommitReply run(Function<Transaction, CommitReply> commit) {
    Pending own = new Pending(commit);
    waiting.add(own);
    turn.lock();
    try {
      if (own.reply == null) {
        List<Pending> group = new ArrayList<>(List.of(own));
        if (waiting.remove(own)) {
          waiting.drainTo(group, MAX_GROUP - 1);
        }
        List<CommitReply> replies =
            writer.compute(tx -> group.stream().map(each -> each.commit.apply(tx)).toList());
        for (int i = 0; i < group.size(); i++) {
          group.get(i).reply = replies.get(i);
        }
      }
      return requireNonNull(own.reply);
    } finally {
      turn.unlock();
    }
  }
}
