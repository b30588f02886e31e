package dev.cuvee.controller.queue.tasks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.cuvee.proto.CommitReply;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class GroupCommitTest {
  private final List<Integer> groupSizes = new ArrayList<>();
  private final AtomicBoolean nextWriteFails = new AtomicBoolean();
  private final GroupCommit commits =
      new GroupCommit(
          event -> {
            List<CommitReply> replies = event.apply(null);
            if (nextWriteFails.getAndSet(false)) {
              throw new IllegalStateException("The write failed");
            }
            groupSizes.add(replies.size());
            return replies;
          });

  @Test
  void waitingCommitsShareATransactionAndKeepTheirOwnReplies() throws Exception {
    List<FutureTask<String>> others;
    commits.turn.lock();
    try {
      others = List.of(waiting("b"), waiting("c"));
      assertThat(commit("a")).isEqualTo("a");
    } finally {
      commits.turn.unlock();
    }

    assertThat(List.of(others.get(0).get(), others.get(1).get())).containsExactly("b", "c");
    assertThat(groupSizes).containsExactly(3);
  }

  @Test
  void nobodyIsAnsweredFromAGroupThatWasNotStored() throws Exception {
    List<FutureTask<String>> others;
    commits.turn.lock();
    try {
      others = List.of(waiting("b"), waiting("c"));
      nextWriteFails.set(true);
      assertThatThrownBy(() -> commit("a")).hasMessage("The write failed");
    } finally {
      commits.turn.unlock();
    }

    assertThat(List.of(others.get(0).get(), others.get(1).get())).containsExactly("b", "c");
    assertThat(groupSizes).containsExactly(1, 1);
  }

  private String commit(String name) {
    return commits.run(tx -> CommitReply.newBuilder().setReason(name).build()).getReason();
  }

  private FutureTask<String> waiting(String name) {
    FutureTask<String> reply = new FutureTask<>(() -> commit(name));
    Thread caller = new Thread(reply);
    caller.start();
    await().until(() -> commits.turn.hasQueuedThread(caller));
    return reply;
  }
}
