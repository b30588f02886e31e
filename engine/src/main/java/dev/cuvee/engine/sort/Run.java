package dev.cuvee.engine.sort;

import dev.cuvee.engine.rows.Rows;
import java.io.IOException;
import java.util.List;

/** Rows that are sorted and folded, in memory or on disk. They are read a block at a time. */
record Run(List<Block> blocks) {
  /** The rows of a block, which are those from {@code from} up to {@code to}. */
  record Span(Rows rows, int from, int to) {
    long bytes() {
      return rows.bytes(from, to);
    }
  }

  /** At least one row. */
  interface Block {
    long bytes();

    Span read() throws IOException;
  }

  long largestBlockBytes() {
    return blocks.stream().mapToLong(Block::bytes).max().orElse(0);
  }
}
