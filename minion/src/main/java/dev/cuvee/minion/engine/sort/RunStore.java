package dev.cuvee.minion.engine.sort;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.cuvee.format.column.ByteStrings;
import dev.cuvee.format.segment.SegmentBytes;
import dev.cuvee.minion.engine.rows.RowShape;
import dev.cuvee.minion.engine.rows.Rows;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps runs in memory while they fit, and the rest in one scratch file, which goes when the store
 * is closed or the process dies. There, a block is its rows' words, word by word, and then for each
 * string its lengths and its bytes. Safe to use from several threads.
 */
final class RunStore implements AutoCloseable {
  private final Path file;
  private final int blockRows;
  private final LongConsumer onSpill;
  private final AtomicLong freeMemory;
  private final AtomicLong fileSize = new AtomicLong();
  private @Nullable FileChannel channel;
  private boolean closed;

  RunStore(Path scratchDir, long memoryBytes, int blockRows, LongConsumer onSpill) {
    this.onSpill = onSpill;
    this.file = scratchDir.resolve("runs.spill");
    this.blockRows = blockRows;
    this.freeMemory = new AtomicLong(memoryBytes);
  }

  Run add(Rows sorted) throws IOException {
    long bytes = sorted.bytes(0, sorted.count());
    if (freeMemory.addAndGet(-bytes) >= 0) {
      Run.Window whole = new Run.Window(sorted, 0);
      return new Run(sorted, blockRows, (fromBlock, toBlock) -> whole);
    }
    FileChannel spill = open();
    long[] offsets = write(sorted, fileSize.getAndAdd(bytes), spill);
    onSpill.accept(bytes);
    RowShape shape = sorted.shape();
    int rowCount = sorted.count();
    return new Run(
        sorted,
        blockRows,
        (fromBlock, toBlock) -> {
          byte[] blocks = new byte[Math.toIntExact(offsets[toBlock] - offsets[fromBlock])];
          SegmentBytes.of(spill).read(offsets[fromBlock], blocks, blocks.length);
          int first = fromBlock * blockRows;
          int count = (int) Math.min(rowCount, (long) toBlock * blockRows) - first;
          return new Run.Window(decode(blocks, count, shape), first);
        });
  }

  private synchronized FileChannel open() throws IOException {
    if (closed) {
      throw new ClosedChannelException(); // A batch was still being sorted when the merge failed.
    }
    if (channel == null) {
      channel = FileChannel.open(file, CREATE_NEW, READ, WRITE, DELETE_ON_CLOSE);
    }
    return channel;
  }

  /** Returns where each block starts, and then where the last ends. */
  private long[] write(Rows rows, long start, FileChannel spill) throws IOException {
    long[] offsets = new long[(rows.count() + blockRows - 1) / blockRows + 1];
    offsets[0] = start;
    ByteBuffer buffer = allocate(SegmentBytes.TRANSFER_BYTES);
    for (int block = 0; block + 1 < offsets.length; block++) {
      int from = block * blockRows;
      int to = Math.min(rows.count(), from + blockRows);
      int bytes = Math.toIntExact(rows.bytes(from, to));
      if (bytes > buffer.remaining()) {
        flush(buffer, offsets[block], spill);
        buffer = bytes > buffer.capacity() ? allocate(bytes) : buffer.clear();
      }
      encode(rows, from, to, buffer);
      offsets[block + 1] = offsets[block] + bytes;
    }
    flush(buffer, offsets[offsets.length - 1], spill);
    return offsets;
  }

  private static ByteBuffer allocate(int bytes) {
    return ByteBuffer.allocate(bytes).order(ByteOrder.nativeOrder());
  }

  private static void flush(ByteBuffer buffer, long end, FileChannel spill) throws IOException {
    for (buffer.flip(); buffer.hasRemaining(); ) {
      spill.write(buffer, end - buffer.remaining());
    }
  }

  private static void encode(Rows rows, int from, int to, ByteBuffer buffer) {
    for (int word = 0; word < rows.shape().words(); word++) {
      buffer.asLongBuffer().put(rows.word(word), from, to - from);
      buffer.position(buffer.position() + (to - from) * Long.BYTES);
    }
    for (int index = 0; index < rows.shape().strings(); index++) {
      ByteStrings strings = rows.strings(index);
      for (int row = from; row < to; row++) {
        buffer.putInt(strings.length(row));
      }
      buffer.put(strings.data(), strings.start(from), strings.start(to) - strings.start(from));
    }
  }

  private Rows decode(byte[] blocks, int rowCount, RowShape shape) {
    ByteBuffer buffer = ByteBuffer.wrap(blocks).order(ByteOrder.nativeOrder());
    Rows rows = new Rows(shape);
    rows.extend(rowCount);
    for (int index = 0; index < shape.strings(); index++) {
      int expected = (blocks.length - rowCount * shape.fixedBytes()) / shape.strings();
      rows.strings(index).reserve(rowCount, expected);
    }
    for (int from = 0; from < rowCount; from += blockRows) {
      int count = Math.min(blockRows, rowCount - from);
      for (int word = 0; word < shape.words(); word++) {
        buffer.asLongBuffer().get(rows.word(word), from, count);
        buffer.position(buffer.position() + count * Long.BYTES);
      }
      for (int index = 0; index < shape.strings(); index++) {
        decodeStrings(buffer, count, rows.strings(index));
      }
    }
    return rows;
  }

  private static void decodeStrings(ByteBuffer buffer, int count, ByteStrings strings) {
    int lengthsAt = buffer.position();
    int bytes = 0;
    for (int i = 0; i < count; i++) {
      bytes += buffer.getInt();
    }
    strings.reserve(count, bytes);
    buffer.get(strings.data(), strings.byteCount(), bytes);
    for (int i = 0; i < count; i++) {
      strings.addWritten(buffer.getInt(lengthsAt + i * Integer.BYTES));
    }
  }

  @Override
  public synchronized void close() throws IOException {
    closed = true;
    if (channel != null) {
      channel.close();
    }
  }
}
