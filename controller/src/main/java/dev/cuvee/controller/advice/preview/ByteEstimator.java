package dev.cuvee.controller.advice.preview;

import com.google.common.collect.Lists;
import com.google.common.math.IntMath;
import dev.cuvee.controller.advice.preview.PlannedMerge.Kind;
import dev.cuvee.controller.advice.preview.PlannedMerge.RealInput;
import dev.cuvee.engine.Concatenation;
import dev.cuvee.format.page.ChunkEncoder;
import dev.cuvee.format.segment.SegmentWriter;
import dev.cuvee.proto.SegmentRecord;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Finds the size of the merges' outputs by <i>trials</i>: the engine merges some of the real
 * inputs, and the files that it writes are measured. One trial stands for several merges that are
 * alike.
 */
final class ByteEstimator {
  /** About the values of a full row group. Fewer rows than that compress worse. */
  private static final long ROW_GROUP_VALUES = SegmentWriter.ROW_GROUP_BYTES / Long.BYTES;

  /** The largest trial, which takes a second or two. */
  private static final long MAX_VALUES = 8 * ROW_GROUP_VALUES;

  /** Each trial of a merge reads this many times as many rows as the one before. */
  private static final int GROWTH = 4;

  /** Trials stop growing once the rest of the merge would change a row's size by less. */
  private static final double TOLERANCE = 0.08;

  /** Of merges that are alike, this many are tried at most. */
  private static final int MAX_TRIED_OF_ALIKE = 8;

  private static final int PLACES_PER_TRIAL = 4;

  /** A segment's size, as a function of its rows. */
  record SegmentSize(double fixedBytes, double bytesPerRow) {
    /** Rows as large as those of the inputs. */
    static SegmentSize like(Volume inputs) {
      return new SegmentSize(0, inputs.bytes() / Math.max(1.0, (double) inputs.rows()));
    }

    long bytes(long rows) {
      return Math.round(fixedBytes + bytesPerRow * (double) rows);
    }
  }

  /** Merges are alike if they do the same, and their cells' rows are within a factor of two. */
  private record Likeness(Kind kind, int log2Rows) {
    static Likeness of(MergeResult result) {
      return new Likeness(
          result.merge().kind(), Long.SIZE - Long.numberOfLeadingZeros(result.rowsPerCell()));
    }
  }

  private final EngineRunner engine;
  private final Deadline deadline;
  private boolean triedAll = true;

  ByteEstimator(EngineRunner engine, Deadline deadline) {
    this.engine = engine;
    this.deadline = deadline;
  }

  /** Each of the merges writes rows. They come in the order in which they were planned. */
  Map<PlannedMerge, SegmentSize> estimate(List<MergeResult> results) {
    Map<PlannedMerge, SegmentSize> sizes = new HashMap<>();
    Map<Likeness, List<MergeResult>> toTry = new LinkedHashMap<>();
    for (MergeResult result : results) {
      Volume real = Volume.of(segments(result.merge().realInputs()));
      sizes.put(result.merge(), SegmentSize.like(real));
      if (!copiesPages(result, real)) {
        toTry.computeIfAbsent(Likeness.of(result), unused -> new ArrayList<>()).add(result);
      }
    }
    // The largest come first, in case the time runs out.
    Comparator<List<MergeResult>> byRows =
        Comparator.comparingLong(alike -> alike.stream().mapToLong(MergeResult::outputRows).sum());
    for (List<MergeResult> alike : toTry.values().stream().sorted(byRows.reversed()).toList()) {
      Optional<SegmentSize> latest = Optional.empty();
      for (List<MergeResult> neighbours : inStretches(alike)) {
        Optional<SegmentSize> earlier = latest;
        latest = sizeByTrials(neighbours.get(neighbours.size() / 2)).or(() -> earlier);
        latest.ifPresent(size -> neighbours.forEach(result -> sizes.put(result.merge(), size)));
        triedAll &= latest.isPresent();
      }
    }
    return sizes;
  }

  private static List<SegmentRecord> segments(List<RealInput> inputs) {
    return Lists.transform(inputs, RealInput::segment);
  }

  /**
   * Large segments that are only joined, or lose some rows, keep their row groups and their size.
   */
  private static boolean copiesPages(MergeResult result, Volume real) {
    return result.outputs().size() == 1
        && Math.min(result.rowsPerCell(), real.rows() / Math.max(1, real.segments()))
            >= ChunkEncoder.PAGE_ROWS
        && result.merge().chain().specs().stream()
            .allMatch(
                spec ->
                    Concatenation.movesNoRow(spec)
                        && spec.changes().erased().isEmpty()
                        && (spec.changes().filter() == null || real.segments() == 1));
  }

