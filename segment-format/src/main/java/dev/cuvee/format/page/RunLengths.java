package dev.cuvee.format.page;

import dev.cuvee.format.column.ByteStrings;
import java.util.Arrays;

/** Parquet's hybrid of run lengths and bit packing, for levels and dictionary codes. */
final class RunLengths implements ValueDecoder {
  /** A shorter run saves too little to pay for ending a packed stretch. */
  private static final int SHORTEST_RUN = 24;

  private final PageCursor in;
  private final int width;
  private final PackedRun packed;
  private long repeats;
  private long repeated;

  /** A decoder. */
  RunLengths(PageCursor in, int width) {
    if (width > Integer.SIZE) {
      throw new IllegalStateException("a page has codes of " + width + " bits");
    }
    this.in = in;
    this.width = width;
    packed = new PackedRun(in);
  }

  static void encode(long[] values, int from, int to, int width, PageBuffer out) {
    int unwritten = from;
    int at = from;
    while (at + SHORTEST_RUN <= to) {
      long value = values[at];
      int runEnd = at;
      // Probes without a branch between them rule out most places at once, even among mere bits.
      long differences = 0;
      for (int probe = 2; probe < SHORTEST_RUN; probe += 3) {
        differences |= values[at + probe] ^ value;
      }
      if (differences == 0) {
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

  @Override
  public void read(long[] values, int from, int to, ByteStrings strings) {
    read(values, from, to);
  }

  void read(long[] values, int from, int to) {
    for (int at = from; at < to; ) {
      if (repeats > 0) {
        int count = (int) Math.min(repeats, to - at);
        Arrays.fill(values, at, at + count, repeated);
        repeats -= count;
        at += count;
      } else if (packed.left() > 0) {
        at = packed.read(values, at, to);
      } else {
        startRun();
      }
    }
  }

  private void startRun() {
    long header = in.readVarint();
    if ((header & 1) == 1) {
      packed.open(width, (header >>> 1) * BitPacking.GROUP);
    } else {
      repeats = header >>> 1;
      repeated = in.readFixed((width + 7) / 8);
    }
  }
}
