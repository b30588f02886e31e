package dev.cuvee.controller.work.compaction;

import static java.util.Objects.requireNonNull;

import dev.cuvee.format.time.Interval;
import java.util.Map;

/**
 * What the generator must remember about a subtask. It is stored as the subtask's config.
 *
 * @param interval the chunk to compact or, for a copy, the task's interval
 * @param task tells the task from all others, in its outputs' marks
 */
public record ChunkLabel(Action action, Interval interval, String fingerprint, String task) {
  public static final String ACTION = "action";
  public static final String INTERVAL = "interval";
  private static final String TASK = "compaction";

  enum Action {
    /** Cuts a segment at the interval's edges, or joins segments, and keeps rows and marks. */
    COPY,
    COMPACT
  }

  static ChunkLabel from(Map<String, String> configs) {
    return new ChunkLabel(
        Action.valueOf(requireNonNull(configs.get(ACTION))),
        CompactionOrder.storedInterval(configs).orElseThrow(),
        requireNonNull(configs.get(CompactionOrder.FINGERPRINT)),
        requireNonNull(configs.get(TASK)));
  }

  Map<String, String> toConfigs() {
    return Map.of(
        ACTION,
        action.name(),
        INTERVAL,
        interval.toString(),
        CompactionOrder.START,
        Long.toString(interval.startMs()),
        CompactionOrder.END,
        Long.toString(interval.endMs()),
        CompactionOrder.FINGERPRINT,
        fingerprint,
        TASK,
        task);
  }
}
