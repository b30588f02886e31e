package dev.cuvee.controller.state.deepstore;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.NonWritableChannelException;
import java.nio.channels.SeekableByteChannel;

/**
 * Reads a remote file in blocks. They start small, for a reader that wants only the footer, and
 * grow while it reads on.
 */
final class BlockChannel implements SeekableByteChannel {
  @FunctionalInterface
  interface Source {
    ByteBuffer read(long start, int length) throws IOException;
  }

  private static final int FIRST_BLOCK_BYTES = 64 << 10;
  private static final int MAX_BLOCK_BYTES = 8 << 20;

  private final long size;
  private final Source source;
  private ByteBuffer block = ByteBuffer.allocate(0);
  private long blockStart;
  private long position;
  private boolean open = true;

  BlockChannel(long size, Source source) {
    this.size = size;
    this.source = source;
  }

  @Override
  public int read(ByteBuffer target) throws IOException {
    if (!open) {
      throw new ClosedChannelException();
    }
    if (position >= size) {
      return -1;
    }
    if (position < blockStart || position >= blockStart + block.limit()) {
      load(target.remaining());
    }
    int offset = (int) (position - blockStart);
    int length = Math.min(target.remaining(), block.limit() - offset);
    target.put(block.slice(offset, length));
    position += length;
    return length;
  }

  private void load(int wanted) throws IOException {
    int grown = position == blockStart + block.limit() ? 4 * block.limit() : 0;
    int length = Math.min(MAX_BLOCK_BYTES, Math.max(FIRST_BLOCK_BYTES, Math.max(grown, wanted)));
    // A footer is read from its end backwards.
    long start = Math.max(0, Math.min(position, size - FIRST_BLOCK_BYTES));
    block = source.read(start, (int) Math.min(length, size - start));
    blockStart = start;
  }

  @Override
  public long position() {
    return position;
  }

  @Override
  public SeekableByteChannel position(long newPosition) {
    position = newPosition;
    return this;
  }

  @Override
  public long size() {
    return size;
  }

  @Override
  public int write(ByteBuffer bytes) {
    throw new NonWritableChannelException();
  }

  @Override
  public SeekableByteChannel truncate(long newSize) {
    throw new NonWritableChannelException();
  }

  @Override
  public boolean isOpen() {
    return open;
  }

  @Override
  public void close() {
    open = false;
  }
}
