package dev.cuvee.format.page;

import dev.cuvee.format.column.ByteStrings;
import java.util.Arrays;

/**
 * Parquet's DELTA_BINARY_PACKED. A {@code narrow} column is INT32, whose deltas wrap at 32 bits.
 */
final class Deltas implements ValueDecoder {
  private static final int MINIBLOCK = 128;
  private static final int MINIBLOCKS = 4;
  private static final int BLOCK = MINIBLOCK * MINIBLOCKS;

  private final PageCursor start;
  private final PageCursor in;
  private final boolean narrow;
  private final PackedRun packed;
  private final int miniblocks;
  private final long miniblockSize;
  private long left;
  private long last;
  private boolean isAtFirst = true;
  private long leastDelta;
  private int nextWidth;
  private int endOfWidths;

  /** A decoder, for blocks of any size. */
  Deltas(PageCursor in, boolean narrow) {
    start = in.copy();
    this.in = in;
    this.narrow = narrow;
    packed = new PackedRun(in);
    long blockSize = in.readVarint();
    miniblocks = Math.toIntExact(in.readVarint());
    left = Math.toIntExact(in.readVarint());
    last = in.readZigzag();
    if (miniblocks <= 0
        || blockSize <= 0
        || blockSize % ((long) miniblocks * BitPacking.GROUP) != 0) {
      throw new IllegalStateException("a page of deltas has an impossible header");
    }
    miniblockSize = blockSize / miniblocks;
  }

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

  /** A decoder of the lengths that come next. The page's cursor moves past them. */
  static Deltas takeFrom(PageCursor page) {
    Deltas lengths = new Deltas(page.copy(), true);
    Deltas skipped = new Deltas(page, true);
    for (long deltas = skipped.left - 1; deltas > 0; deltas -= skipped.miniblockSize) {
      skipped.startMiniblock();
    }
    return lengths;
  }

  /** Before the first read: the largest of the first numbers, or 0 if that is more. */
  long largest(int among) {
    Deltas all = new Deltas(start.copy(), narrow);
    all.left = Math.min(all.left, among);
    long[] values = new long[BLOCK];
    long largest = 0;
    while (all.left > 0) {
      int count = (int) Math.min(all.left, BLOCK);
      all.read(values, 0, count);
      for (int i = 0; i < count; i++) {
        largest = Math.max(largest, values[i]);
      }
    }
    return largest;
  }

  @Override
  public void read(long[] values, int from, int to, ByteStrings strings) {
    read(values, from, to);
  }

  void read(long[] values, int from, int to) {
    left -= to - from;
    if (left < 0) {
      throw new IllegalStateException("a page has too few deltas");
    }
    int at = from;
    if (isAtFirst && at < to) {
      values[at++] = narrow ? (int) last : last;
      isAtFirst = false;
    }
    while (at < to) {
      if (packed.left() == 0) {
        startMiniblock();
      }
      long value = last;
      long least = leastDelta;
      for (int end = packed.read(values, at, to); at < end; at++) {
        value += values[at] + least;
        values[at] = narrow ? (int) value : value;
      }
      last = value;
    }
  }

  private void startMiniblock() {
    if (nextWidth == endOfWidths) {
      leastDelta = in.readZigzag();
      nextWidth = in.take(miniblocks);
      endOfWidths = nextWidth + miniblocks;
    }
    packed.open(in.bytes()[nextWidth++], miniblockSize);
  }
}
