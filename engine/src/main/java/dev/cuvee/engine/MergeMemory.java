package dev.cuvee.engine;

import dev.cuvee.engine.input.MergeInput;
import dev.cuvee.engine.work.Budget;
import dev.cuvee.engine.work.MergeContext;
import dev.cuvee.format.MemoryBudget;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.segment.RowGroupSplitter;
import dev.cuvee.format.segment.SegmentReader;
import dev.cuvee.format.segment.StoredRowGroup;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** Holds a merge's part of the process's memory budget, and makes its row groups fit that part. */
final class MergeMemory implements Closeable {
  /** Pages and buffers, which take this much however small the merge is. */
  private static final long FIXED_BYTES = 8 << 20;

  /** The most copies of its input that a merge holds, with room for arrays to grow. */
  private static final int COPIES = 8;

  private final MergeContext context;
  private final Budget budget;
  private final MemoryBudget.Reservation reservation;
  private final RowGroupSplitter splitter;

  /** Waits for the memory. Small inputs take less than the merge's budget. */
  MergeMemory(List<MergeInput> inputs, MergeContext context) throws IOException {
    this.context = context;
    this.budget = Budget.of(context);
    long inputBytes = 0;
    long largestDictionary = 0;
    for (MergeInput input : inputs) {
      inputBytes += input.groups().stream().mapToLong(input::decodedBytes).sum();
      if (!fits(input)) {
        for (SegmentReader segment : input.segments()) {
          largestDictionary = Math.max(largestDictionary, segment.largestDictionaryBytes());
        }
      }
    }
    long wanted = Math.min(budget.bytes(), COPIES * inputBytes);
    context.progress("waiting for memory", 0, 0);
    this.reservation =
        MemoryBudget.PROCESS.reserve(
            Math.max(wanted, FIXED_BYTES + largestDictionary),
            "The merge",
            context::checkCancelled);
    context.progress("reading", 0, 0);
    this.splitter =
        new RowGroupSplitter(context.scratchDir(), budget.pieceBytes(), context::checkCancelled);
  }

  /** Splits the row groups that are too large. Their pieces have only the wanted columns. */
  MergeInput fit(MergeSpec spec, MergeInput input, Predicate<String> wanted) throws IOException {
    if (fits(input)) {
      return input;
    }
    context.progress("splitting large row groups", 0, 0);
    List<SegmentReader> segments = new ArrayList<>();
    for (SegmentReader segment : input.segments()) {
      segments.add(
          splitter.split(
              segment,
              group -> isTooLarge(input, group),
              wanted,
              addedBytesPerRow(input, segment.rowGroups().get(0))));
    }
    return new MergeInput(spec, segments);
  }

  private boolean fits(MergeInput input) {
    return input.groups().stream().noneMatch(group -> isTooLarge(input, group));
  }

  private boolean isTooLarge(MergeInput input, StoredRowGroup group) {
    long bytes = input.decodedBytes(group);
    if (group.rows() == 1 || bytes <= budget.pieceBytes()) {
      return false;
    }
    long largestColumn =
        input.outputSchema().columns().stream()
            .mapToLong(column -> input.source(column).extent(group).bytes())
            .max()
            .orElse(0);
    return !budget.holdsRowGroup(group.rows(), bytes, largestColumn);
  }

  /** The size of the values that are filled in or worked out rather than stored. */
  private static long addedBytesPerRow(MergeInput input, StoredRowGroup group) {
    long bytes =
        input.outputSchema().columns().stream()
            .map(input::source)
            .filter(source -> source.stored(group) == null)
            .mapToLong(source -> source.extent(group).bytes())
            .sum();
    return bytes / group.rows();
  }

  @Override
  public void close() throws IOException {
    try (reservation) {
      splitter.close();
    }
  }
}
