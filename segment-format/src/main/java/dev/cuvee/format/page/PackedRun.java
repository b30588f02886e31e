package dev.cuvee.format.page;

/** A stretch of bit-packed numbers in a page, read any number at a time. */
final class PackedRun {
  private final PageCursor in;
  private int start;
  private int width;
  private long size;
  private long done;

  PackedRun(PageCursor in) {
    this.in = in;
  }

  /** Takes the next stretch from the page. Some writers leave out the padding of the last. */
  void open(int bits, long count) {
    if (bits < 0 || bits > Long.SIZE || count < 0 || count > Integer.MAX_VALUE) {
      throw new IllegalStateException("a page has an impossible run of packed numbers");
    }
    int bytes = (int) Math.min((count * bits + 7) / Byte.SIZE, in.available());
    start = in.take(bytes);
    width = bits;
    size = bits == 0 ? count : Math.min(count, (long) bytes * Byte.SIZE / bits);
    done = 0;
  }

  long left() {
    return size - done;
  }

  /** Reads as many as are left and fit, and returns the index after the last. */
  int read(long[] values, int from, int to) {
    int count = (int) Math.min(left(), to - from);
    long bit = done * width;
    BitPacking.unpack(
        in.bytes(),
        start + (int) (bit / Byte.SIZE),
        (int) (bit % Byte.SIZE),
        width,
        values,
        from,
        count);
    done += count;
    return from + count;
  }
}
