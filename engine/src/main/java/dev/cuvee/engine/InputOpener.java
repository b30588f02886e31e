package dev.cuvee.engine;

import dev.cuvee.engine.work.Budget;
import dev.cuvee.engine.work.Jobs;
import dev.cuvee.engine.work.MergeContext;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.MemoryBudget;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.segment.SegmentJoiner;
import dev.cuvee.format.segment.SegmentReader;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** Opens a merge's inputs. If their footers would not fit in memory, it joins the small ones. */
public final class InputOpener implements Closeable {
  /** What an open footer holds for one column of one row group. */
  private static final int BYTES_PER_CHUNK = 400;

  private final MergeContext context;
  private final Budget budget;
  private final long bytesPerFooter;
  private final SegmentJoiner joiner;
  private final AtomicLong unjoinableBytes = new AtomicLong();

  public InputOpener(MergeSpec spec, MergeContext context) {
    this.context = context;
    this.budget = Budget.of(context);
    this.bytesPerFooter = (long) BYTES_PER_CHUNK * spec.schema().fields().size();
    this.joiner = new SegmentJoiner(context.scratchDir(), budget.rowGroupBytes());
  }

  public boolean mustJoin(int inputs) {
    return inputs * bytesPerFooter > budget.bytes() / 3;
  }

  /** The segments can be read until this is closed. */
  public <T> List<SegmentReader> open(List<T> inputs, Jobs.Step<T, SegmentReader> openOne)
      throws IOException {
    if (!mustJoin(inputs.size())) {
      try (Jobs jobs = new Jobs(context)) {
        return jobs.mapSmall(inputs, input -> counted(openOne.apply(input)));
      }
    }
    try (var unused =
        MemoryBudget.PROCESS.reserve(budget.bytes() / 2, "The merge", context::checkCancelled)) {
      for (T input : inputs) {
        context.checkCancelled();
        joiner.add(counted(openOne.apply(input)));
      }
      return joiner.finish();
    }
  }

  /** Joining cannot shrink the footers of inputs with several row groups, so those have a limit. */
  private SegmentReader counted(SegmentReader segment) {
    long chunks = (segment.rowGroups().size() - 1L) * segment.columns().size();
    long limit = MemoryBudget.PROCESS.totalBytes() / 2;
    if (unjoinableBytes.addAndGet(chunks * BYTES_PER_CHUNK) > limit) {
      throw new InvalidInputException(
          ("The footers of the merge's inputs need over %d MiB, which is half of the memory budget."
                  + " Lower maxNumRecordsPerTask, or raise the heap with -Xmx in CUVEE_JAVA_OPTS")
              .formatted(limit >> 20));
    }
    return segment;
  }

  @Override
  public void close() throws IOException {
    joiner.close();
  }
}
