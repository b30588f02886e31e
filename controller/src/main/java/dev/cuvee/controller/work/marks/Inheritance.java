package dev.cuvee.controller.work.marks;

import com.google.common.collect.Iterables;
import dev.cuvee.controller.state.catalog.Recipe;
import dev.cuvee.controller.state.catalog.TableMetrics;
import dev.cuvee.format.Json;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.merge.MergeType;
import dev.cuvee.format.segment.Folding;
import dev.cuvee.format.table.MergeLevel;
import dev.cuvee.format.table.MergeRollupConfig;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.format.time.TimeGrain;
import dev.cuvee.proto.CompactionMark;
import dev.cuvee.proto.MergeMark;
import dev.cuvee.proto.SegmentRecord;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The marks that a subtask's outputs take over from its inputs. Every task type starts from these,
 * and adds its own. Levels and compactions thus pass on each other's marks, so neither takes the
 * other's output for new work.
 */
public final class Inheritance {
  private final SegmentRecord marks;
  private final ExpiryBasis expiry;

  private Inheritance(
      List<SegmentRecord> inputs,
      TableConfig table,
      SegmentRecord.Builder marks,
      ExpiryBasis expiry) {
    inputs.stream()
        .map(input -> TableMetrics.unrecorded(input, table))
        .filter(folding -> !folding.equals(Folding.NONE))
        .reduce(Folding::or)
        .ifPresent(folding -> marks.setUnrecordedJson(Json.write(folding)));
    this.marks = marks.setRolledUp(inputs.stream().anyMatch(TableMetrics::isKnownRolledUp)).build();
    this.expiry = expiry;
  }

  /** For outputs that hold rows of their inputs as they were. The inputs must have equal marks. */
  public static Inheritance ofCopy(List<SegmentRecord> inputs, TableConfig table) {
    SegmentRecord input = inputs.get(0);
    SegmentRecord.Builder marks = SegmentRecord.newBuilder().putAllCustom(input.getCustomMap());
    if (input.hasMerge()) {
      marks.setMerge(input.getMerge());
    }
    if (input.hasCompaction()) {
      marks.setCompaction(input.getCompaction());
    }
    return new Inheritance(
        inputs, table, marks, new ExpiryBasis(inputs, null, levelsBehind(inputs, table)));
  }

  /** For a merge at the level of this name. */
  public static Inheritance ofLevel(
      List<SegmentRecord> inputs, TableConfig table, MergeSpec spec, String level) {
    SegmentRecord.Builder marks = SegmentRecord.newBuilder();
    if (spec.metrics().hasSources() || inputs.stream().anyMatch(SegmentRecord::hasCompaction)) {
      marks.setCompaction(compactionMark(inputs, table, spec));
    }
    List<MergeLevel> levels = levels(table);
    int rank = Iterables.indexOf(levels, each -> each.name().equals(level));
    return new Inheritance(
        inputs,
        table,
        marks,
        new ExpiryBasis(inputs, spec.changes().rounding(), levels.subList(0, rank + 1)));
  }

  /** For a compaction. The outputs keep their level only if all the inputs have the same. */
  public static Inheritance ofCompaction(
      List<SegmentRecord> inputs, TableConfig table, MergeSpec spec) {
    MergeMark first = inputs.get(0).getMerge();
    boolean oneLevel =
        !first.getLevel().isEmpty()
            && inputs.stream()
                .map(SegmentRecord::getMerge)
                .allMatch(
                    m ->
                        m.getLevel().equals(first.getLevel())
                            && m.getRecipe().equals(first.getRecipe()));
    SegmentRecord.Builder marks =
        SegmentRecord.newBuilder()
            .setCompaction(compactionMark(inputs, table, spec))
            .setMerge(
                oneLevel
                    ? MergeMark.newBuilder().setLevel(first.getLevel()).setRecipe(first.getRecipe())
                    : MergeMark.newBuilder().setRecipe("compact"));
    return new Inheritance(
        inputs,
        table,
        marks,
        new ExpiryBasis(inputs, spec.changes().rounding(), levelsBehind(inputs, table)));
  }

  /** The output's record with the inherited marks, ready for those of the task type. */
  public SegmentRecord.Builder passTo(SegmentRecord output) {
    return output.toBuilder().mergeFrom(marks).setExpiryBasisMs(expiry.of(output.getEndMs()));
  }

  /** Keeps the spec and the tasks that all inputs went through, and adds what this merge does. */
  private static CompactionMark.Builder compactionMark(
      List<SegmentRecord> inputs, TableConfig table, MergeSpec spec) {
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
      shiftMs += longestStepMs(level.spec().changes().rounding());
    }
    return CompactionMark.newBuilder()
        .setFingerprint(oneSpec ? first.getFingerprint() : "")
        .addAllTasks(tasks)
        .setRolledUp(rolledUp)
        .setMadeAlike(
            rolledUp
                || spec.changes().rounding() != null
                || (spec.type() == MergeType.CONCAT && !spec.changes().erased().isEmpty())
                || marks.stream().anyMatch(CompactionMark::getMadeAlike)
                || inputs.stream().map(Recipe::of).anyMatch(Recipe::makesRowsAlike))
        .setMaxShiftMs(shiftMs + longestStepMs(spec.changes().rounding()));
  }

  /** A long month or a day of 25 hours is within an eighth of the usual length. */
  private static long longestStepMs(@Nullable TimeGrain rounding) {
    return rounding == null ? 0 : rounding.nominalMs() + rounding.nominalMs() / 8;
  }

  /** The levels that may have rounded these segments' rows. */
  private static List<MergeLevel> levelsBehind(List<SegmentRecord> segments, TableConfig table) {
    return segments.stream().allMatch(segment -> segment.getMerge().getLevel().isEmpty())
        ? List.of()
        : levels(table);
  }

  private static List<MergeLevel> levels(TableConfig table) {
    return table.mergeRollup().map(MergeRollupConfig::levels).orElse(List.of());
  }
}