  /** Data drifts with time, so merges are tried from each stretch of it. Small ones cost little. */
  private static List<List<MergeResult>> inStretches(List<MergeResult> alike) {
    Volume each = alike.get(0).merge().origin();
    long values = each.rows() * valuesPerRow(alike.get(0).merge(), each);
    long cheap = 2 * ROW_GROUP_VALUES / Math.max(1, values);
    long stretches =
        Math.min(MAX_TRIED_OF_ALIKE, Math.max(cheap, Math.round(Math.cbrt(alike.size()))));
    return split(alike, (int) stretches);
  }

  /** A long string costs as much as several values. */
  private static long valuesPerRow(PlannedMerge merge, Volume real) {
    return Math.max(
        merge.spec().schema().fields().size(), real.bytes() / Math.max(1, real.rows()) / 2);
  }

  /**
   * A row's size depends on how many rows are merged: sorted neighbours become more alike, and sums
   * and sketches grow. So two trials of different sizes give a trend, which is continued to the
   * size of the merge. A larger trial follows while that trend is steep, or the sort key repeats
   * little.
   */
  private Optional<SegmentSize> sizeByTrials(MergeResult result) {
    PlannedMerge merge = result.merge();
    List<SegmentRecord> files = segments(merge.realInputs());
    Volume real = Volume.of(files);
    long valuesPerRow = valuesPerRow(merge, real);
    long mostRows = MAX_VALUES / valuesPerRow;
    long groupRows = Math.min(SegmentWriter.ROW_GROUP_ROWS, ROW_GROUP_VALUES / valuesPerRow);
    long rowsToFillGroup = groupRows * merge.origin().rows() / result.outputRows();
    boolean isSmall = real.rows() <= Math.min(mostRows, rowsToFillGroup * 3 / 2);
    long rows = isSmall ? real.rows() : Math.min(mostRows, rowsToFillGroup) / GROWTH + 1;

    Trial trial = runTrial(merge, files, rows);
    if (trial == null) {
      return Optional.empty();
    }
    double trend = 1;
    for (boolean settled = false;
        !settled && trial.inputRows() < real.rows() && 2 * trial.inputRows() <= mostRows; ) {
      // A trial takes whole row groups, so the last one may have read more than it was asked to.
      rows = Math.min(mostRows, Math.max(GROWTH * rows, 2 * trial.inputRows()));
      Trial larger = runTrial(merge, files, rows);
      if (larger == null || larger.inputRows() <= trial.inputRows()) {
        break;
      }
      double exponent =
          Math.log(larger.size().bytesPerRow / trial.size().bytesPerRow)
              / Math.log((double) larger.inputRows() / trial.inputRows());
      trend = Math.pow((double) real.rows() / larger.inputRows(), exponent);
      settled = Math.abs(trend - 1) < TOLERANCE && larger.sortKeyShare() < TOLERANCE;
      trial = larger;
    }
    return Optional.of(new SegmentSize(trial.size().fixedBytes, trial.size().bytesPerRow * trend));
  }

  /**
   * Merges about that many rows. Data drifts with time, so they come from several places. In each
   * place they come from neighbouring files, since those hold the rows that fold into each other.
   */
  private @Nullable Trial runTrial(PlannedMerge merge, List<SegmentRecord> files, long rows) {
    double share = (double) rows / Volume.of(files).rows();
    List<SegmentRecord> sample = new ArrayList<>();
    for (List<SegmentRecord> stretch : split(files, PLACES_PER_TRIAL)) {
      int count = (int) Math.min(stretch.size(), Math.ceil(share * stretch.size()));
      int from = (stretch.size() - count) / 2;
      sample.addAll(stretch.subList(from, from + count));
    }
    long rowsPerFile =
        share >= 1 ? Long.MAX_VALUE : rows / Math.min(PLACES_PER_TRIAL, files.size()) + 1;
    return engine.merge(merge.chain(), sample, rowsPerFile, deadline).orElse(null);
  }

  private static <T> List<List<T>> split(List<T> items, int mostParts) {
    return Lists.partition(items, IntMath.divide(items.size(), mostParts, RoundingMode.CEILING));
  }

  Optional<String> note() {
    return triedAll
        ? Optional.empty()
        : Optional.of(
            "Some merges were not tried out. Their rows are taken to be as large as their inputs'.");
  }
}
