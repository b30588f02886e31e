package dev.cuvee.controller.tasktype;

import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.controller.state.catalog.UndoHolds;
import dev.cuvee.proto.SegmentRecord;
import dev.cuvee.proto.UndoRecord;
import dev.cuvee.proto.client.Quarantines;
import java.util.Optional;

/** The live segments that planners leave alone: quarantined ones, and those that an undo holds. */
public final class WithheldSegments {
  private WithheldSegments() {}

  /** If false, {@link #reason} is empty for every segment. */
  public static boolean any(TableSnapshot table) {
    return !table.holds().isEmpty() || !table.quarantined().isEmpty();
  }

  /** Why the segment is withheld, and what a user can do about it. Empty if it is not withheld. */
  public static Optional<String> reason(TableSnapshot table, SegmentRecord segment) {
    if (segment.hasQuarantine()) {
      return Optional.of(Quarantines.explain(table.name(), segment));
    }
    for (UndoRecord undo : table.history().undos()) {
      if (undo.getConfigVersion() == table.configVersion() && UndoHolds.covers(undo, segment)) {
        return Optional.of(
            "%s was undone; change the config, or run: cuvee resume %s"
                .formatted(undo.getTask(), table.name()));
      }
    }
    return Optional.empty();
  }
}
