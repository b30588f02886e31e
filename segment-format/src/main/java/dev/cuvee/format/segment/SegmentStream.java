package dev.cuvee.format.segment;

import java.io.IOException;
import java.io.InputStream;

/** A range of a segment's bytes as a buffered stream. Closing it does nothing. */
final class SegmentStream extends InputStream {
  private static final int BUFFER_BYTES = 1 << 20;

  private final SegmentBytes content;
  private final long end;
  private final byte[] buffer;
  private long position;
  private int consumed;
  private int filled;

  SegmentStream(SegmentBytes content, long start, long length) {
    this.content = content;
    this.position = start;
    this.end = start + length;
    this.buffer = new byte[(int) Math.min(BUFFER_BYTES, length)];
  }

  @Override
  public int read() throws IOException {
    return fill() ? buffer[consumed++] & 0xff : -1;
  }

  @Override
  public int read(byte[] target, int offset, int length) throws IOException {
    if (!fill()) {
      return -1;
    }
    int count = Math.min(length, filled - consumed);
    System.arraycopy(buffer, consumed, target, offset, count);
    consumed += count;
    return count;
  }

  /** Returns false at the end of the range. */
  private boolean fill() throws IOException {
    if (consumed == filled && position < end) {
      consumed = 0;
      filled = (int) Math.min(buffer.length, end - position);
      content.read(position, buffer, filled);
      position += filled;
    }
    return consumed < filled;
  }
}
