package dev.cuvee.controller.state.backup;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import dev.cuvee.controller.state.catalog.HistoryRemoval;
import dev.cuvee.controller.state.catalog.OutsideReplacements;
import dev.cuvee.controller.state.catalog.SegmentSwap;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.controller.state.catalog.Transaction;
import dev.cuvee.controller.state.deepstore.DeepStore;
import dev.cuvee.controller.state.deepstore.DeepStore.ListedFile;
import dev.cuvee.proto.LineageEntry;
import dev.cuvee.proto.SegmentRecord;
import dev.cuvee.proto.TargetRecord;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Compares the files that a backup names for one table with those in the deep store.
 *
 * @param present the named files that are there, wherever they lie
 * @param missing the live segments whose files are gone or have another size
 * @param cleanedUp the replaced segments whose files are gone
 * @param unnamed the files in the table's folder that the backup does not know
 */
record RestoredFiles(
    TableSnapshot table,
    List<String> present,
    List<SegmentRecord> missing,
    List<SegmentRecord> cleanedUp,
    List<String> unnamed) {

  /** It first takes back the named files that an earlier restore set aside. */
  static RestoredFiles find(TableSnapshot table, DeepStore store) throws IOException {
    List<SegmentRecord> segments =
        Lists.newArrayList(Iterables.concat(table.allSegments(), awaitedUploads(table)));
    Set<String> named = segments.stream().map(SegmentRecord::getFile).collect(toSet());
    for (String file : store.recovery().listSetAside(table.name())) {
      if (named.contains(file)) {
        store.recovery().takeBack(table.name(), file);
      }
    }
    List<Boolean> stored =
        store.inBulk(
            segments, segment -> store.has(table.name(), segment.getFile(), segment.getBytes()));
    List<String> present = new ArrayList<>();
    List<SegmentRecord> missing = new ArrayList<>();
    List<SegmentRecord> cleanedUp = new ArrayList<>();
    for (int i = 0; i < segments.size(); i++) {
      SegmentRecord segment = segments.get(i);
      if (stored.get(i)) {
        present.add(segment.getFile());
      } else {
        (table.isLive(segment.getFile()) ? missing : cleanedUp).add(segment);
      }
    }
    Set<String> accounted = new HashSet<>(present);
    // Retention had begun to move these to the trash, and will finish that.
    table.lineage().stream()
        .flatMap(entry -> TableSnapshot.hiddenRefs(entry).stream())
        .forEach(hidden -> accounted.add(hidden.getFile()));
    List<String> unnamed =
        store.list(table.name(), table.id()).stream()
            .map(ListedFile::name)
            .filter(file -> !accounted.contains(file))
            .toList();
    return new RestoredFiles(table, present, missing, cleanedUp, unnamed);
  }

  /** Moves the named files out of the trash, and the others to where no sweep takes them. */
  void arrange(DeepStore store) throws IOException {
    store.forEach(present, file -> store.restoreFromTrash(table.name(), file));
    store.forEach(unnamed, file -> store.recovery().setAside(table.name(), file));
  }

  /** Removes from the restored table the records of the segments whose files are gone. */
  void forgetAbsent(Transaction tx) {
    if (!missing.isEmpty()) {
      tx.swap(table.name(), SegmentSwap.delete(missing));
    }
    for (SegmentRecord segment : Iterables.concat(cleanedUp, missing)) {
      Optional<TargetRecord> target =
          tx.table(table.name())
              .target(segment.getName())
              .filter(waiting -> waiting.getSegment().equals(segment));
      if (target.isPresent()) {
        new OutsideReplacements(tx, table.name())
            .revert(target.get().getLineageId(), /* force= */ true);
      }
    }
    new HistoryRemoval(tx, table.name())
        .forgetSegments(Lists.newArrayList(Iterables.concat(cleanedUp, missing)));
  }

  /** The uploads of the outside replacements that are in progress. */
  private static List<SegmentRecord> awaitedUploads(TableSnapshot table) {
    return table.targets().stream()
        .filter(TargetRecord::hasSegment)
        .filter(
            target ->
                table
                    .lineageEntry(target.getLineageId())
                    .filter(entry -> entry.getState() == LineageEntry.State.IN_PROGRESS)
                    .isPresent())
        .map(TargetRecord::getSegment)
        .toList();
  }
}
