package dev.cuvee.controller.advice.preview;

import dev.cuvee.controller.state.deepstore.DeepStore;
import dev.cuvee.engine.input.MergeInput;
import dev.cuvee.format.MemoryBudget;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.segment.RowGroupSplitter;
import dev.cuvee.format.segment.SegmentBytes;
import dev.cuvee.format.segment.SegmentReader;
import dev.cuvee.format.segment.StoredRowGroup;
import dev.cuvee.proto.SegmentRecord;
import java.io.IOException;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Predicate;

/** Reads a table's files as a merge would see them, within a deadline and the memory budget. */
final class SegmentFiles {
  /** A row group that needs more is read in pieces, so that other work can go on beside it. */
  private static final long MOST_GROUP_BYTES = MemoryBudget.PROCESS.totalBytes() / 2;

  /** The pages and the piece that are held while a row group is split. */
  private static final long SPLITTING_BYTES = MOST_GROUP_BYTES / 2;

  private static final Path SCRATCH_DIR = Path.of(System.getProperty("java.io.tmpdir"));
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
    try (SeekableByteChannel channel = store.open(table, file.getFile());
        RowGroupSplitter splitter =
            new RowGroupSplitter(SCRATCH_DIR, MOST_GROUP_BYTES / 8, this::checkDeadline)) {
      SegmentReader segment =
          SegmentReader.open(file.getName(), channel.size(), SegmentBytes.seeking(channel));
      MergeInput input = fitted(view, segment, splitter);
      for (StoredRowGroup group : input.groups()) {
        checkDeadline();
        try (var unused = reserve(workingBytes(input, group))) {
          if (!visitor.visit(input, group)) {
            break;
          }
        }
      }
      return true;
    } catch (CancellationException late) {
      return false;
    } catch (IOException e) {
      failures.put(file.getName(), e.toString());
      return false;
    }
  }

  private MergeInput fitted(MergeSpec view, SegmentReader segment, RowGroupSplitter splitter)
      throws IOException {
    MergeInput input = new MergeInput(view, List.of(segment));
    Predicate<StoredRowGroup> isTooLarge = group -> workingBytes(input, group) > MOST_GROUP_BYTES;
    if (input.groups().stream().noneMatch(isTooLarge)) {
      return input;
    }
    try (var unused = reserve(SPLITTING_BYTES + segment.largestDictionaryBytes())) {
      return new MergeInput(view, List.of(splitter.split(segment, isTooLarge, column -> true, 0)));
    }
  }

  /** Columns are decoded beside their stored pages, and into arrays with room to grow. */
  private static long workingBytes(MergeInput input, StoredRowGroup group) {
    return 2 * input.decodedBytes(group) + (long) WORK_BYTES_PER_ROW * group.rows();
  }

  private MemoryBudget.Reservation reserve(long bytes) throws IOException {
    return MemoryBudget.PROCESS.reserve(bytes, "The preview", this::checkDeadline);
  }

  private void checkDeadline() {
    if (isLate()) {
      throw new CancellationException("The preview's time for reading is over");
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
