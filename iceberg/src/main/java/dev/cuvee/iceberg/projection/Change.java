package dev.cuvee.iceberg.projection;

import com.google.common.collect.Sets;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.controller.state.segments.SegmentRecords;
import dev.cuvee.format.Json;
import dev.cuvee.format.merge.MergeType;
import dev.cuvee.format.merge.Receipt;
import dev.cuvee.proto.LineageEntry;
import dev.cuvee.proto.SegmentRecord;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.iceberg.DataOperations;

/**
 * What one version of a table did to its live files, or several versions in a row. It becomes up to
 * two snapshots: one that appends the loaded files, and one for the rest.
 */
final class Change {
  private final TableSnapshot table;
  private final Set<String> loaded = new LinkedHashSet<>();
  private final Set<String> added = new LinkedHashSet<>();
  private final Set<String> removed = new LinkedHashSet<>();
  private long version;
  private long timeMs;
  private boolean keepsRows = true;

  /**
   * Whether rows were deleted, overwritten or brought back. A later load must not go before that.
   */
  private boolean isBarrier;

  private Change(TableSnapshot table, long version) {
    this.table = table;
    this.version = version;
  }

  /** The changes after a version, oldest first. Retention must not have retired any of them. */
  static List<Change> after(TableSnapshot table, long version) {
    Map<Long, Change> byVersion = new TreeMap<>();
    Function<Long, Change> at =
        later -> byVersion.computeIfAbsent(later, key -> new Change(table, key));
    for (SegmentRecord segment : table.allSegments()) {
      if (segment.getAddedVersion() > version) {
        at.apply(segment.getAddedVersion()).noteNew(segment);
      }
    }
    for (LineageEntry entry : table.lineage()) {
      if (entry.getVersion() > version && entry.getFromCount() > 0) {
        at.apply(entry.getVersion()).noteSwap(entry);
      }
      if (entry.getRevertedVersion() > version) {
        at.apply(entry.getRevertedVersion()).noteUndo(entry);
      }
    }
    byVersion.values().forEach(Change::settle);
    return List.copyOf(byVersion.values());
  }

  private void noteNew(SegmentRecord segment) {
    loaded.add(segment.getFile());
    // The copy that an undo brings back has its original's time, and the undo has the later one.
    timeMs = Math.max(timeMs, segment.getPushMs());
  }

  private void noteSwap(LineageEntry entry) {
    entry.getFromList().forEach(input -> removed.add(input.getFile()));
    entry.getToList().forEach(output -> added.add(output.getFile()));
    // A reverted entry has the time of its undo.
    timeMs = Math.max(timeMs, entry.getRevertedVersion() == 0 ? entry.getTimestampMs() : 0);
    keepsRows &= keepsRows(entry);
    isBarrier |= entry.getCause() != LineageEntry.Cause.REPLACE || entry.getSubtask().isEmpty();
  }

  private void noteUndo(LineageEntry entry) {
    entry.getToList().forEach(output -> removed.add(output.getFile()));
    entry.getFromList().forEach(input -> added.add(input.getFile()));
    timeMs = Math.max(timeMs, entry.getTimestampMs());
    keepsRows &= keepsRows(entry);
    isBarrier = true;
  }

  /** Only a merge's receipt can show that, and only if it did not round, erase or derive values. */
  private boolean keepsRows(LineageEntry entry) {
    if (entry.getCause() != LineageEntry.Cause.REPLACE || entry.getReceipt().isEmpty()) {
      return false;
    }
    Receipt receipt = Json.read(entry.getReceipt(), Receipt.class);
    if (receipt.mergeType() == null
        || receipt.mergeType() == MergeType.ROLLUP
        || receipt.inputRows() != receipt.outputRows()) {
      return false;
    }
    List<Optional<SegmentRecord>> segments =
        Stream.concat(entry.getFromList().stream(), entry.getToList().stream())
            .map(ref -> table.segment(ref.getFile()))
            .toList();
    return segments.stream().flatMap(Optional::stream).noneMatch(SegmentRecord::getAltered)
        || segments.stream()
                .map(segment -> segment.map(record -> SegmentRecords.summary(record).folding()))
                .distinct()
                .count()
            == 1;
  }

  /** Tells the loaded files from the other new ones, and drops those that came and went at once. */
  private void settle() {
    loaded.removeAll(added);
    if (isBarrier && !loaded.isEmpty()) {
      // The load may take the place of what was deleted, and no snapshot may have both.
      added.addAll(loaded);
      loaded.clear();
    }

    Set<String> both = Sets.intersection(added, removed).immutableCopy();
    added.removeAll(both);
    removed.removeAll(both);
  }

  /** Whether the next change can join this one, with its loads moved to the front. */
  boolean canAbsorb(Change next) {
    return !isBarrier || next.loaded.isEmpty();
  }

  void absorb(Change next) {
    loaded.addAll(next.loaded);
    next.removed.stream().filter(file -> !added.remove(file)).forEach(removed::add);
    next.added.stream().filter(file -> !removed.remove(file)).forEach(added::add);
    version = next.version;
    timeMs = Math.max(timeMs, next.timeMs);
    keepsRows &= next.keepsRows;
    isBarrier |= next.isBarrier;
  }

  /** Turns the live files after this change into those before it. */
  void takeBackFrom(Set<String> files) {
    added.forEach(files::remove);
    files.addAll(removed);
    loaded.forEach(files::remove);
  }

  long version() {
    return version;
  }

  List<Step> steps(long versionBefore) {
    List<SegmentRecord> outputs = records(added);
    String operation =
        keepsRows
            ? DataOperations.REPLACE
            : outputs.isEmpty() ? DataOperations.DELETE : DataOperations.OVERWRITE;
    Step rest = new Step(operation, version, timeMs, outputs, records(removed));
    // If both are there, the table never was as the first leaves it. That one lasts a millisecond.
    Step load =
        new Step(
            DataOperations.APPEND,
            rest.isEmpty() ? version : versionBefore,
            rest.isEmpty() ? timeMs : timeMs - 1,
            records(loaded),
            List.of());
    return Stream.of(load, rest).filter(step -> !step.isEmpty()).toList();
  }

  private List<SegmentRecord> records(Set<String> files) {
    return Steps.withRows(table, files);
  }
}
