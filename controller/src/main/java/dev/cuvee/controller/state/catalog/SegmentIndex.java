package dev.cuvee.controller.state.catalog;

import static java.util.Comparator.comparingLong;

import dev.cuvee.proto.LineageEntry;
import dev.cuvee.proto.SegmentRecord;
import dev.cuvee.proto.SegmentRef;
import dev.cuvee.proto.StoredRecord;
import java.util.Comparator;
import java.util.List;
import org.pcollections.HashTreePMap;
import org.pcollections.PMap;
import org.pcollections.PSortedSet;

/**
 * A table's segments and lineage, and which segments are live. A change to one segment costs O(log
 * n).
 *
 * @param hiders for each hidden file, how many lineage entries hide it
 */
record SegmentIndex(
    PMap<String, SegmentRecord> byFile,
    PMap<String, LineageEntry> lineage,
    PMap<String, Integer> hiders,
    PSortedSet<SegmentRecord> live,
    PMap<String, SegmentRecord> liveByName,
    PSortedSet<SegmentRecord> quarantined) {

  private static final Comparator<SegmentRecord> TIME_ORDER =
      comparingLong(SegmentRecord::getStartMs)
          .thenComparingLong(SegmentRecord::getEndMs)
          .thenComparing(SegmentRecord::getName)
          .thenComparing(SegmentRecord::getFile);

  static final SegmentIndex EMPTY = of(List.of(), HashTreePMap.empty(), HashTreePMap.empty());

  private static SegmentIndex of(
      List<SegmentRecord> segments,
      PMap<String, LineageEntry> lineage,
      PMap<String, Integer> hiders) {
    List<SegmentRecord> live =
        segments.stream().filter(segment -> !hiders.containsKey(segment.getFile())).toList();
    return new SegmentIndex(
        PersistentCollections.mapOf(segments, SegmentRecord::getFile),
        lineage,
        hiders,
        PersistentCollections.setOf(live, TIME_ORDER),
        PersistentCollections.mapOf(live, SegmentRecord::getName),
        PersistentCollections.setOf(
            live.stream().filter(SegmentRecord::hasQuarantine).toList(), TIME_ORDER));
  }

  boolean isLive(String file) {
    return byFile.containsKey(file) && !hiders.containsKey(file);
  }

  SegmentIndex withOnly(List<SegmentRecord> segments) {
    return of(segments, lineage, hiders);
  }

  /** Ignores a record that is neither a segment nor a lineage entry. */
  SegmentIndex with(StoredRecord record) {
    if (record.hasLineage()) {
      LineageEntry entry = record.getLineage();
      // The new entry hides before the old one shows, so two live segments never share a name.
      return withHiders(entry, 1).withLineage(entry.getId(), lineage.plus(entry.getId(), entry));
    }
    return record.hasSegment() ? with(record.getSegment()) : this;
  }

  SegmentIndex without(StoredRecord record) {
    if (record.hasLineage()) {
      String id = record.getLineage().getId();
      return withLineage(id, lineage.minus(id));
    }
    return record.hasSegment() ? without(record.getSegment()) : this;
  }

  SegmentIndex with(SegmentRecord segment) {
    return changed(segment.getFile(), byFile.plus(segment.getFile(), segment), hiders);
  }

  SegmentIndex without(SegmentRecord segment) {
    return changed(segment.getFile(), byFile.minus(segment.getFile()), hiders);
  }

  /** Takes a lineage in which the entry with this id has changed. Its old form stops hiding. */
  private SegmentIndex withLineage(String id, PMap<String, LineageEntry> changed) {
    SegmentIndex index = new SegmentIndex(byFile, changed, hiders, live, liveByName, quarantined);
    return index.withHiders(lineage.getOrDefault(id, LineageEntry.getDefaultInstance()), -1);
  }

  private SegmentIndex withHiders(LineageEntry entry, int added) {
    SegmentIndex index = this;
    for (SegmentRef ref : TableSnapshot.hiddenRefs(entry)) {
      String file = ref.getFile();
      int count = index.hiders.getOrDefault(file, 0) + added;
      index =
          index.changed(
              file, byFile, count == 0 ? index.hiders.minus(file) : index.hiders.plus(file, count));
    }
    return index;
  }

  private SegmentIndex changed(
      String file, PMap<String, SegmentRecord> newByFile, PMap<String, Integer> newHiders) {
    PSortedSet<SegmentRecord> newLive = live;
    PMap<String, SegmentRecord> newByName = liveByName;
    PSortedSet<SegmentRecord> newQuarantined = quarantined;
    SegmentRecord before = byFile.get(file);
    if (before != null && !hiders.containsKey(file)) {
      newLive = newLive.minus(before);
      newByName = newByName.minus(before.getName());
      newQuarantined = newQuarantined.minus(before);
    }
    SegmentRecord after = newByFile.get(file);
    if (after != null && !newHiders.containsKey(file)) {
      newLive = newLive.plus(after);
      newByName = newByName.plus(after.getName(), after);
      newQuarantined = after.hasQuarantine() ? newQuarantined.plus(after) : newQuarantined;
    }
    return new SegmentIndex(newByFile, lineage, newHiders, newLive, newByName, newQuarantined);
  }
}
