package dev.cuvee.controller.state.catalog;

import dev.cuvee.proto.LineageEntry;
import dev.cuvee.proto.SegmentRecord;
import dev.cuvee.proto.SegmentRef;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** The rules that keep a {@link Reversal} from bringing back rows that went, or doubling any. */
public final class UndoBlockers {
  private final TableSnapshot table;
  private final Map<String, String> openEntryBySourceFile = new HashMap<>();

  public UndoBlockers(TableSnapshot table) {
    this.table = table;
    for (LineageEntry entry : table.lineage()) {
      if (entry.getState() == LineageEntry.State.IN_PROGRESS) {
        entry.getFromList().forEach(ref -> openEntryBySourceFile.put(ref.getFile(), entry.getId()));
      }
    }
  }

  /**
   * Why a completed rewrite must stay, even if all of its outputs are there to be taken away.
   *
   * @param returning those of its inputs that would be live afterwards
   * @param leaves accepts the files that would be hidden in the same step
   */
  public Optional<String> whyBlocked(
      LineageEntry rewrite, List<SegmentRecord> returning, Predicate<String> leaves) {
    if (table.wasPurgedAfter(rewrite)) {
      return Optional.of("The segments that it replaced may hold rows that were purged");
    }
    for (SegmentRef output : rewrite.getToList()) {
      String open = openEntryBySourceFile.get(output.getFile());
      if (open != null) {
        return Optional.of(
            "Lineage entry %s is replacing segment %s; revert it first"
                .formatted(open, output.getName()));
      }
    }
    for (SegmentRecord input : returning) {
      if (isReleased(input)) {
        return Optional.of(
            "The times of segment %s have since been deleted or have expired, or were overwritten"
                .formatted(input.getName()));
      }
      if (table
          .liveSegmentNamed(input.getName())
          .filter(holder -> !leaves.test(holder.getFile()))
          .isPresent()) {
        return Optional.of(
            "Another segment named %s exists in table %s"
                .formatted(input.getName(), table.nameWithType()));
      }
    }
    return rewrite.getUndoBlocked()
        ? Optional.of(
            "It may have dropped rows whose times have since been deleted or have expired, or were overwritten")
        : Optional.empty();
  }

  /** A deletion over its times releases a replaced file, which may then be loaded a second time. */
  private boolean isReleased(SegmentRecord segment) {
    return !segment.getLoadedFileId().isEmpty()
        && table
            .loadedFile(segment.getLoadedFileId())
            .filter(own -> !own.getSuperseded())
            .isEmpty();
  }
}
