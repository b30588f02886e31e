package dev.cuvee.controller.work.levels;

import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.merge.MergeType;
import dev.cuvee.format.merge.Sharding;
import dev.cuvee.format.table.MergeLevel;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * A level in its place among a table's levels.
 *
 * @param rank the position, from 0
 * @param recipe names what the level does to rows, as in {@code rollup 1d round=1h erase=a,b}. It
 *     is stored, so its spelling must not change.
 * @param cutRecipe marks a piece that has passed the lower stages and still awaits this one
 */
public record PlannedLevel(int rank, MergeLevel level, String recipe, String cutRecipe) {
  /** Stands for the recipe of a cut whose pieces keep the mark of their inputs. */
  static final String KEEP_MARK = "cut";

  static List<PlannedLevel> of(List<MergeLevel> levels) {
    List<PlannedLevel> stages = new ArrayList<>();
    for (MergeLevel level : levels) {
      String recipe = recipeOf(level.spec()) + layoutOf(level);
      stages.add(new PlannedLevel(stages.size(), level, recipe, "cut for " + recipe));
    }
    return stages;
  }

  MergeSpec spec() {
    return level.spec();
  }

  /** Whether rows with equal keys must meet. */
  boolean isKeyed() {
    return spec().type() != MergeType.CONCAT;
  }

  /** Whether new rows must meet all the others of their bucket. */
  boolean needsWholeBucket() {
    return isKeyed() || spec().reshaping().sharding() != null;
  }

  /** Whether the level has a partitioning or an order of its own. */
  boolean arrangesRows() {
    return spec().reshaping().sharding() != null || !level.sortBy().isEmpty();
  }

  boolean changesRows() {
    return isKeyed() || !spec().erased().isEmpty();
  }

  /** After a config edit, a dedup can meet rows that are equal without being duplicates. */
  boolean mustLeave(String writtenBy) {
    return spec().type() == MergeType.DEDUP && makesAlike(writtenBy);
  }

  public static boolean makesAlike(String recipe) {
    return rollsUp(recipe) || (recipe.startsWith("concat") && recipe.contains(" erase="));
  }

  static boolean joinsKeys(String recipe) {
    return rollsUp(recipe) || recipe.startsWith("dedup");
  }

  static boolean shards(String recipe) {
    return recipe.contains(" shard=");
  }

  public static boolean sorts(String recipe) {
    return recipe.contains(" sort=");
  }

  static boolean rollsUp(String recipe) {
    return recipe.startsWith("rollup");
  }

  /** Cuts segments at the bucket borders and changes no row. */
  MergeSpec cutSpec() {
    MergeSpec spec = spec();
    return new MergeSpec(
        spec.schema(),
        spec.timeColumn(),
        MergeType.CONCAT,
        spec.bucket(),
        null,
        spec.metrics(),
        List.of(),
        spec.sortedBy(),
        spec.partitions(),
        spec.maxRowsPerSegment());
  }

  /** As in {@code shard=hash(a,b)x8 sort=a} or {@code shard=range(a)~1000000}. */
  private static String layoutOf(MergeLevel level) {
    String sort = level.sortBy().isEmpty() ? "" : " sort=" + String.join(",", level.sortBy());
    Sharding sharding = level.spec().reshaping().sharding();
    if (sharding == null) {
      return sort;
    }
    return " shard=%s(%s)%s%s"
        .formatted(
            sharding.kind().name().toLowerCase(Locale.ROOT),
            String.join(",", sharding.columns()),
            sharding.shards() == null ? "~" + sharding.targetRows() : "x" + sharding.shards(),
            sort);
  }

  private static String recipeOf(MergeSpec spec) {
    String rounding = spec.rounding() == null ? "" : " round=" + spec.rounding();
    String erased =
        spec.erased().isEmpty()
            ? ""
            : " erase=" + String.join(",", spec.erased().stream().sorted().toList());
    return spec.type().name().toLowerCase(Locale.ROOT) + " " + spec.bucket() + rounding + erased;
  }
}
