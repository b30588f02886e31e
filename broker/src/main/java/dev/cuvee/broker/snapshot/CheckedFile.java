package dev.cuvee.broker.snapshot;

import com.google.common.base.Ticker;
import dev.cuvee.format.segment.FileChecksum;
import dev.cuvee.proto.SegmentRecord;
import java.io.File;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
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
      return FileChecksum.matches(file, segment.getBytes(), segment.getCrc());
    }
  }
}
