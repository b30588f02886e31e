package dev.cuvee.engine.work;

import dev.cuvee.format.MemoryBudget;
import dev.cuvee.format.segment.SegmentWriter;

/**
 * How a merge shares out its memory. Half is for dictionaries and sorted runs. Three eighths go
 * first to the batches being sorted, then to the ranges being merged and the row groups being
 * encoded. The last eighth is for the block of each run that is being merged.
 */
public record Budget(long bytes, int threads) {
  /** What sorting and folding need for each row, beside two copies of it. */
  public static final int SORT_BYTES_PER_ROW = 48;

  /** Smaller pieces would cost more to keep track of than to hold. */
  private static final long SMALLEST_PIECE_BYTES = 64 << 10;

  /** One worker encodes a whole chunk, so a much larger one would leave the others idle. */
  private static final long LARGEST_CHUNK_BYTES = 24 << 20;

  public static Budget of(MergeContext context) {
    return new Budget(
        Math.min(context.memoryBudgetBytes(), MemoryBudget.PROCESS.totalBytes()),
        context.parallelism());
  }

  /** Whether an input row group with these decoded sizes can be worked on whole. */
  public boolean holdsRowGroup(int rows, long decodedBytes, long largestColumnBytes) {
    return (long) rows * SORT_BYTES_PER_ROW <= workBytes()
        && decodedBytes <= bytes / 3
        && largestColumnBytes <= bytes / 8;
  }

  /** The decoded size of the pieces into which a larger row group is split. */
  public long pieceBytes() {
    return Math.max(SMALLEST_PIECE_BYTES, bytes / 20);
  }

  public long dictionaryBytes() {
    return bytes / 8 * 3;
  }

  /** A batch that is larger than its share takes the difference from the runs. */
  public long residentRunBytes(long takenByDictionaries, long largestBatchBytes) {
    return bytes / 2 - takenByDictionaries - Math.max(0, largestBatchBytes - workBytes());
  }

  /** What one batch may take while it is sorted, if all threads are to work at once. */
  public long batchBytes() {
    return workBytes() / threads;
  }

  /** How many batches of this size may be under way. */
  public int batchWindow(long batchBytes) {
    long fit = workBytes() / Math.max(1, batchBytes);
    return fit >= threads ? 2 * threads : (int) Math.max(1, fit);
  }

  /** Runs are merged at once as long as one block of each fits in this. */
  public long openBlockBytes() {
    return bytes / 8;
  }

  /** The size of one range of keys. Merging it takes three times as much. */
  public long rangeBytes() {
    return bytes / 8 / 3 / (threads + 1);
  }

  /** How many ranges may be under way, if each can run over by this much. */
  public int rangeWindow(long overrunBytes) {
    long fit = bytes / 4 / 3 / Math.max(1, rangeBytes() + overrunBytes);
    return (int) Math.max(1, Math.min(threads + 1, fit));
  }

  /** The decoded size at which an output row group is full. */
  public long rowGroupBytes() {
    return Math.min(SegmentWriter.ROW_GROUP_BYTES, bytes / 8);
  }

  /** The size at which one output column is full. Encoding it takes four times as much. */
  public long chunkBytes() {
    return Math.min(LARGEST_CHUNK_BYTES, bytes / 32);
  }

  /** The decoded size of the full row groups that may wait for the file. */
  public long unwrittenBytes() {
    return Math.min(bytes / 8, rowGroupBytes() * threads);
  }

  private long workBytes() {
    return bytes / 8 * 3;
  }
}
