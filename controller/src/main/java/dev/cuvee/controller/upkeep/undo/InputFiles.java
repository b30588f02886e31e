package dev.cuvee.controller.upkeep.undo;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import dev.cuvee.controller.state.catalog.History;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.controller.state.deepstore.DeepStore;
import dev.cuvee.proto.LineageEntry;
import dev.cuvee.proto.SegmentRecord;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The segments that one undo brings back: their records, which of their files are intact, and the
 * copies that it has made from the trash.
 */
final class InputFiles {
  private static final Logger LOG = LoggerFactory.getLogger(InputFiles.class);

  /** {@code sweeps} is the table's count from before the copy was made. */
  private record Copy(String table, SegmentRecord segment, long sweeps) {
    boolean mayBeSweptIn(TableSnapshot current) {
      return table.equals(current.name()) && sweeps != current.sweeps();
    }
  }

  private final DeepStore store;
  private final Map<String, Map<String, SegmentRecord>> unpackedByEntry = new HashMap<>();
  private final Set<String> checked = new HashSet<>();
  private final Set<String> lost = new HashSet<>();
  private final Map<String, Copy> copies = new LinkedHashMap<>();

  InputFiles(DeepStore store) {
    this.store = store;
  }

  /** Empty if the record was forgotten for good, or the file was found to be lost. No I/O. */
  Optional<SegmentRecord> record(TableSnapshot table, LineageEntry entry, String file) {
    return lost.contains(file)
        ? Optional.empty()
        : table
            .segment(file)
            .or(() -> retiredRecords(table, entry).map(byFile -> byFile.get(file)));
  }

  private Optional<Map<String, SegmentRecord>> retiredRecords(
      TableSnapshot table, LineageEntry entry) {
    return table
        .history()
        .retiredInputs(entry.getId())
        .map(
            packed ->
                unpackedByEntry.computeIfAbsent(
                    entry.getId(),
                    id -> Maps.uniqueIndex(History.unpack(packed), SegmentRecord::getFile)));
  }

  /**
   * Checks the files that the plan needs. Returns false if one is lost, which outdates the plan.
   */
  boolean check(TablePlan plan) throws IOException {
    List<SegmentRecord> unchecked =
        plan.returning().stream().filter(segment -> checked.add(segment.getFile())).toList();
    List<SegmentRecord> bad = store.lostAmong(plan.table().name(), unchecked);
    bad.forEach(segment -> lost.add(segment.getFile()));
    return bad.isEmpty();
  }

  /** Copies the retired inputs from the trash. A copy that a sweep may have taken is made again. */
  void copy(TablePlan plan) throws IOException {
    TableSnapshot table = plan.table();
    discard(copy -> copy.mayBeSweptIn(table));
    List<SegmentRecord> originals =
        retiredAmong(plan).stream().filter(each -> !copies.containsKey(each.getFile())).toList();
    if (originals.isEmpty()) {
      return;
    }
    List<String> names =
        store.duplicate(
            table.name(), table.id(), Lists.transform(originals, SegmentRecord::getFile));
    for (int i = 0; i < names.size(); i++) {
      SegmentRecord copy = originals.get(i).toBuilder().setFile(names.get(i)).build();
      copies.put(originals.get(i).getFile(), new Copy(table.name(), copy, table.sweeps()));
    }
  }

  /**
   * The copies, by original file. Empty if the plan needs a file that is not yet checked or copied.
   */
  Optional<Map<String, SegmentRecord>> copiesFor(TablePlan plan) {
    Map<String, SegmentRecord> needed = new LinkedHashMap<>();
    for (SegmentRecord original : retiredAmong(plan)) {
      Copy copy = copies.get(original.getFile());
      if (copy == null || copy.mayBeSweptIn(plan.table())) {
        return Optional.empty();
      }
      needed.put(original.getFile(), copy.segment());
    }
    boolean allChecked = plan.returning().stream().allMatch(s -> checked.contains(s.getFile()));
    return allChecked ? Optional.of(needed) : Optional.empty();
  }

  /** Keeps the copies of these files from being discarded, since the catalog may now name them. */
  void handOver(Set<String> originals) {
    copies.keySet().removeAll(originals);
  }

  /** Deletes the copies that were not handed over. Any that it misses are swept as orphans. */
  void discardCopies() {
    discard(copy -> true);
  }

  private void discard(Predicate<Copy> unwanted) {
    List<Copy> discarded = copies.values().stream().filter(unwanted).toList();
    copies.values().removeIf(unwanted);
    try {
      store.forEach(discarded, copy -> store.delete(copy.table(), copy.segment().getFile()));
    } catch (IOException e) {
      LOG.warn("Could not delete the unused copies of an undo", e);
    }
  }

  private static List<SegmentRecord> retiredAmong(TablePlan plan) {
    return plan.returning().stream()
        .filter(segment -> plan.table().segment(segment.getFile()).isEmpty())
        .toList();
  }
}
