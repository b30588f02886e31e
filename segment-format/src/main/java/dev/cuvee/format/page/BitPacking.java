package dev.cuvee.format.page;

import java.util.Arrays;
import org.apache.parquet.column.values.bitpacking.BytePackerForLong;
import org.apache.parquet.column.values.bitpacking.Packer;

/** Packs numbers into a fixed count of bits each, in groups of eight. */
final class BitPacking {
  static final int GROUP = 8;

  private BitPacking() {}

  static int widthOf(long largest) {
    return Long.SIZE - Long.numberOfLeadingZeros(largest);
  }

  static int groups(int count) {
    return (count + GROUP - 1) / GROUP;
  }

  /** The last group is filled up with zeros. */
  static void pack(long[] values, int from, int count, int width, PageBuffer out) {
    BytePackerForLong packer = Packer.LITTLE_ENDIAN.newBytePackerForLong(width);
    int at = out.extend((long) groups(count) * width);
    byte[] bytes = out.bytes();
    int done = 0;
    for (; done + GROUP <= count; done += GROUP, at += width) {
      packer.pack8Values(values, from + done, bytes, at);
    }
    if (done < count) {
      long[] last = Arrays.copyOfRange(values, from + done, from + done + GROUP);
      Arrays.fill(last, count - done, GROUP, 0);
      packer.pack8Values(last, 0, bytes, at);
    }
  }

  /** Takes {@code stored} values, a multiple of eight, and keeps the first {@code count}. */
  @SuppressWarnings("deprecation") // The ByteBuffer overload is slower.
  static void unpack(PageCursor in, int width, int stored, long[] values, int from, int count) {
    BytePackerForLong packer = Packer.LITTLE_ENDIAN.newBytePackerForLong(width);
    int at = in.take(stored / GROUP * width);
    byte[] bytes = in.bytes();
    if (width == 0) {
      Arrays.fill(values, from, from + count, 0);
      return;
    }
    int done = 0;
    for (; done + GROUP <= count; done += GROUP, at += width) {
      packer.unpack8Values(bytes, at, values, from + done);
    }
    if (done < count) {
      long[] last = new long[GROUP];
      packer.unpack8Values(bytes, at, last, 0);
      System.arraycopy(last, 0, values, from + done, count - done);
    }
  }
}
