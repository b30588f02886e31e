package dev.cuvee.controller.preview;

import dev.cuvee.controller.store.DeepStore;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.merge.input.MergeInput;
import dev.cuvee.format.segment.SegmentBytes;
import dev.cuvee.format.segment.SegmentReader;
import dev.cuvee.format.segment.StoredRowGroup;
import dev.cuvee.proto.SegmentRecord;
import java.io.IOException;
import java.nio.channels.SeekableByteChannel;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.Semaphore;

/** Reads a table's files as a merge would see them, within a deadline and a bound on memory. */
final class SegmentFiles {
  /** Of the row groups that are being decoded at one time. A larger one is decoded alone. */
  private static final int MAX_DECODED_KIB = 64 << 10;

  private static final int WORK_BYTES_PER_ROW = 40;

  /** Reads what it needs of a row group, and tells whether it wants the file's next one. */
  @FunctionalInterface
  interface Visitor {
    boolean visit(MergeInput input, StoredRowGroup group) throws IOException;
  }

  private final DeepStore store;
  private final String table;
  private final InstantSource clock;
  private final Instant deadline;
  private final Semaphore memory = new Semaphore(MAX_DECODED_KIB, true);
  private final SortedMap<String, String> failures = new ConcurrentSkipListMap<>();

  SegmentFiles(DeepStore store, String table, InstantSource clock, Instant deadline) {
    this.store = store;
    this.table = table;
    this.clock = clock;
    this.deadline = deadline;
  }

  /** Returns false if a file or the time ran short. The visitor may be called on many threads. */
  boolean read(List<SegmentRecord> files, MergeSpec view, Visitor visitor) throws IOException {
    return !store.inBulk(files, file -> read(file, view, visitor)).contains(false);
  }

  private boolean read(SegmentRecord file, MergeSpec view, Visitor visitor) {
    if (isLate()) {
      return false;
    }
    try (SeekableByteChannel channel = store.open(table, file.getFile())) {
      SegmentReader segment =
          SegmentReader.open(file.getName(), channel.size(), SegmentBytes.seeking(channel));
      MergeInput input = new MergeInput(view, List.of(segment));
      for (StoredRowGroup group : input.groups()) {
        if (isLate()) {
          return false;
        }
        if (!visit(input, group, visitor)) {
          break;
        }
      }
      return true;
    } catch (IOException e) {
      failures.put(file.getName(), e.toString());
      return false;
    }
  }

  private boolean visit(MergeInput input, StoredRowGroup group, Visitor visitor)
      throws IOException {
    long bytes = input.decodedBytes(group) + (long) WORK_BYTES_PER_ROW * group.rows();
    int kib = (int) Math.min(MAX_DECODED_KIB, bytes >> 10);
    memory.acquireUninterruptibly(kib);
    try {
      return visitor.visit(input, group);
    } finally {
      memory.release(kib);
    }
  }

  boolean isLate() {
    return clock.instant().isAfter(deadline);
  }

  Optional<String> failureNote() {
    return failures.entrySet().stream()
        .findFirst()
        .map(
            first ->
                "Unreadable segments, whose merges would fail: %d. The first is %s: %s"
                    .formatted(failures.size(), first.getKey(), first.getValue()));
  }
}
