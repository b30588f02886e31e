package dev.cuvee.controller.work.levels;

import dev.cuvee.format.merge.MergeType;
import dev.cuvee.proto.CompactionMark;
import dev.cuvee.proto.MergeMark;
import dev.cuvee.proto.SegmentRecord;
import java.util.List;

/** A segment, and how far it has come through the stages. */
final class Candidate {
  private static final int UNMERGED = -1;

  private final SegmentRecord segment;
  private final int rank;
  private int settledThrough;

  Candidate(SegmentRecord segment, List<PlannedLevel> stages) {
    this.segment = segment;
    this.rank = segment.hasMerge() ? rankOf(segment.getMerge(), stages) : UNMERGED;
    this.settledThrough = Math.max(UNMERGED, rank - 1);
  }

  /** A level that was edited is still known by its name, and one that was renamed by its recipe. */
  private static int rankOf(MergeMark mark, List<PlannedLevel> stages) {
    int byRecipe = UNMERGED;
    for (PlannedLevel stage : stages) {
      if (stage.level().name().equals(mark.getLevel())) {
        return stage.rank();
      }
      if (stage.recipe().equals(mark.getRecipe()) || stage.cutRecipe().equals(mark.getRecipe())) {
        byRecipe = stage.rank();
      }
    }
    return byRecipe;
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

  /** Segments of one run, bucket and partition share no key. Empty for an ingested segment. */
  String run() {
    return segment.getMerge().getRun();
  }

  /** Every merge sorts by the table's sortedColumn, unless its level has an order of its own. */
  boolean isInTableOrder() {
    return segment.hasMerge() && !PlannedLevel.sorts(segment.getMerge().getRecipe());
  }

  /** A lower stage never sees what a higher one wrote. */
  boolean isPast(PlannedLevel stage) {
    return rank > stage.rank();
  }

  boolean mustSkip(PlannedLevel stage) {
    return stage.mustLeave(segment.getMerge().getRecipe()) || keepsCompaction(stage);
  }

  /** A compaction's layout gives way only to a stage that has yet to change these rows. */
  private boolean keepsCompaction(PlannedLevel stage) {
    CompactionMark mark = segment.getCompaction();
    return (mark.getIntact() && (!stage.changesRows() || wasWrittenBy(stage)))
        || (mark.getMadeAlike() && stage.spec().type() == MergeType.DEDUP);
  }

  boolean isReadyFor(PlannedLevel stage) {
    return settledThrough >= stage.rank() - 1;
  }

  boolean wasWrittenBy(PlannedLevel stage) {
    return rank == stage.rank() && segment.getMerge().getRecipe().equals(stage.recipe());
  }

  /** Its bucket needs nothing at this stage, whether or not the stage ever rewrote it. */
  void settleAt(PlannedLevel stage) {
    settledThrough = stage.rank();
  }
}
