package dev.cuvee.controller.work.marks;

import com.google.common.collect.Lists;
import dev.cuvee.format.table.MergeLevel;
import dev.cuvee.format.time.TimeGrain;
import dev.cuvee.proto.SegmentRecord;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Finds how late an output's rows may have been before any rounding. Expiry counts from there, so
 * that rounding a time down never deletes its row early.
 */
final class ExpiryBasis {
  private final List<SegmentRecord> inputs;
  private final @Nullable TimeGrain rounding;
  private final List<TimeGrain> roundingsFromLast;

  /**
   * Prepares for the outputs of one subtask.
   *
   * @param rounding the subtask's own
   * @param levels those that its rows have been through, its own included, lowest first
   */
  ExpiryBasis(List<SegmentRecord> inputs, @Nullable TimeGrain rounding, List<MergeLevel> levels) {
    this.inputs = inputs;
    this.rounding = rounding;
    this.roundingsFromLast =
        Lists.reverse(levels).stream()
            .map(level -> level.spec().changes().rounding())
            .filter(Objects::nonNull)
            .toList();
  }

  long of(long outputEndMs) {
    long lastInputTimeMs = rounding == null ? outputEndMs : rounding.next(outputEndMs) - 1;
    long latestUnroundedMs = lastInputTimeMs;
    for (TimeGrain grain : roundingsFromLast) {
      latestUnroundedMs = grain.next(latestUnroundedMs) - 1;
    }
    long basisMs = outputEndMs;
    for (SegmentRecord input : inputs) {
      // The last rows of an input that ends later went to another output.
      long limitMs =
          input.getEndMs() > lastInputTimeMs
              ? latestUnroundedMs + input.getCompaction().getMaxShiftMs()
              : Long.MAX_VALUE;
      basisMs = Math.max(basisMs, Math.min(input.getExpiryBasisMs(), limitMs));
    }
    return basisMs;
  }
}
