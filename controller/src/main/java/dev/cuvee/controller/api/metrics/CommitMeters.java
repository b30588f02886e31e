package dev.cuvee.controller.api.metrics;

import dev.cuvee.controller.queue.tasks.Subtasks;
import dev.cuvee.controller.state.catalog.Committed;
import dev.cuvee.controller.state.catalog.Committed.SubtaskChange;
import dev.cuvee.controller.state.catalog.SegmentSwap;
import dev.cuvee.controller.tasktype.TaskTypes;
import dev.cuvee.proto.LineageEntry.Cause;
import dev.cuvee.proto.SegmentRecord;
import dev.cuvee.proto.SubtaskRecord.State;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** Counts only stored transactions, so a failed or repeated commit is not counted. */
public final class CommitMeters {
  private static final Set<State> OUTCOMES =
      EnumSet.of(
          State.COMPLETED, State.DROPPED, State.TASK_ERROR, State.TIMED_OUT, State.TASK_ABORTED);

  private final MeterRegistry meters;
  private final Timer writes;
  private final Counter expired;

  public CommitMeters(MeterRegistry meters, TaskTypes types) {
    this.meters = meters;
    writes =
        Timer.builder("cuvee.catalog.write")
            .description("The time that ZooKeeper takes to store a transaction")
            .register(meters);
    expired = counter("cuvee.segments.expired", "Segments that retention has expired");
    // Each series starts at 0, since Prometheus sees no increase in one that starts at 1.
    for (String type : types.names()) {
      OUTCOMES.forEach(outcome -> ended(type, outcome).increment(0));
      retries(type).increment(0);
      count(type, "in", List.of());
      count(type, "out", List.of());
    }
  }

  public void record(Committed transaction) {
    writes.record(transaction.writeTime());
    Map<String, String> typeBySubtask = new HashMap<>();
    for (SubtaskChange change : transaction.subtasks()) {
      State state = change.after().getState();
      if (change.isRetry()) {
        retries(change.type()).increment();
      } else if (change.isNewState() && OUTCOMES.contains(state)) {
        ended(change.type(), state).increment();
        typeBySubtask.put(Subtasks.name(change.after()), change.type());
      }
    }
    for (SegmentSwap swap : transaction.swaps()) {
      String type = typeBySubtask.get(swap.subtask());
      if (type != null) {
        count(type, "in", swap.from());
        count(type, "out", swap.to());
      } else if (swap.cause() == Cause.EXPIRE) {
        expired.increment(swap.from().size());
      }
    }
  }

  private Counter ended(String type, State outcome) {
    String label = outcome.name().toLowerCase(Locale.ROOT);
    return counter(
        "cuvee.subtasks.ended", "Subtasks that have ended", "type", type, "outcome", label);
  }

  private Counter retries(String type) {
    return counter("cuvee.retries", "Failed attempts that are tried again", "type", type);
  }

  private void count(String type, String side, List<SegmentRecord> segments) {
    String[] labels = {"type", type, "side", side};
    counter("cuvee.rewritten.segments", "Segments that tasks replaced and wrote", labels)
        .increment(segments.size());
    counter("cuvee.rewritten.rows", "Rows that tasks replaced and wrote", labels)
        .increment(segments.stream().mapToDouble(segment -> (double) segment.getRows()).sum());
    counter("cuvee.rewritten.bytes", "Bytes that tasks replaced and wrote", labels)
        .increment(segments.stream().mapToDouble(segment -> (double) segment.getBytes()).sum());
  }

  private Counter counter(String name, String description, String... labels) {
    return Counter.builder(name).description(description).tags(labels).register(meters);
  }
}
