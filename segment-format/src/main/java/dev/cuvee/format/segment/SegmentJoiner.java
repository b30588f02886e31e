package dev.cuvee.format.segment;

import static java.util.Objects.requireNonNull;

import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.time.TimeRange;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Joins neighbouring small segments into row groups in a scratch file, so that their footers need
 * not be kept. The rows stay in order, and can be read until the joiner is closed.
 */
public final class SegmentJoiner implements Closeable {
  private final ScratchChunks scratch;
  private final long groupBytes;
  private final List<SegmentReader> done = new ArrayList<>();
  private @Nullable Gathering gathering;

  /** The rows of some segments, and the first of those segments. */
  private record Gathering(
      SegmentReader first, SegmentSummary summary, List<ColumnVector> columns, long bytes) {}

  /** A joined row group has up to {@code groupBytes} when it is decoded. */
  public SegmentJoiner(Path scratchDir, long groupBytes) {
    this.scratch = new ScratchChunks(scratchDir);
    this.groupBytes = groupBytes;
  }

  public void add(SegmentReader segment) throws IOException {
    long bytes =
        segment.rowGroups().stream()
            .flatMap(group -> group.chunks(column -> true).stream())
            .mapToLong(chunk -> chunk.info().decodedBytes())
            .sum();
    if (segment.summary().time() == null || bytes > groupBytes / 2) {
      flush();
      done.add(segment);
      return;
    }
    if (gathering != null
        && gathering.bytes + bytes <= groupBytes
        && areAlike(gathering.first, segment)) {
      gathering =
          new Gathering(
              gathering.first,
              sum(gathering.summary, segment.summary()),
              gathering.columns,
              gathering.bytes + bytes);
    } else {
      flush();
      gathering =
          new Gathering(
              segment,
              segment.summary(),
              segment.columns().stream().map(ColumnVector::new).toList(),
              bytes);
    }
    for (StoredRowGroup group : segment.rowGroups()) {
      for (ColumnVector column : gathering.columns) {
        requireNonNull(group.chunk(column.column().name())).read(column);
      }
    }
  }

  /** The segments that stand for all those that were added. */
  public List<SegmentReader> finish() throws IOException {
    flush();
    return List.copyOf(done);
  }

  private static boolean areAlike(SegmentReader one, SegmentReader other) {
    return one.columns().equals(other.columns())
        && one.summary().partitions().equals(other.summary().partitions())
        && one.summary().folding().equals(other.summary().folding());
  }

  private static SegmentSummary sum(SegmentSummary one, SegmentSummary other) {
    TimeRange time = requireNonNull(one.time()).union(requireNonNull(other.time()));
    return new SegmentSummary(
        one.ledger().plus(other.ledger()),
        time,
        one.partitions(),
        one.folding(),
        one.hasMicros() || other.hasMicros());
  }

  private void flush() throws IOException {
    if (gathering == null) {
      return;
    }
    Map<String, StoredChunk> chunks = new HashMap<>();
    for (ColumnVector column : gathering.columns) {
      chunks.put(
          column.column().name(),
          scratch.store(gathering.first.name(), column, gathering.first.layout()));
    }
    StoredRowGroup group = new StoredRowGroup(gathering.columns.get(0).rowCount(), chunks);
    done.add(new SegmentReader(gathering.first, gathering.summary, List.of(group)));
    gathering = null;
  }

  @Override
  public void close() throws IOException {
    scratch.close();
  }
}
