package dev.cuvee.minion.engine.work;

import dev.cuvee.format.segment.SegmentWriter;

/**
 * How a merge shares out its memory. An eighth is for dictionaries and three eighths for sorted
 * runs. Three more go first to the batches being sorted, then to the ranges being merged and the
 * row groups being encoded. The last is for the samples of the runs.
 */
public record Budget(long bytes, int threads) {
  public static Budget of(MergeContext context) {
    return new Budget(context.memoryBudgetBytes(), context.parallelism());
  }

  public long dictionaryBytes() {
    return bytes / 8;
  }

  public long sampleBytes() {
    return bytes / 8;
  }

  public long residentRunBytes() {
    return bytes / 8 * 3;
  }

  /** What one batch may take while it is sorted, if all threads are to work at once. */
  public long batchBytes() {
    return bytes / 8 * 3 / threads;
  }

  /** How many batches of this size may be under way. */
  public int batchWindow(long batchBytes) {
    long fit = bytes / 8 * 3 / Math.max(1, batchBytes);
    return fit >= threads ? 2 * threads : (int) Math.max(1, fit);
  }

  /** The size of one range: each is held three times over while it is merged. */
  public long rangeBytes() {
    return bytes / 8 / 3 / rangeWindow();
  }

  public int rangeWindow() {
    return threads + 1;
  }

  /** The decoded size at which an output row group is full. */
  public long rowGroupBytes() {
    return Math.min(SegmentWriter.ROW_GROUP_BYTES, bytes / 8);
  }

  /** The decoded size of the full row groups that may wait for the file. */
  public long unwrittenBytes() {
    return Math.min(bytes / 8, rowGroupBytes() * threads);
  }
}
