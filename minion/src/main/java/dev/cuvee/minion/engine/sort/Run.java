package dev.cuvee.minion.engine.sort;

import dev.cuvee.minion.engine.rows.Rows;
import java.io.IOException;

/** One batch of rows, sorted and folded, in memory or on disk. It is read in whole blocks. */
final class Run {
  /** Rows that include those asked for. Row 0 of them is row {@code offset} of the run. */
  record Window(Rows rows, int offset) {}

  /** Where the rows are kept. */
  interface Storage {
    Window read(int fromBlock, int toBlock) throws IOException;
  }

  final int rowCount;
  final int blockRows;

  /** The key of each block's first row. */
  final Rows firstKeys;

  final long[] blockBytes;
  final Storage storage;

  Run(Rows sorted, int blockRows, Storage storage) {
    this.rowCount = sorted.count();
    this.blockRows = blockRows;
    this.storage = storage;
    this.firstKeys = new Rows(sorted.shape().keyOnly());
    this.blockBytes = new long[(rowCount + blockRows - 1) / blockRows];
    for (int block = 0; block < blockBytes.length; block++) {
      firstKeys.addAll(sorted, startOf(block), startOf(block) + 1);
      blockBytes[block] = sorted.bytes(startOf(block), startOf(block + 1));
    }
  }

  /** A block's first row, or the end of the run. */
  int startOf(int block) {
    return (int) Math.min(rowCount, (long) block * blockRows);
  }
}
