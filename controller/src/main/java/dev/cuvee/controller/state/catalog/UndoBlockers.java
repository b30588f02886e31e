package dev.cuvee.controller.state.catalog;

import com.google.common.base.Suppliers;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.merge.Metrics;
import dev.cuvee.format.merge.SegmentMetrics;
import dev.cuvee.proto.LineageEntry;
import dev.cuvee.proto.SegmentRecord;
import dev.cuvee.proto.SegmentRef;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * The rules that keep a {@link Reversal} from bringing back deleted rows, showing a row twice, or
 * showing a metric in the wrong meaning.
 */
public final class UndoBlockers {
  private final TableSnapshot table;
  private final Map<String, String> openEntryByInputFile = new HashMap<>();

  private final Supplier<Metrics> metrics;

  public UndoBlockers(TableSnapshot table) {
    this.table = table;
    this.metrics = Suppliers.memoize(() -> TableMetrics.of(table));
    for (LineageEntry entry : table.lineage()) {
      if (entry.getState() == LineageEntry.State.IN_PROGRESS) {
        entry.getFromList().forEach(ref -> openEntryByInputFile.put(ref.getFile(), entry.getId()));
      }
    }
  }

  /**
   * Why a completed replacement cannot be undone, even if all its outputs are still there.
   *
   * @param returning those of its inputs that would be live afterwards
   * @param isLeaving accepts the files that the same undo would hide
   */
  public Optional<String> whyBlocked(
      LineageEntry entry, List<SegmentRecord> returning, Predicate<String> isLeaving) {
    if (table.wasPurgedAfter(entry)) {
      return Optional.of("The segments that it replaced may hold rows that were purged");
    }
    for (SegmentRef output : entry.getToList()) {
      String open = openEntryByInputFile.get(output.getFile());
      if (open != null) {
        return Optional.of(
            "Lineage entry %s is replacing segment %s; revert it first"
                .formatted(open, output.getName()));
      }
    }
    for (SegmentRecord input : returning) {
      if (isForgottenLoad(input)) {
        return Optional.of(
            "The times of segment %s have since been deleted or have expired, or were overwritten"
                .formatted(input.getName()));
      }
      if (table
          .liveSegmentNamed(input.getName())
          .filter(holder -> !isLeaving.test(holder.getFile()))
          .isPresent()) {
        return Optional.of(
            "Another segment named %s exists in table %s"
                .formatted(input.getName(), table.nameWithType()));
      }
    }
    return entry.getUndoBlocked()
        ? Optional.of(
            "It may have dropped rows whose times have since been deleted or have expired, or were overwritten")
        : whyMetricsDiffer(returning);
  }

  /** A metric may be given another meaning once no live segment holds it. */
  private Optional<String> whyMetricsDiffer(List<SegmentRecord> returning) {
    try {
      for (SegmentRecord input : returning) {
        if (table.hasUsableConfig() && TableMetrics.isFolded(input, table.config())) {
          SegmentMetrics held = TableMetrics.heldBy(input, table.config(), metrics.get());
          metrics.get().checkCanRead(held, table.schema());
        }
      }
      return Optional.empty();
    } catch (InvalidInputException e) {
      return Optional.of("The table's metrics have since changed. " + e.getMessage());
    }
  }

  /**
   * Whether the segment's loaded file was forgotten or superseded when its times were deleted. Its
   * rows may have been loaded again since.
   */
  private boolean isForgottenLoad(SegmentRecord segment) {
    return !segment.getLoadedFileId().isEmpty()
        && table
            .loadedFile(segment.getLoadedFileId())
            .filter(file -> !file.getSuperseded())
            .isEmpty();
  }
}
