package dev.cuvee.controller.work.marks;

import dev.cuvee.controller.state.catalog.TableMetrics;
import dev.cuvee.controller.work.levels.PlannedLevel;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.merge.MergeType;
import dev.cuvee.format.table.MergeLevel;
import dev.cuvee.format.table.MergeRollupConfig;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.format.time.TimeGrain;
import dev.cuvee.proto.CompactionMark;
import dev.cuvee.proto.MergeMark;
import dev.cuvee.proto.SegmentRecord;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What levels and compactions have done to a segment's rows. Each passes on the other's mark where
 * all inputs agree, so neither takes the other's output for new work, and they cannot loop.
 */
public final class Provenance {
  private Provenance() {}

  /** Whether a level or a compaction gave the segment another order than the table's. */
  public static boolean hasOwnOrder(SegmentRecord segment) {
    return segment.getCompaction().getIntact()
        || PlannedLevel.sorts(segment.getMerge().getRecipe());
  }

  /** The level and recipe that all of the segments have, if they agree. */
  public static Optional<MergeMark> commonLevel(List<SegmentRecord> segments) {
    List<MergeMark> marks =
        segments.stream()
            .map(SegmentRecord::getMerge)
            .map(m -> MergeMark.newBuilder().setLevel(m.getLevel()).setRecipe(m.getRecipe()))
            .map(MergeMark.Builder::build)
            .distinct()
            .toList();
    return Optional.of(marks.get(0))
        .filter(mark -> marks.size() == 1 && !mark.getLevel().isEmpty());
  }

  /** The mark for what a merge makes of these inputs. */
  public static CompactionMark.Builder after(
      MergeSpec spec, List<SegmentRecord> inputs, TableConfig table) {
    List<CompactionMark> marks = inputs.stream().map(SegmentRecord::getCompaction).toList();
    CompactionMark first = marks.get(0);
    List<String> tasks = new ArrayList<>(first.getTasksList());
    marks.forEach(mark -> tasks.retainAll(mark.getTasksList()));
    boolean oneSpec = marks.stream().map(CompactionMark::getFingerprint).distinct().count() == 1;
    boolean rolledUp =
        spec.type() == MergeType.ROLLUP
            || inputs.stream().anyMatch(input -> TableMetrics.isRolledUp(input, table));
    long shiftMs = marks.stream().mapToLong(CompactionMark::getMaxShiftMs).max().orElseThrow();
    for (MergeLevel level : levelsBehind(inputs, table)) {
      shiftMs += longestStepMs(level.spec().rounding());
    }
    return CompactionMark.newBuilder()
        .setFingerprint(oneSpec ? first.getFingerprint() : "")
        .addAllTasks(tasks)
        .setRolledUp(rolledUp)
        .setMadeAlike(
            rolledUp
                || spec.rounding() != null
                || (spec.type() == MergeType.CONCAT && !spec.erased().isEmpty())
                || inputs.stream().anyMatch(Provenance::wasMadeAlike))
        .setMaxShiftMs(shiftMs + longestStepMs(spec.rounding()));
  }

  private static boolean wasMadeAlike(SegmentRecord segment) {
    return segment.getCompaction().getMadeAlike()
        || PlannedLevel.makesAlike(segment.getMerge().getRecipe());
  }

  /** A long month or a day of 25 hours is within an eighth of the usual length. */
  private static long longestStepMs(@Nullable TimeGrain rounding) {
    return rounding == null ? 0 : rounding.nominalMs() + rounding.nominalMs() / 8;
  }

  /** The levels that may have rounded these segments' rows. */
  static List<MergeLevel> levelsBehind(List<SegmentRecord> segments, TableConfig table) {
    return segments.stream().allMatch(segment -> segment.getMerge().getLevel().isEmpty())
        ? List.of()
        : levels(table);
  }

  static List<MergeLevel> levels(TableConfig table) {
    return table.mergeRollup().map(MergeRollupConfig::levels).orElse(List.of());
  }
}
