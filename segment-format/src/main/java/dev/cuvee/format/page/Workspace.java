package dev.cuvee.format.page;

import com.github.luben.zstd.ZstdCompressCtx;
import com.github.luben.zstd.ZstdDecompressCtx;
import dev.cuvee.format.column.Capacity;
import java.util.concurrent.BlockingDeque;
import java.util.concurrent.LinkedBlockingDeque;

/**
 * The buffers and zstd contexts that one thread needs for one chunk. They are pooled rather than
 * thread-local, because the contexts hold native memory that a dying thread would not give back.
 */
final class Workspace implements AutoCloseable {
  private static final int MOST_IDLE = Runtime.getRuntime().availableProcessors();

  /** Idle workspaces are outside the memory budget, so together they get little of the heap. */
  private static final long LARGEST_KEPT_BYTES =
      Math.min(48 << 20, Runtime.getRuntime().maxMemory() / 16 / MOST_IDLE);

  private static final BlockingDeque<Workspace> IDLE = new LinkedBlockingDeque<>(MOST_IDLE);

  /** One page, not compressed. */
  final PageBuffer page = new PageBuffer();

  /** A chunk as it is stored. */
  final PageBuffer stored = new PageBuffer();

  final PageBuffer compressed = new PageBuffer();
  final Longs levels = new Longs();
  final Longs repetitions = new Longs();
  final Longs present = new Longs();
  final Longs codes = new Longs();

  /** Most readers skip Parquet's page checksums, but none can skip the one in a zstd frame. */
  final ZstdCompressCtx compressor = new ZstdCompressCtx().setChecksum(true);

  final ZstdDecompressCtx decompressor = new ZstdDecompressCtx();

  /** A scratch array. */
  static final class Longs {
    private long[] array = new long[0];

    long[] of(int length) {
      if (array.length < length) {
        array = new long[Capacity.grow(array.length, length)];
      }
      return array;
    }
  }

  private Workspace() {}

  static Workspace borrow() {
    Workspace idle = IDLE.pollFirst();
    return idle == null ? new Workspace() : idle;
  }

  @Override
  public void close() {
    if (retainedBytes() > LARGEST_KEPT_BYTES || !IDLE.offerFirst(this)) {
      compressor.close();
      decompressor.close();
    }
  }

  private long retainedBytes() {
    long longs =
        (long) levels.array.length
            + repetitions.array.length
            + present.array.length
            + codes.array.length;
    return longs * Long.BYTES
        + page.bytes().length
        + stored.bytes().length
        + compressed.bytes().length;
  }
}
