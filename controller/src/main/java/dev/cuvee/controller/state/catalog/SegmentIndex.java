package dev.cuvee.controller.state.catalog;

import static java.util.Comparator.comparingLong;

import dev.cuvee.proto.SegmentRecord;
import java.util.Comparator;
import java.util.List;
import org.pcollections.HashTreePMap;
import org.pcollections.PMap;
import org.pcollections.PSortedSet;

/**
 * A table's segments and which of them are live. Each change costs O(log n) and copies as little.
 *
 * @param hiders for each hidden file, how many lineage entries hide it
 */
record SegmentIndex(
    PMap<String, SegmentRecord> byFile,
    PMap<String, Integer> hiders,
    PSortedSet<SegmentRecord> live,
    PMap<String, SegmentRecord> liveByName,
    PSortedSet<SegmentRecord> quarantined) {

  private static final Comparator<SegmentRecord> TIME_ORDER =
      comparingLong(SegmentRecord::getStartMs)
          .thenComparingLong(SegmentRecord::getEndMs)
          .thenComparing(SegmentRecord::getName)
          .thenComparing(SegmentRecord::getFile);

  static final SegmentIndex EMPTY = of(List.of(), HashTreePMap.empty());

  static SegmentIndex of(List<SegmentRecord> segments, PMap<String, Integer> hiders) {
    List<SegmentRecord> live =
        segments.stream().filter(segment -> !hiders.containsKey(segment.getFile())).toList();
    return new SegmentIndex(
        PersistentCollections.mapOf(segments, SegmentRecord::getFile),
        hiders,
        PersistentCollections.setOf(live, TIME_ORDER),
        PersistentCollections.mapOf(live, SegmentRecord::getName),
        PersistentCollections.setOf(
            live.stream().filter(SegmentRecord::hasQuarantine).toList(), TIME_ORDER));
  }

  boolean isLive(String file) {
    return byFile.containsKey(file) && !hiders.containsKey(file);
  }

  SegmentIndex with(SegmentRecord segment) {
    return changed(segment.getFile(), byFile.plus(segment.getFile(), segment), hiders);
  }

  SegmentIndex without(String file) {
    return changed(file, byFile.minus(file), hiders);
  }

  SegmentIndex withHiders(String file, int added) {
    int count = hiders.getOrDefault(file, 0) + added;
    return changed(file, byFile, count == 0 ? hiders.minus(file) : hiders.plus(file, count));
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
    return new SegmentIndex(newByFile, newHiders, newLive, newByName, newQuarantined);
  }
}
