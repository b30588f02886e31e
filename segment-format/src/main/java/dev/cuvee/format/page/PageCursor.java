package dev.cuvee.format.page;

import java.io.InputStream;
import java.util.Objects;

/** A position in bytes being read, with Parquet's number forms and no locking. */
public final class PageCursor extends InputStream {
  private final byte[] bytes;
  private final int end;
  private int position;

  public PageCursor(byte[] bytes, int from, int end) {
    this.bytes = bytes;
    this.position = from;
    this.end = end;
  }

  byte[] bytes() {
    return bytes;
  }

  @Override
  public int available() {
    return end - position;
  }

  /** Passes over {@code count} bytes, and returns the offset of the first. */
  int take(int count) {
    int first = Objects.checkFromIndexSize(position, count, end);
    position += count;
    return first;
  }

  PageCursor copy() {
    return new PageCursor(bytes, position, end);
  }

  /** Passes over {@code count} bytes, and returns a cursor on them. */
  PageCursor slice(int count) {
    int first = take(count);
    return new PageCursor(bytes, first, first + count);
  }

  /** The same for bytes that have their count in front. */
  PageCursor sliceWithLength() {
    return slice((int) readFixed(Integer.BYTES));
  }

  @Override
  public int read() {
    return position < end ? bytes[position++] & 0xff : -1;
  }

  @Override
  public int read(byte[] target, int offset, int length) {
    int count = Math.min(length, end - position);
    if (count == 1) {
      target[offset] = bytes[position++]; // Thrift reads nearly everything a byte at a time.
    } else {
      System.arraycopy(bytes, take(count), target, offset, count);
    }
    return count == 0 && length > 0 ? -1 : count;
  }

  long readFixed(int length) {
    int first = take(length);
    long value = 0;
    for (int i = 0; i < length; i++) {
      value |= (bytes[first + i] & 0xffL) << (8 * i);
    }
    return value;
  }

  long readVarint() {
    long value = 0;
    for (int shift = 0; ; shift += 7) {
      byte next = bytes[take(1)];
      value |= (next & 0x7fL) << shift;
      if (next >= 0) {
        return value;
      }
    }
  }

  long readZigzag() {
    long value = readVarint();
    return (value >>> 1) ^ -(value & 1);
  }
}
