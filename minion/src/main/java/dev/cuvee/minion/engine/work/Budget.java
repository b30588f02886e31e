package dev.cuvee.minion.engine.work;

import dev.cuvee.format.segment.SegmentWriter;

/**
 * How a merge shares out its memory. Half is for dictionaries and sorted runs. Three eighths go
 * first to the batches being sorted, then to the ranges being merged and the row groups being
 * encoded. The last eighth is for the first keys of the runs' blocks.
 */
public record Budget(long bytes, int threads) {
  public static Budget of(MergeContext context) {
    return new Budget(context.memoryBudgetBytes(), context.parallelism());
  }

  public long dictionaryBytes() {
    return bytes / 8 * 3;
  }

  public long sampleBytes() {
    return bytes / 8;
  }

  public long residentRunBytes(long takenByDictionaries) {
    return bytes / 2 - takenByDictionaries;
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
