package dev.cuvee.engine.work;

import java.nio.file.Path;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutorService;

/** What a merge needs from whoever runs it. Every method may be called from any thread. */
public interface MergeContext {
  /** A folder for the outputs and for spilled rows. */
  Path scratchDir();

  /** How much memory the merge may use. Rows that do not fit go to the scratch folder. */
  long memoryBudgetBytes();

  /** The threads that do the work. The caller's own must not be one of them. */
  ExecutorService workers();

  /** The number of threads in {@link #workers()}. */
  int parallelism();

  /** Takes a finished segment file, in output order. */
  void addOutput(Path file);

  /** Which of {@link #parts} shares of the output to make, from 0. */
  default int part() {
    return 0;
  }

  /** How many merges share the output. All read the same inputs; no key or shard is in two. */
  default int parts() {
    return 1;
  }

  /** Reports progress. */
  default void progress(String phase, long rows, long bytes) {}

  /** Reports each run of rows that is spilled to the scratch folder. */
  default void spilled(long bytes) {}

  /** Throws {@link CancellationException} if the merge should stop. */
  default void checkCancelled() {}
}
