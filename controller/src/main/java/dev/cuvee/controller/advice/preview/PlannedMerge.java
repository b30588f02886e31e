package dev.cuvee.controller.advice.preview;

import com.google.common.collect.ImmutableRangeSet;
import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import dev.cuvee.controller.tasktype.MergeGenerator;
import dev.cuvee.controller.tasktype.TaskGenerator.PlannedSubtask;
import dev.cuvee.engine.count.Cell;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.merge.MergeType;
import dev.cuvee.format.merge.RowChanges;
import dev.cuvee.format.segment.SegmentReader;
import dev.cuvee.format.time.TimeGrain;
import dev.cuvee.proto.SegmentRecord;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A merge that the task would run. Its inputs are real segments, or predicted ones. */
final class PlannedMerge {
  /**
   * An output of an earlier merge of the preview.
   *
   * @param origin its share of the table's live segments
   */
  record Predicted(PlannedMerge madeBy, Cell cell, Volume origin, boolean exact) {}

  /** A real segment, and the times of those of its rows that reach the merge. */
  record RealInput(SegmentRecord segment, RangeSet<Long> times) {
    boolean isWhole() {
      return times.encloses(timesOf(segment));
    }
  }

  /** Merges of one kind do the same to their rows, so one can stand for another. */
  record Kind(
      MergeType type, RowChanges changes, @Nullable TimeGrain bucket, List<String> sortedBy) {
    static Kind of(MergeSpec spec) {
      return new Kind(
          spec.type(), spec.changes(), spec.layout().bucket(), spec.layout().sortedBy());
    }
  }

  private final PlannedSubtask plan;
  private final MergeSpec spec;
  private final Map<String, Predicted> predictedByFile = new LinkedHashMap<>();
  private final MergeChain chain;
  private final Volume input;
  private final Volume origin;

  PlannedMerge(PlannedSubtask plan, Map<String, Predicted> allPredicted) {
    this.plan = plan;
    this.spec = MergeGenerator.spec(plan);
    for (SegmentRecord segment : plan.inputs()) {
      predictedByFile.compute(segment.getFile(), (file, none) -> allPredicted.get(file));
    }
    this.chain =
        MergeChain.after(
            predictedByFile.values().stream().map(earlier -> earlier.madeBy.chain).toList(), spec);
    this.input = Volume.of(plan.inputs());
    this.origin = plan.inputs().stream().map(this::originOf).reduce(Volume.NONE, Volume::plus);
  }

  PlannedSubtask plan() {
    return plan;
  }

  MergeSpec spec() {
    return spec;
  }

  Kind kind() {
    return Kind.of(spec);
  }

  MergeChain chain() {
    return chain;
  }

  /** Empty for a task type without levels. */
  String level() {
    return plan.configs().getOrDefault(MergeGenerator.LEVEL, "");
  }

  /** Whether rows with equal keys become one. */
  boolean joinsRows() {
    return spec.type() != MergeType.CONCAT;
  }

  long rounded(long millis) {
    TimeGrain rounding = spec.changes().rounding();
    return rounding == null ? millis : rounding.floor(millis);
  }

  Volume input() {
    return input;
  }

  /** The table's live data that its inputs come from. */
  Volume origin() {
    return origin;
  }

  Volume originOf(SegmentRecord segment) {
    Predicted predicted = predictedByFile.get(segment.getFile());
    return predicted == null ? Volume.of(segment) : predicted.origin;
  }

  boolean hasExactInputs() {
    return predictedByFile.values().stream().allMatch(Predicted::exact);
  }

  /**
   * A real input skips the chain's earlier merges, so it must already be as those would leave it.
   */
  boolean suitsChain(SegmentReader segment) {
    return predictedByFile.isEmpty()
        || chain.isReadyForLast(segment)
        || plan.inputs().stream().noneMatch(input -> input.getName().equals(segment.name()));
  }

  /** The real segments that its rows come from, by the end of their times. */
  List<RealInput> realInputs() {
    Map<String, RealInput> byFile = new LinkedHashMap<>();
    addRealInputs(ImmutableRangeSet.of(Range.all()), byFile);
    // Late rows make a segment start early, but they do not move its end.
    return byFile.values().stream()
        .sorted(Comparator.comparingLong(real -> real.segment.getEndMs()))
        .toList();
  }

  private void addRealInputs(RangeSet<Long> wanted, Map<String, RealInput> byFile) {
    Map<PlannedMerge, RangeSet<Long>> wantedOfEarlier = new LinkedHashMap<>();
    for (SegmentRecord segment : plan.inputs()) {
      Predicted predicted = predictedByFile.get(segment.getFile());
      if (predicted != null) {
        wantedOfEarlier
            .computeIfAbsent(predicted.madeBy, unused -> TreeRangeSet.create())
            .addAll(wanted.subRangeSet(predicted.madeBy.chain.timesBeforeRounding(predicted.cell)));
      } else if (segment.getRows() > 0 && wanted.intersects(timesOf(segment))) {
        byFile
            .computeIfAbsent(
                segment.getFile(), unused -> new RealInput(segment, TreeRangeSet.create()))
            .times
            .addAll(wanted);
      }
    }
    wantedOfEarlier.forEach(
        (earlier, times) -> {
          if (!times.isEmpty()) {
            earlier.addRealInputs(times, byFile);
          }
        });
  }

  private static Range<Long> timesOf(SegmentRecord segment) {
    return Range.closed(segment.getStartMs(), segment.getEndMs());
  }
}
