package dev.cuvee.controller.advice.preview;

import dev.cuvee.controller.advice.preview.ByteEstimator.SegmentSize;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.segment.SegmentReader;
import dev.cuvee.format.segment.StoredChunk;
import dev.cuvee.format.segment.StoredRowGroup;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * What a merge of some of the real rows wrote.
 *
 * @param sortKeyShare the share of the pages' bytes that the first sorted column takes, unless that
 *     is the time. It is small once each of its values has many rows
 */
record Trial(long inputRows, SegmentSize size, double sortKeyShare) {
  /** Page headers and compression frames, which a column pays however few rows it has. */
  private static final int FIXED_BYTES_PER_COLUMN = 40;

  static Trial measure(long inputRows, MergeSpec spec, List<Path> outputs) throws IOException {
    String sortKey =
        spec.layout().sortedBy().stream()
            .findFirst()
            .filter(name -> !name.equals(spec.timeColumn()))
            .orElse("");
    long rows = 0;
    long fileBytes = 0;
    long valueBytes = 0;
    long sortKeyBytes = 0;
    for (Path output : outputs) {
      fileBytes += Files.size(output);
      for (StoredRowGroup group : SegmentReader.open(output).rowGroups()) {
        rows += group.rows();
        for (StoredChunk chunk : group.chunks(column -> true)) {
          long bytes = Math.max(1, chunk.info().storedBytes() - FIXED_BYTES_PER_COLUMN);
          valueBytes += bytes;
          sortKeyBytes += chunk.info().column().name().equals(sortKey) ? bytes : 0;
        }
      }
    }
    SegmentSize size =
        new SegmentSize(
            (double) (fileBytes - valueBytes) / outputs.size(), (double) valueBytes / rows);
    return new Trial(inputRows, size, (double) sortKeyBytes / valueBytes);
  }
}
