package dev.cuvee.controller.advice.preview;

import com.google.common.math.DoubleMath;
import dev.cuvee.controller.advice.preview.Merge.Kind;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.page.ChunkEncoder;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;

/** Estimates the size of a merge's outputs, from one trial for each kind and size of merge. */
final class ByteCounts {
  private static final int FOOTER_BYTES = 250;
  private static final int FOOTER_BYTES_PER_COLUMN = 110;

  /** Page headers and compression frames, which a column pays however few rows it has. */
  private static final int PAGE_BYTES_PER_COLUMN = 50;

  /** A segment's size, as a function of its rows. */
  record Sizing(long fixedBytes, double bytesPerRow) {
    long bytes(long rows) {
      return fixedBytes + Math.round(bytesPerRow * (double) rows);
    }
  }

  private record TrialKey(Kind kind, int sizeClass) {}

  private final SegmentFiles files;
  private final Map<TrialKey, Trial> trials = new HashMap<>();

  ByteCounts(SegmentFiles files) {
    this.files = files;
  }

  Sizing sizing(Merge merge, long rowsPerCell) throws IOException {
    Volume input = merge.input();
    Sizing unchanged = new Sizing(0, input.bytes() / Math.max(1.0, (double) input.rows()));
    MergeSpec spec = merge.spec();
    boolean sorts = merge.isKeyed() || !spec.layout().sortedBy().isEmpty();
    boolean keepsPages =
        !sorts
            && spec.changes().rounding() == null
            && spec.changes().erased().isEmpty()
            && ((input.segments() == 1 && spec.layout().bucket() == null)
                || Math.min(rowsPerCell, input.rows() / Math.max(1, input.segments()))
                    >= ChunkEncoder.PAGE_ROWS);
    if (keepsPages || rowsPerCell == 0) {
      return unchanged;
    }
    int rows = (int) Math.min(Trial.MAX_ROWS, Math.min(rowsPerCell, spec.layout().maxRows()));
    TrialKey key = new TrialKey(merge.kind(), Integer.numberOfLeadingZeros(rows));
    Trial trial = trials.get(key);
    if (trial == null) {
      trial = Trial.run(merge, rows, files);
      trials.put(key, trial);
    }
    if (trial.rows() == 0) {
      return unchanged;
    }
    long columns = spec.schema().fields().size();
    long pageBytes = Math.min(trial.bytes(), PAGE_BYTES_PER_COLUMN * columns);
    double bytesPerRow = (double) (trial.bytes() - pageBytes) / trial.rows();
    if (sorts && !trial.wasSorted() && rowsPerCell > trial.rows()) {
      // Among twice as many sorted rows, each takes about one bit less.
      double saved = DoubleMath.log2((double) rowsPerCell / trial.rows()) / Byte.SIZE;
      bytesPerRow = Math.max(bytesPerRow / 2, bytesPerRow - saved);
    }
    return new Sizing(FOOTER_BYTES + FOOTER_BYTES_PER_COLUMN * columns + pageBytes, bytesPerRow);
  }
}
