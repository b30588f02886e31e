package dev.cuvee.engine.sort;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.cuvee.engine.rows.RowShape;
import dev.cuvee.engine.rows.Rows;
import dev.cuvee.engine.sort.Run.Span;
import dev.cuvee.format.column.ByteStrings;
import dev.cuvee.format.segment.SegmentBytes;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps runs in memory while they fit, and the rest in one scratch file, which goes when the store
 * is closed or the process dies. There, a block is its rows' words, word by word, and then for each
 * string its lengths and its bytes. Safe to use from several threads.
 */
final class RunStore implements AutoCloseable {
  /** A merge makes this many copies of a block. They add up where rows are very large. */
  private static final int MERGE_COPIES = 3;

  private final Path file;
  private final long blockBytes;
  private final LongConsumer onSpill;
  private final AtomicLong freeMemory;
  private final AtomicLong fileSize = new AtomicLong();
  private @Nullable FileChannel channel;
  private boolean closed;

  private record Resident(Span span) implements Run.Block {
    @Override
    public long bytes() {
      return span.bytes();
    }

    @Override
    public Span read() {
      return span;
    }
  }

  private record Spilled(FileChannel spill, long offset, long bytes, int rows, RowShape shape)
      implements Run.Block {
    @Override
    public Span read() throws IOException {
      byte[] block = new byte[Math.toIntExact(bytes)];
      SegmentBytes.of(spill).read(offset, block, block.length);
      return new Span(decode(block, rows, shape), 0, rows);
    }
  }

  /** A block has at most {@code blockBytes}, unless it has only one row. */
  RunStore(Path scratchDir, long memoryBytes, long blockBytes, LongConsumer onSpill) {
    this.onSpill = onSpill;
    this.file = scratchDir.resolve("runs-" + UUID.randomUUID() + ".spill");
    this.blockBytes = blockBytes;
    this.freeMemory = new AtomicLong(memoryBytes);
  }

  Run add(Rows sorted) throws IOException {
    List<Span> blocks = blocksOf(sorted);
    Run resident = new Run(blocks.stream().<Run.Block>map(Resident::new).toList());
    long bytes = sorted.bytes(0, sorted.count());
    if (freeMemory.addAndGet(-bytes - MERGE_COPIES * resident.largestBlockBytes()) >= 0) {
      return resident;
    }
    Run spilled = write(blocks, fileSize.getAndAdd(bytes), open());
    onSpill.accept(bytes);
    return spilled;
  }

  private List<Span> blocksOf(Rows rows) {
    List<Span> blocks = new ArrayList<>();
    long usualRows =
        Math.max(1, blockBytes * rows.count() / Math.max(1, rows.bytes(0, rows.count())));
    for (int from = 0, to; from < rows.count(); from = to) {
      to = (int) Math.min(rows.count(), from + usualRows * 3 / 4 + 1);
      to = rows.endWithin(from, to, blockBytes);
      blocks.add(new Span(rows, from, to));
    }
    return blocks;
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

  private static Run write(List<Span> blocks, long start, FileChannel spill) throws IOException {
    List<Run.Block> written = new ArrayList<>();
    long offset = start;
    ByteBuffer buffer = allocate(SegmentBytes.TRANSFER_BYTES);
    for (Span block : blocks) {
      int bytes = Math.toIntExact(block.bytes());
      if (bytes > buffer.remaining()) {
        flush(buffer, offset, spill);
        buffer = bytes > buffer.capacity() ? allocate(bytes) : buffer.clear();
      }
      encode(block.rows(), block.from(), block.to(), buffer);
      written.add(
          new Spilled(spill, offset, bytes, block.to() - block.from(), block.rows().shape()));
      offset += bytes;
    }
    flush(buffer, offset, spill);
    return new Run(written);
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

  private static Rows decode(byte[] block, int count, RowShape shape) {
    ByteBuffer buffer = ByteBuffer.wrap(block).order(ByteOrder.nativeOrder());
    Rows rows = new Rows(shape);
    rows.extend(count);
    for (int word = 0; word < shape.words(); word++) {
      buffer.asLongBuffer().get(rows.word(word), 0, count);
      buffer.position(buffer.position() + count * Long.BYTES);
    }
    for (int index = 0; index < shape.strings(); index++) {
      decodeStrings(buffer, count, rows.strings(index));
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
