package dev.cuvee.iceberg.rewrite;

import com.google.protobuf.ByteString;
import dev.cuvee.format.segment.SegmentSchema;
import dev.cuvee.format.segment.SegmentWriter;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;

/** Rows of one partition, on their way to being one file or a piece of one. */
final class Part {
  final Map<Integer, ByteString> partition;
  final Path file;
  final SegmentWriter writer;
  private boolean isFinished;

  Part(Map<Integer, ByteString> partition, Path file, SegmentSchema schema) throws IOException {
    this.partition = partition;
    this.file = file;
    writer = new SegmentWriter(file, schema);
  }

  void finish() throws IOException {
    if (!isFinished) {
      writer.finish();
      isFinished = true;
    }
  }

  /**
   * Takes over the next part's rows, if this one would otherwise stay small or both fit one file.
   */
  boolean absorbs(Part next, long targetBytes) throws IOException {
    boolean joins =
        !isFinished
            && !next.isFinished
            && partition.equals(next.partition)
            && (writer.bytes() < targetBytes / 4 * 3
                || writer.bytes() + next.writer.bytes() <= targetBytes + targetBytes / 10);
    if (joins) {
      writer.absorb(next.writer);
    }
    return joins;
  }
}
