package dev.cuvee.minion.task;

import dev.cuvee.proto.FileRange;
import dev.cuvee.proto.SegmentRecord;
import dev.cuvee.proto.client.RangeSink;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutorService;

/** One attempt at a subtask, as its executor sees it. Every method is safe from any thread. */
public interface TaskContext {
  /** What the task type's generator planned. */
  String payload();

  /** The segments to replace, in the order that the generator gave. */
  List<SegmentRecord> inputs();

  /** Streams ranges of the inputs' files to the sink, all in one call, and returns when done. */
  void fetch(List<FileRange> ranges, RangeSink sink) throws IOException;

  /** An empty folder, which is deleted when the attempt ends. */
  Path scratchDir();

  /** How much memory this attempt may use. */
  long memoryBudgetBytes();

  /** One thread per core, shared by all slots. The executor's own thread is not one of them. */
  ExecutorService workers();

  /** The number of threads in {@link #workers()}. */
  int parallelism();

  /**
   * Hands over a finished segment file, which is uploaded in the background and then deleted.
   * Outputs are numbered in the order of these calls.
   */
  void addOutput(Path file);

  /** Sets the text that the generator gets when it verifies the outputs. */
  void report(String report);

  /** Says how far the work is. It is cheap enough to call for each batch. */
  void progress(String phase, long rows, long bytes);

  /** Throws {@link CancellationException} if the attempt should stop. Call it for each batch. */
  void checkCancelled();
}
