package dev.cuvee.controller.work.levels;

import dev.cuvee.controller.state.catalog.Recipe;
import dev.cuvee.format.merge.MergeType;
import dev.cuvee.proto.CompactionMark;
import dev.cuvee.proto.SegmentRecord;
import java.util.List;

/** A segment, and how far it has come through the levels. */
final class Candidate {
  private static final int UNMERGED = -1;

  private final SegmentRecord segment;
  private final Recipe recipe;

  /** Of the level that wrote the segment. */
  private final int rank;

  /** The rank of the highest level that is known to have nothing to do for the segment. */
  private int settledThrough;

  Candidate(SegmentRecord segment, Recipe recipe, List<PlannedLevel> levels) {
    this.segment = segment;
    this.recipe = recipe;
    this.rank = segment.hasMerge() ? rankAmong(levels) : UNMERGED;
    this.settledThrough = Math.max(UNMERGED, rank - 1);
  }

  /** An edited level is still recognised by its name, and a renamed one by its recipe. */
  private int rankAmong(List<PlannedLevel> levels) {
    int byRecipe = UNMERGED;
    for (PlannedLevel level : levels) {
      if (level.name().equals(segment.getMerge().getLevel())) {
        return level.rank();
      }
      if (level.recipe().equals(recipe) || level.cutRecipe().equals(recipe)) {
        byRecipe = level.rank();
      }
    }
    return byRecipe;
  }

  Recipe recipe() {
    return recipe;
  }

  SegmentRecord segment() {
    return segment;
  }

  long rows() {
    return segment.getRows();
  }

  long startMs() {
    return segment.getStartMs();
  }

  long endMs() {
    return segment.getEndMs();
  }

  /** Shared by the outputs of one subtask, which have no key in common. Empty if it was loaded. */
  String run() {
    return segment.getMerge().getRun();
  }

  /** Every merge sorts by the table's sortedColumn, unless its level has an order of its own. */
  boolean isInTableOrder() {
    return segment.hasMerge() && !recipe.sorts();
  }

  /** A lower level never sees what a higher one wrote. */
  boolean isPast(PlannedLevel level) {
    return rank > level.rank();
  }

  /**
   * A dedup must leave rows that are equal without being duplicates, as after an edit of the
   * config. And a compaction's layout stays, unless the level has yet to change these rows.
   */
  boolean mustBeLeftBy(PlannedLevel level) {
    CompactionMark mark = segment.getCompaction();
    boolean rowsAlike = recipe.makesRowsAlike() || mark.getMadeAlike();
    return (rowsAlike && level.spec().type() == MergeType.DEDUP)
        || (mark.getIntact() && (!level.changesRows() || wasWrittenBy(level)));
  }

  boolean isReadyFor(PlannedLevel level) {
    return settledThrough >= level.rank() - 1;
  }

  boolean wasWrittenBy(PlannedLevel level) {
    return rank == level.rank() && recipe.equals(level.recipe());
  }

  /** Notes that its bucket needs no merge at this level, so that the next level may take it. */
  void settleAt(PlannedLevel level) {
    settledThrough = level.rank();
  }
}
