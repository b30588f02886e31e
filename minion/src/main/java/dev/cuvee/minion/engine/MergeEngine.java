package dev.cuvee.minion.engine;

import dev.cuvee.format.merge.MergeReport;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.segment.SegmentReader;
import dev.cuvee.minion.engine.input.MergeInput;
import dev.cuvee.minion.engine.output.SegmentOutput;
import dev.cuvee.minion.engine.sort.SortPipeline;
import dev.cuvee.minion.engine.work.Jobs;
import dev.cuvee.minion.engine.work.MergeContext;
import java.io.IOException;
import java.util.List;

/**
 * Merges segments. The same inputs, spec, budget and thread count give the same files.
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
      return new MergeReport(0);
    }
    MergeInput input = new MergeInput(spec, withRows);
    try (Jobs jobs = new Jobs(context);
        SegmentOutput output =
            new SegmentOutput(input, spec.maxRowsPerSegment(), maySplice, context, jobs)) {
      long foldedRows = 0;
      if (Concatenation.suffices(spec, input)) {
        Concatenation.run(input, output);
      } else {
        foldedRows = new SortPipeline(spec, input, context, jobs).run(output);
      }
      output.finish();
      return new MergeReport(foldedRows);
    }
  }
}
