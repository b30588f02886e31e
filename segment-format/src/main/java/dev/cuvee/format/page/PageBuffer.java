package dev.cuvee.format.page;

import dev.cuvee.format.column.Capacity;
import dev.cuvee.format.column.Words;
import java.io.OutputStream;
import java.util.Arrays;

/** Bytes being written, with Parquet's number forms and no locking. */
public final class PageBuffer extends OutputStream {
  /** Spare bytes past what is reserved, for writers that work in whole words. */
  private static final int PADDING = 32;

  private byte[] bytes = new byte[256];
  private int size;

  /** The backing array, valid until the next write. */
  public byte[] bytes() {
    return bytes;
  }

  public int size() {
    return size;
  }

  /** Reads what has been written. It is valid until the next write. */
  PageCursor cursor() {
    return new PageCursor(bytes, 0, size);
  }

  public void truncate(int newSize) {
    size = newSize;
  }

  /** Adds {@code count} bytes for the caller to fill in, and returns the offset of the first. */
  int extend(long count) {
    int first = size;
    if (first + count + PADDING > bytes.length) {
      bytes = Arrays.copyOf(bytes, Capacity.grow(bytes.length, first + count + PADDING));
    }
    size += (int) count;
    return first;
  }

  @Override
  public void write(int value) {
    int at = extend(1);
    bytes[at] = (byte) value;
  }

  @Override
  public void write(byte[] source, int offset, int length) {
    int at = extend(length);
    System.arraycopy(source, offset, bytes, at, length);
  }

  /** Writes the low {@code length} bytes of the value, little-endian. */
  public void writeFixed(long value, int length) {
    int at = extend(length);
    Words.putLong(bytes, at, value);
  }

  void writeVarint(long value) {
    long rest = value;
    for (; (rest & ~0x7fL) != 0; rest >>>= 7) {
      write((int) rest | 0x80);
    }
    write((int) rest);
  }

  void writeZigzag(long value) {
    writeVarint((value << 1) ^ (value >> 63));
  }
}
