package dev.cuvee.broker.snapshot;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Ticker;
import com.google.common.hash.Hashing;
import dev.cuvee.broker.sql.Deadline;
import dev.cuvee.broker.syntax.QueryException;
import dev.cuvee.broker.view.TableView.SegmentFile;
import dev.cuvee.proto.SegmentRecord;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SegmentCacheTest {
  private static final String CONTENT = "ten bytes.";
  private static final long SEGMENT_BYTES = 10;

  private final Deadline deadline = new Deadline(Duration.ofMinutes(1));
  private final List<String> downloads = new ArrayList<>();
  @TempDir Path folder;
  @TempDir Path deepStore;
  private SegmentCache cache;
  private int calls;
  private long nanos;
  private final Ticker ticker =
      new Ticker() {
        @Override
        public long read() {
          return nanos;
        }
      };

  @BeforeEach
  void holdTwoSegments() {
    cache = new SegmentCache(folder, 2 * SEGMENT_BYTES, this::download, ticker);
  }

  @Test
  void aLinkedFileOutlivesItsPlaceInTheDeepStore() throws Exception {
    Path stored = Files.writeString(deepStore.resolve("a"), CONTENT);
    try (SegmentCache.Lease lease = cache.lease()) {
      SegmentFile file = lease.add(snapshot("a"), deadline).get(0);
      Files.delete(stored);
      cache.keepOnly("t", List.of());
      assertThat(folder.resolve(file.file())).hasContent(CONTENT);
    }
    assertThat(downloads).isEmpty();
    cache.keepOnly("t", List.of());
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void theLeastRecentlyUsedCopyMakesRoom() throws Exception {
    read("a", "b");
    read("a");
    read("c");
    read("d", "a");
    assertThat(downloads).containsExactly("a", "b", "c", "d");
    assertThat(folder.toFile().list()).hasSize(2);
  }

  @Test
  void refusesRatherThanEvictAFileInUse() throws Exception {
    try (SegmentCache.Lease running = cache.lease()) {
      running.add(snapshot("a", "b"), deadline);
      assertThatThrownBy(() -> read("c")).hasMessageContaining("broker.cacheMb");
    }
    read("c");
    assertThat(downloads).containsExactly("a", "b", "c");
  }

  @Test
  void aFailedDownloadLeavesNothingAndIsTriedAgain() {
    assertThatThrownBy(() -> read("broken")).hasMessageContaining("cut off");
    assertThatThrownBy(() -> read("broken")).isInstanceOf(QueryException.class);
    assertThat(downloads).hasSize(2);
    assertThat(folder).isEmptyDirectory();
    assertThat(cache.copiedBytes()).isZero();
  }

  @Test
  void aCopyThatIsDamagedFailsItsRunningQueryAndIsFetchedAgain() throws Exception {
    try (SegmentCache.Lease running = cache.lease()) {
      Path copy = folder.resolve(running.add(snapshot("a"), deadline).get(0).file());
      running.checkUnchanged();
      Files.writeString(copy, "ten bytes!");
      nanos += Duration.ofMinutes(6).toNanos();
      assertThatThrownBy(running::checkUnchanged).hasMessageContaining("segment a was damaged");
    }
    read("a");
    assertThat(downloads).containsExactly("a", "a");
    assertThat(cache.copiedBytes()).isEqualTo(SEGMENT_BYTES);
  }

  @Test
  void copiesManySegmentsInFewCalls() throws Exception {
    cache = new SegmentCache(folder, Long.MAX_VALUE, this::download, ticker);
    read(IntStream.range(0, 1_001).mapToObj(Integer::toString).toArray(String[]::new));
    assertThat(downloads).hasSize(1_001).doesNotHaveDuplicates();
    assertThat(calls).isEqualTo(3);
  }

  private void download(String table, List<SegmentRecord> segments, List<Path> targets)
      throws IOException {
    calls++;
    for (int index = 0; index < segments.size(); index++) {
      downloads.add(segments.get(index).getFile());
      Files.writeString(targets.get(index), CONTENT);
      if (segments.get(index).getFile().equals("broken")) {
        throw new IOException("cut off");
      }
    }
  }

  private void read(String... files) throws QueryException {
    try (SegmentCache.Lease lease = cache.lease()) {
      lease.add(snapshot(files), deadline);
    }
  }

  private Snapshot snapshot(String... files) {
    List<SegmentRecord> segments =
        Stream.of(files)
            .map(
                f ->
                    SegmentRecord.newBuilder()
                        .setName(f)
                        .setFile(f)
                        .setBytes(SEGMENT_BYTES)
                        .setCrc(Hashing.crc32c().hashString(CONTENT, UTF_8).asInt())
                        .build())
            .toList();
    return new Snapshot("t", "", deepStore.toString(), List.of(), null, segments, null);
  }
}
