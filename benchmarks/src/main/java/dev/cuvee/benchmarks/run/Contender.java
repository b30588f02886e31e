package dev.cuvee.benchmarks.run;

import dev.cuvee.benchmarks.check.Answer;
import java.nio.file.Path;
import java.util.List;

/** An engine that has been started for one workload, and can do it again and again. */
interface Contender extends AutoCloseable {
  Child process();

  /** What comes before each round, and is not timed. */
  void prepare() throws Exception;

  void run() throws Exception;

  /** What the last round wrote. */
  List<Path> outputs() throws Exception;

  /** Checks the last round. */
  void check(Answer answer) throws Exception;

  @Override
  default void close() {
    process().close();
  }
}
