package dev.cuvee.engine;

import dev.cuvee.format.segment.SegmentBytes;
import dev.cuvee.format.segment.SegmentReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the small files that were read last in memory, so that one is not opened again for each of
 * its columns. A hit takes no lock and no look-up, which a general cache would.
 */
public final class SmallFiles {
  public static final long LARGEST_BYTES = 256 << 10;

  private final Deque<CachedFile> held = new ArrayDeque<>();
  private long freeBytes;

  public SmallFiles(long mostBytes) {
    this.freeBytes = mostBytes;
  }

  /** Opens a segment of any size. Errors call it by {@code name}. */
  public SegmentReader open(String name, Path file) throws IOException {
    long size = Files.size(file);
    return SegmentReader.open(name, size, size <= LARGEST_BYTES ? of(file) : SegmentBytes.of(file));
  }

  public SegmentBytes of(Path file) {
    return new CachedFile(file);
  }

  private synchronized void hold(CachedFile file, byte[] bytes) {
    if (file.bytes == null) {
      file.bytes = bytes;
      held.add(file);
      freeBytes -= bytes.length;
    }
    while (freeBytes < 0) {
      CachedFile oldest = held.remove();
      freeBytes += Objects.requireNonNull(oldest.bytes).length;
      oldest.bytes = null;
    }
  }

  private final class CachedFile implements SegmentBytes {
    private final Path path;
    private volatile byte @Nullable [] bytes;

    CachedFile(Path path) {
      this.path = path;
    }

    @Override
    public void read(long position, byte[] target, int length) throws IOException {
      byte[] whole = bytes;
      if (whole == null) {
        whole = Files.readAllBytes(path);
        hold(this, whole);
      }
      SegmentBytes.of(whole).read(position, target, length);
    }
  }
}
