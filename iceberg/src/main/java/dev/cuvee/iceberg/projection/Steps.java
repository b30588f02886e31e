package dev.cuvee.iceberg.projection;

import com.google.common.collect.Lists;
import dev.cuvee.controller.state.catalog.History;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.proto.LineageEntry;
import dev.cuvee.proto.SegmentRecord;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.iceberg.DataOperations;

/** Plans a table's snapshots from its records. It reads no file and no clock. */
final class Steps {
  private Steps() {}

  /**
   * The snapshots for the changes after a version. Each snapshot costs some files, so only the
   * latest {@code separate} changes get their own. The earlier ones are joined as far as possible.
   */
  static List<Step> after(TableSnapshot table, long version, int separate) {
    List<Change> changes = Change.after(table, version);
    List<Step> steps = new ArrayList<>();
    long before = version;
    for (int next = 0; next < changes.size(); ) {
      Change change = changes.get(next++);
      while (next < changes.size() - separate && change.canAbsorb(changes.get(next))) {
        change.absorb(changes.get(next++));
      }
      steps.addAll(change.steps(before));
      before = change.version();
    }
    return steps;
  }

  /** The first snapshot of a generation: it appends all that the table had at this version. */
  static Step base(TableSnapshot table, long version) {
    Set<String> files = new HashSet<>();
    table.liveSegments().forEach(segment -> files.add(segment.getFile()));
    Lists.reverse(Change.after(table, version)).forEach(change -> change.takeBackFrom(files));
    List<SegmentRecord> segments = withRows(table, files);
    long timeMs =
        LongStream.concat(
                segments.stream().mapToLong(SegmentRecord::getPushMs),
                table.lineage().stream()
                    .filter(entry -> History.lastVersion(entry) <= version)
                    .mapToLong(LineageEntry::getTimestampMs))
            .reduce(table.retiredThroughMs(), Math::max);
    return new Step(DataOperations.APPEND, version, timeMs, segments, List.of());
  }

  /** The latest version that the table had reached by this time. */
  static long versionAt(TableSnapshot table, Instant time) {
    long millis = time.toEpochMilli();
    return LongStream.concat(
            table.allSegments().stream()
                .filter(segment -> segment.getPushMs() <= millis && !isCopy(segment))
                .mapToLong(SegmentRecord::getAddedVersion),
            swaps(table)
                .filter(entry -> entry.getTimestampMs() <= millis)
                .mapToLong(History::lastVersion))
        .reduce(0, Math::max);
  }

  /**
   * An undo's copy has the undo's version and its original's time. A merge's output has an entry.
   */
  private static boolean isCopy(SegmentRecord segment) {
    return segment.getFirstVersion() != segment.getAddedVersion();
  }

  /** The lineage entries that have taken effect. */
  static Stream<LineageEntry> swaps(TableSnapshot table) {
    return table.lineage().stream()
        .filter(entry -> entry.getState() != LineageEntry.State.IN_PROGRESS);
  }

  /** In time order, so that the files of a merge tend to lie in one manifest. */
  static List<SegmentRecord> withRows(TableSnapshot table, Set<String> files) {
    return files.stream()
        .flatMap(file -> table.segment(file).stream())
        .filter(segment -> segment.getRows() > 0)
        .sorted(
            Comparator.comparingLong(SegmentRecord::getStartMs)
                .thenComparing(SegmentRecord::getFile))
        .toList();
  }
}
