package dev.cuvee.broker.snapshot;

import com.google.common.base.Ticker;
import dev.cuvee.proto.SegmentRecord;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * A segment's file in the cache, which DuckDB reads without checking anything. Its checksum is
 * computed again whenever the file system shows a change, and from time to time, since a disk that
 * decays shows none.
 */
final class CheckedFile {
  private static final Duration TRUSTED_FOR = Duration.ofMinutes(5);

  /** Unlike the modification time, no program can set this back. Windows has only that one. */
  private static final String CHANGE_TIME =
      File.separatorChar == '/' ? "unix:ctime" : "lastModifiedTime";

  private static final int BUFFER_BYTES = 128 << 10;

  private final Path path;
  private final SegmentRecord segment;
  private final Ticker ticker;
  private @Nullable Object changedAt;
  private long checkedNanos;

  CheckedFile(Path path, SegmentRecord segment, Ticker ticker) {
    this.path = path;
    this.segment = segment;
    this.ticker = ticker;
  }

  /** For a file whose checksum was computed as it was written. */
  synchronized void trust() throws IOException {
    changedAt = Files.getAttribute(path, CHANGE_TIME);
    checkedNanos = ticker.read();
  }

  synchronized boolean isIntact() {
    try {
      Object changed = Files.getAttribute(path, CHANGE_TIME);
      if (!changed.equals(changedAt) || ticker.read() - checkedNanos > TRUSTED_FOR.toNanos()) {
        changedAt = matchesRecord() ? changed : null;
        checkedNanos = ticker.read();
      }
      return changedAt != null;
    } catch (IOException unreadable) {
      return false;
    }
  }

  private boolean matchesRecord() throws IOException {
    try (FileChannel file = FileChannel.open(path)) {
      if (file.size() != segment.getBytes()) {
        return false;
      }
      ByteBuffer buffer = ByteBuffer.allocate((int) Math.min(BUFFER_BYTES, segment.getBytes()));
      CRC32C crc = new CRC32C();
      while (file.read(buffer.clear()) > 0) {
        crc.update(buffer.flip());
      }
      return (int) crc.getValue() == segment.getCrc();
    }
  }
}
