package dev.cuvee.format.page;

import java.util.Arrays;

/**
 * Parquet's DELTA_BINARY_PACKED. A {@code narrow} column is INT32, whose deltas wrap at 32 bits.
 */
final class Deltas {
  private static final int MINIBLOCK = 128;
  private static final int MINIBLOCKS = 4;
  private static final int BLOCK = MINIBLOCK * MINIBLOCKS;

  private Deltas() {}

  static void encode(long[] values, int from, int to, boolean narrow, PageBuffer out) {
    out.writeVarint(BLOCK);
    out.writeVarint(MINIBLOCKS);
    out.writeVarint(to - from);
    out.writeZigzag(from < to ? values[from] : 0);
    int unusedBits = narrow ? Integer.SIZE : 0;
    long[] deltas = new long[BLOCK];
    for (int start = from + 1; start < to; start += BLOCK) {
      int count = Math.min(BLOCK, to - start);
      long least = Long.MAX_VALUE;
      for (int i = 0; i < count; i++) {
        long delta = ((values[start + i] - values[start + i - 1]) << unusedBits) >> unusedBits;
        deltas[i] = delta;
        least = Math.min(least, delta);
      }
      Arrays.fill(deltas, count, BLOCK, least);
      out.writeZigzag(least);
      int widths = out.size();
      out.writeFixed(0, MINIBLOCKS);
      for (int first = 0; first < count; first += MINIBLOCK) {
        long bits = 0;
        for (int i = first; i < first + MINIBLOCK; i++) {
          deltas[i] -= least;
          bits |= deltas[i];
        }
        int width = BitPacking.widthOf(bits);
        out.bytes()[widths + first / MINIBLOCK] = (byte) width;
        BitPacking.pack(deltas, first, MINIBLOCK, width, out);
      }
    }
  }

  static void decode(PageCursor in, boolean narrow, long[] values, int from, int to) {
    if (in.readVarint() != BLOCK || in.readVarint() != MINIBLOCKS || in.readVarint() != to - from) {
      throw new IllegalStateException("a page of deltas has an unexpected header");
    }
    long value = in.readZigzag();
    if (from < to) {
      values[from] = value;
    }
    for (int start = from + 1; start < to; start += BLOCK) {
      int end = Math.min(start + BLOCK, to);
      long least = in.readZigzag();
      int widths = in.take(MINIBLOCKS);
      for (int first = start; first < end; first += MINIBLOCK) {
        int width = in.bytes()[widths++];
        BitPacking.unpack(in, width, MINIBLOCK, values, first, Math.min(MINIBLOCK, end - first));
      }
      for (int i = start; i < end; i++) {
        value += values[i] + least;
        values[i] = narrow ? (int) value : value;
      }
    }
  }
}
