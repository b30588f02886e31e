package dev.cuvee.controller.queue.tasks;

import dev.cuvee.controller.state.catalog.CatalogState;
import dev.cuvee.format.text.Settings;
import dev.cuvee.proto.SubtaskRecord;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/** The queue's time-outs, retries and limits, from Pinot's keys. */
public final class TaskPolicy {
  /** How long a silent minion keeps its attempts. */
  static final Duration LEASE = Duration.ofSeconds(15);

  /** Often enough for live progress, and for several heartbeats to be late. */
  static final Duration HEARTBEAT_PERIOD = Duration.ofSeconds(1);

  private static final Duration FIRST_BACK_OFF = Duration.ofMillis(250);
  private static final String KEEP_COMPLETED = "controller.task.expire.time.ms";
  private static final String KEEP_FAILED = "controller.task.terminalState.expire.time.ms";

  /** Each is set by {@code <type>.<tag>.<key>} or, failing that, by {@code <type>.<key>}. */
  public enum Limit {
    TIMEOUT_MS("timeoutMs", Duration.ofHours(1).toMillis()),
    ATTEMPTS("maxAttemptsPerTask", 5),
    PER_MINION("numConcurrentTasksPerInstance", Integer.MAX_VALUE);

    public final String key;
    private final long absent;

    Limit(String key, long absent) {
      this.key = key;
      this.absent = absent;
    }
  }

  /** A limit, and the key that sets it. */
  public record Setting(String key, long value) {}

  private final Map<String, Long> numbers;

  private TaskPolicy(Map<String, Long> numbers) {
    this.numbers = numbers;
  }

  /** Ignores the keys that are not its own. */
  public static TaskPolicy from(Map<String, String> settings) {
    return new TaskPolicy(Map.of()).with(settings);
  }

  /** This policy, overridden by the cluster's stored configs. */
  public TaskPolicy in(CatalogState state) {
    return with(state.cluster().getConfigsMap());
  }

  public Setting limit(Limit limit, String type, String tag) {
    String forTag = type + "." + tag + "." + limit.key;
    String key = numbers.containsKey(forTag) ? forTag : type + "." + limit.key;
    return new Setting(key, numbers.getOrDefault(key, limit.absent));
  }

  /** How long a task stays listed after its end. */
  public long keepMs(boolean completed) {
    return completed
        ? numbers.getOrDefault(KEEP_COMPLETED, Duration.ofDays(1).toMillis())
        : numbers.getOrDefault(KEEP_FAILED, Duration.ofDays(3).toMillis());
  }

  /** The wait before a subtask's next attempt, which is at most about four minutes. */
  static Duration backOffAfter(int failures) {
    return backOff(FIRST_BACK_OFF, failures);
  }

  /** Four times as long after each further failure, up to the sixth. */
  public static Duration backOff(Duration first, int failures) {
    return first.multipliedBy(1L << (2 * Math.min(failures - 1, 5)));
  }

  /** A wait that is longer than its back-off was set by a clock that ran ahead, and is over. */
  static boolean isDue(SubtaskRecord waiting, Instant now) {
    if (waiting.getNotBeforeMs() == Long.MAX_VALUE) {
      return false;
    }
    long leftMs = waiting.getNotBeforeMs() - now.toEpochMilli();
    return leftMs <= 0 || leftMs > backOffAfter(Math.max(1, waiting.getFailures())).toMillis();
  }

  private TaskPolicy with(Map<String, String> settings) {
    Map<String, Long> merged = new HashMap<>(numbers);
    settings.forEach(
        (key, text) -> {
          if (isOwn(key)) {
            merged.put(key, Settings.named(key, () -> Settings.positiveLong(text)));
          }
        });
    return new TaskPolicy(merged);
  }

  /** A key such as {@code pinot.broker.timeoutMs} only looks like a task type's. */
  private static boolean isOwn(String key) {
    return key.equals(KEEP_COMPLETED)
        || key.equals(KEEP_FAILED)
        || (Stream.of(Limit.values()).anyMatch(limit -> key.endsWith("." + limit.key))
            && !key.matches("(pinot|controller)\\..*"));
  }
}
