package dev.cuvee.minion.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import dev.cuvee.format.segment.SegmentSummary;
import dev.cuvee.format.time.TimeRange;
import dev.cuvee.minion.load.InputFolder.ListedFile;

/**
 * Remembers the files that gave a table no rows, because they are empty or have expired. The
 * catalog has no record of such a file, so every run would read it again.
 */
final class RowlessFiles {
  /** About 13 MB. */
  private static final int MAX_FILES = 100_000;

  private static final long EMPTY = Long.MIN_VALUE;

  /** The time of each file's last row. A longer retention makes an expired file count again. */
  private final Cache<HashCode, Long> endMs =
      CacheBuilder.newBuilder().maximumSize(MAX_FILES).build();

  void remember(ListedFile entry, String settingsHash, SegmentSummary rows, KnownFiles table) {
    TimeRange times = rows.time();
    if (rows.rows() == 0) {
      endMs.put(key(entry, settingsHash), EMPTY);
    } else if (times != null && table.wouldExpire(entry, times.endMs())) {
      endMs.put(key(entry, settingsHash), times.endMs());
    }
  }

  boolean has(ListedFile entry, String settingsHash, KnownFiles table) {
    Long end = endMs.getIfPresent(key(entry, settingsHash));
    return end != null && (end == EMPTY || table.wouldExpire(entry, end));
  }

  private static HashCode key(ListedFile entry, String settingsHash) {
    return Hashing.murmur3_128()
        .hashString(String.join("\n", entry.uri(), entry.version(), settingsHash), UTF_8);
  }
}
