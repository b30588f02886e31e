package dev.cuvee.controller.planning;

import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.merge.MergeType;
import dev.cuvee.format.table.MergeLevel;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * One rewrite that rows go through. A level is one stage, unless it both dedups and erases. Then it
 * is two, because rows that erasing made alike must never meet in a later dedup.
 *
 * @param rank the stage's position, from 0
 * @param recipe names what the stage does to rows. It is stored, so its spelling must not change.
 */
record Stage(int rank, MergeLevel level, MergeSpec spec, String recipe) {
  static List<Stage> of(List<MergeLevel> levels) {
    List<Stage> stages = new ArrayList<>();
    for (MergeLevel level : levels) {
      MergeSpec spec = level.spec();
      List<MergeSpec> steps =
          spec.type() == MergeType.DEDUP && !spec.erased().isEmpty()
              ? List.of(
                  vary(spec, MergeType.DEDUP, List.of()),
                  vary(spec, MergeType.CONCAT, spec.erased()))
              : List.of(spec);
      steps.forEach(step -> stages.add(new Stage(stages.size(), level, step, recipeOf(step))));
    }
    return stages;
  }

  /** Whether rows with equal keys must meet. */
  boolean isKeyed() {
    return spec.type() != MergeType.CONCAT;
  }

  boolean changesRows() {
    return isKeyed() || !spec.erased().isEmpty();
  }

  /** Cuts segments at the bucket borders and changes no row. */
  MergeSpec cutSpec() {
    return vary(spec, MergeType.CONCAT, List.of());
  }

  /** Marks a piece that has passed the lower stages and still awaits this one. */
  String cutRecipe() {
    return "cut for " + recipe;
  }

  private static String recipeOf(MergeSpec spec) {
    String rounding = spec.rounding() == null ? "" : " round=" + spec.rounding();
    String erased =
        spec.erased().isEmpty()
            ? ""
            : " erase=" + String.join(",", spec.erased().stream().sorted().toList());
    return spec.type().name().toLowerCase(Locale.ROOT) + " " + spec.bucket() + rounding + erased;
  }

  private static MergeSpec vary(MergeSpec spec, MergeType type, List<String> erased) {
    return new MergeSpec(
        spec.schema(),
        spec.timeColumn(),
        type,
        spec.bucket(),
        null,
        spec.metrics(),
        erased,
        spec.sortedBy(),
        spec.partitions(),
        spec.maxRowsPerSegment());
  }
}
