package dev.cuvee.format.page;

import java.util.Arrays;

/** Parquet's hybrid of run lengths and bit packing, for levels and dictionary codes. */
final class RunLengths {
  /** A shorter run saves too little to pay for ending a packed stretch. */
  private static final int SHORTEST_RUN = 24;

  private RunLengths() {}

  static void encode(long[] values, int from, int to, int width, PageBuffer out) {
    int unwritten = from;
    int at = from;
    while (at + SHORTEST_RUN <= to) {
      long value = values[at];
      int runEnd = at;
      // Three probes without a branch between them rule out most places at once.
      if (((values[at + 1] ^ value) | (values[at + 11] ^ value) | (values[at + 23] ^ value)) == 0) {
        while (runEnd < to && values[runEnd] == value) {
          runEnd++;
        }
      }
      if (runEnd - at >= SHORTEST_RUN) {
        writePacked(values, unwritten, at, width, out);
        writeRun(value, runEnd - at, width, out);
        unwritten = runEnd;
        at = runEnd;
      } else {
        at += BitPacking.GROUP;
      }
    }
    writePacked(values, unwritten, to, width, out);
  }

  static void writeRun(long value, int count, int width, PageBuffer out) {
    out.writeVarint((long) count << 1);
    out.writeFixed(value, (width + 7) / 8);
  }

  private static void writePacked(long[] values, int from, int to, int width, PageBuffer out) {
    if (from < to) {
      out.writeVarint(((long) BitPacking.groups(to - from) << 1) | 1);
      BitPacking.pack(values, from, to - from, width, out);
    }
  }

  static void decode(PageCursor in, int width, long[] values, int from, int to) {
    int at = from;
    while (at < to) {
      int header = Math.toIntExact(in.readVarint());
      boolean packed = (header & 1) == 1;
      int stored = packed ? (header >>> 1) * BitPacking.GROUP : header >>> 1;
      int count = Math.min(stored, to - at);
      if (packed) {
        BitPacking.unpack(in, width, stored, values, at, count);
      } else {
        Arrays.fill(values, at, at + count, in.readFixed((width + 7) / 8));
      }
      at += count;
    }
  }
}
