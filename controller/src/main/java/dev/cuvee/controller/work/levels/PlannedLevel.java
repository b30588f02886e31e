package dev.cuvee.controller.work.levels;

import dev.cuvee.controller.state.catalog.Recipe;
import dev.cuvee.controller.work.levels.MergePlan.Bucket;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.table.MergeLevel;
import dev.cuvee.format.time.TimeGrain;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/**
 * One of a table's levels, at the instant of a plan.
 *
 * @param rank its position among the levels, from 0
 * @param recipe marks what the level has merged
 * @param cutRecipe marks the pieces that the level has cut from a segment, and has yet to merge
 * @param dueBeforeMs the buckets that end by this time are due
 */
record PlannedLevel(
    int rank, MergeLevel config, Recipe recipe, Recipe cutRecipe, long dueBeforeMs) {
  /** Stands for the recipe of a cut whose pieces keep the mark of their inputs. */
  static final Recipe KEEP_MARK = Recipe.parse("cut");

  static List<PlannedLevel> of(List<MergeLevel> configs, Instant now) {
    List<PlannedLevel> levels = new ArrayList<>();
    for (MergeLevel config : configs) {
      Recipe recipe = Recipe.of(config);
      Recipe cut = Recipe.parse("cut for " + recipe.text());
      long dueBeforeMs = config.bucket().floor(now.minus(config.buffer()).toEpochMilli());
      levels.add(new PlannedLevel(levels.size(), config, recipe, cut, dueBeforeMs));
    }
    return levels;
  }

  String name() {
    return config.name();
  }

  TimeGrain grain() {
    return config.bucket();
  }

  Bucket bucketOf(long millis) {
    return new Bucket(name(), grain().floor(millis), grain().next(millis));
  }

  MergeSpec spec() {
    return config.spec();
  }

  /** Whether new rows must be merged with all the others of their bucket. */
  boolean mergesWholeBucket() {
    return recipe.joinsKeys() || recipe.shards();
  }

  boolean changesRows() {
    return recipe.joinsKeys() || recipe.erases();
  }

  /** Cuts segments at the bucket borders and changes no row. */
  MergeSpec cutSpec() {
    MergeSpec spec = spec();
    return MergeSpec.concat(spec.schema(), spec.timeColumn())
        .with(spec.metrics())
        .with(spec.layout().withSharding(null));
  }
}
