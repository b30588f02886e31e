package dev.cuvee.benchmarks.run;

import com.google.common.collect.Lists;
import dev.cuvee.benchmarks.check.Answer;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An engine that has been started for one workload, and can do it again and again. */
interface Contender extends AutoCloseable {
  /** In the order in which they were started. */
  List<Child> processes();

  default Duration cpu() {
    return processes().stream().map(Child::cpu).reduce(Duration.ZERO, Duration::plus);
  }

  /** The sum of the processes' peaks, where the system tells them. */
  default @Nullable Long peakResidentBytes() throws IOException {
    long total = 0;
    for (Child process : processes()) {
      Long peak = process.peakResidentBytes();
      if (peak == null) {
        return null;
      }
      total += peak;
    }
    return total;
  }

  /** What comes before each round, and is not timed. */
  void prepare() throws Exception;

  void run() throws Exception;

  /** What the last round wrote. */
  List<Path> outputs() throws Exception;

  /** Checks the last round. */
  void check(Answer answer) throws Exception;

  @Override
  default void close() {
    Lists.reverse(processes()).forEach(Child::close);
  }
}
