package dev.cuvee.benchmarks.run;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How an engine did on a workload.
 *
 * @param cold the first round in a new JVM
 * @param warm the medians of the rounds after the warm-up
 * @param peakBytes the process's largest resident set, where the system tells
 */
public record Result(Time cold, Time warm, int rounds, @Nullable Long peakBytes, long outputBytes) {
  /** In seconds. */
  public record Time(double wall, double cpu) {}

  static <T extends Comparable<T>> T median(List<T> values) {
    return values.stream().sorted().toList().get(values.size() / 2);
  }
}
