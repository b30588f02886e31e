package dev.cuvee.engine;

import com.google.common.collect.RangeSet;
import dev.cuvee.engine.count.RowCounts;
import dev.cuvee.engine.input.MergeInput;
import dev.cuvee.engine.output.SegmentOutput;
import dev.cuvee.engine.sort.RowCounter;
import dev.cuvee.engine.sort.SortPipeline;
import dev.cuvee.engine.work.Jobs;
import dev.cuvee.engine.work.MergeContext;
import dev.cuvee.format.merge.MergeReport;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.segment.Ledger;
import dev.cuvee.format.segment.SegmentReader;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Merges segments. The same inputs, spec, budget and thread count give the same files, but for KLL
 * sketches, which draw random numbers.
 *
 * @param maySplice whether stored pages may be copied rather than encoded again
 */
public record MergeEngine(boolean maySplice) {
  public static final MergeEngine DEFAULT = new MergeEngine(true);

  /**
   * Hands each output to the context as soon as it is whole. However it ends, no work is left
   * running, and nothing is left in the scratch folder but those outputs.
   */
  public MergeReport merge(MergeSpec spec, List<SegmentReader> segments, MergeContext context)
      throws IOException {
    List<SegmentReader> withRows =
        segments.stream().filter(segment -> segment.summary().rows() > 0).toList();
    if (withRows.isEmpty()) {
      return MergeReport.NONE;
    }
    MergeInput stored = new MergeInput(spec, withRows);
    Set<String> unread = MergeInput.unread(spec);
    try (MergeMemory memory = new MergeMemory(List.of(stored), context)) {
      return merge(spec, memory.fit(spec, stored, column -> !unread.contains(column)), context);
    }
  }

  /**
   * Counts the rows that {@link #merge} would write, from the columns that decide that. The count
   * is exact up to {@link DistinctKeys#EXACT_LIMIT} distinct keys, and a close estimate beyond.
   *
   * @param segments at least one, and all with rows
   * @param timesBySegment by name, for the segments of which only the rows of some times count
   */
  public RowCounts count(
      MergeSpec spec,
      List<SegmentReader> segments,
      Map<String, RangeSet<Long>> timesBySegment,
      MergeContext context)
      throws IOException {
    MergeSpec keys = RowCounter.keysOnly(spec);
    MergeInput stored = new MergeInput(keys, segments);
    Set<String> unread = MergeInput.unread(keys);
    try (MergeMemory memory = new MergeMemory(List.of(stored), context);
        Jobs jobs = new Jobs(context)) {
      MergeInput input = memory.fit(keys, stored, column -> !unread.contains(column));
      return new RowCounter(keys, input, context, jobs).count(timesBySegment);
    }
  }

  /** The stored columns that {@link #count} never reads. */
  public static Set<String> unreadByCount(MergeSpec spec) {
    return MergeInput.unread(RowCounter.keysOnly(spec));
  }

  private MergeReport merge(MergeSpec spec, MergeInput input, MergeContext context)
      throws IOException {
    try (Jobs jobs = new Jobs(context);
        SegmentOutput output =
            new SegmentOutput(input, spec.layout().maxRows(), maySplice, context, jobs)) {
      MergeReport report = MergeReport.NONE;
      if (context.parts() == 1 && Concatenation.suffices(spec, input)) {
        Concatenation.run(input, output);
      } else {
        report =
            new SortPipeline(spec, input, context, jobs)
                .run(output, context.part(), context.parts());
      }
      output.finish();
      if (spec.metrics().hasSources() && context.part() == 0) {
        Ledger filled =
            jobs.mapSmall(input.groups(), input::decodedBytes, input::filled).stream()
                .reduce(Ledger.EMPTY, Ledger::plus);
        report = report.plus(new MergeReport(0, Ledger.EMPTY, filled));
      }
      return report;
    }
  }
}
