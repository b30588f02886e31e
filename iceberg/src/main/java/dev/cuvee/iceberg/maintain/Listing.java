package dev.cuvee.iceberg.maintain;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.Streams;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.iceberg.leaves.TimeTypes;
import java.io.IOException;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableScan;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.DeleteFileSet;
import org.jspecify.annotations.Nullable;

/**
 * The data files of a table's main branch at one snapshot.
 *
 * @param snapshotId 0 for a table that has none
 * @param files by location, oldest first
 */
public record Listing(Table table, long snapshotId, Map<String, LiveFile> files) {
  public static Listing of(Table table, Policy policy) throws IOException {
    Snapshot snapshot = table.currentSnapshot();
    if (snapshot == null) {
      return new Listing(table, 0, Map.of());
    }
    NestedField time = timeField(table, policy);
    TableScan scan =
        time == null ? table.newScan() : table.newScan().includeColumnStats(List.of(time.name()));
    try (CloseableIterable<FileScanTask> tasks = scan.planFiles()) {
      Map<String, LiveFile> files = new LinkedHashMap<>();
      Streams.stream(tasks)
          .map(task -> LiveFile.of(task, time))
          .sorted(
              Comparator.comparingLong((LiveFile live) -> live.file().dataSequenceNumber())
                  .thenComparing(LiveFile::location))
          .forEach(
              file -> {
                if (files.put(file.location(), file) != null) {
                  // Removing one entry would remove both, and so half of those rows.
                  throw new InvalidInputException(
                      "The table lists %s twice, so it cannot be rewritten faithfully"
                          .formatted(file.location()));
                }
              });
      return new Listing(table, snapshot.snapshotId(), files);
    }
  }

  /** Some files of an earlier snapshot, with all that their manifests say. */
  static List<LiveFile> withStatistics(
      Table table, Snapshot snapshot, Policy policy, Set<String> locations) throws IOException {
    NestedField time = timeField(table, policy);
    try (CloseableIterable<FileScanTask> tasks =
        table.newScan().useSnapshot(snapshot.snapshotId()).includeColumnStats().planFiles()) {
      List<LiveFile> files =
          Streams.stream(tasks)
              .filter(task -> locations.contains(task.file().location()))
              .map(task -> LiveFile.of(task, time))
              .toList();
      checkState(
          files.size() == locations.size(),
          "Snapshot %s lacks some of the files",
          snapshot.snapshotId());
      return files;
    }
  }

  /** Without a rollup it only serves to show the files by time, so a likely column will do. */
  private static @Nullable NestedField timeField(Table table, Policy policy) {
    RollupRules rules = policy.rollups();
    return table.schema().columns().stream()
        .filter(
            field ->
                TimeTypes.formatOf(field.type()).isPresent()
                    && (rules == null || rules.timeColumn().equals(field.name())))
        .min(
            Comparator.comparing(
                field -> table.spec().getFieldsBySourceId(field.fieldId()).isEmpty()))
        .orElse(null);
  }

  /** These files for a newer load of the table, if they are still all that it has. */
  public Optional<Listing> reusedFor(Table loaded) {
    Snapshot current = loaded.currentSnapshot();
    return current != null
            && current.snapshotId() == snapshotId
            && loaded.schema().sameSchema(table.schema())
        ? Optional.of(new Listing(loaded, snapshotId, files))
        : Optional.empty();
  }

  /** The delete files that can hit a live row. */
  public DeleteFileSet deletes() {
    DeleteFileSet deletes = DeleteFileSet.create();
    files.values().forEach(file -> deletes.addAll(file.deletes()));
    return deletes;
  }
}
