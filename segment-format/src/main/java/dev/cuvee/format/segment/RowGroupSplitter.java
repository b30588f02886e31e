package dev.cuvee.format.segment;

import dev.cuvee.format.column.Column;
import dev.cuvee.format.column.ColumnVector;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * Cuts row groups that are too large to decode into smaller ones, which can be read until it is
 * closed. It works a page at a time and keeps the pieces in a scratch file. Threads take turns.
 */
public final class RowGroupSplitter implements Closeable {
  /** What a reader needs for each row beside its values, such as the row's place in a sort. */
  private static final int OVERHEAD_BYTES_PER_ROW = 24;

  private final ScratchChunks scratch;
  private final long pieceBytes;
  private final Runnable checkCancelled;

  /** A piece takes up to {@code pieceBytes} when it is decoded, unless it has only one row. */
  public RowGroupSplitter(Path scratchDir, long pieceBytes, Runnable checkCancelled) {
    this.scratch = new ScratchChunks(scratchDir);
    this.pieceBytes = pieceBytes;
    this.checkCancelled = checkCancelled;
  }

  /**
   * The segment with its large row groups in pieces. A piece has only the wanted columns.
   *
   * @param addedBytesPerRow what the reader adds to each row, such as columns that the segment
   *     lacks
   */
  public synchronized SegmentReader split(
      SegmentReader segment,
      Predicate<StoredRowGroup> isTooLarge,
      Predicate<String> wanted,
      long addedBytesPerRow)
      throws IOException {
    List<StoredRowGroup> groups = new ArrayList<>();
    for (StoredRowGroup group : segment.rowGroups()) {
      if (!isTooLarge.test(group)) {
        groups.add(group);
        continue;
      }
      List<StoredChunk> chunks = group.chunks(wanted);
      List<Piece> pieces = plan(rowBytes(group.rows(), chunks), addedBytesPerRow);
      for (StoredChunk chunk : chunks) {
        checkCancelled.run();
        chunk.readPages(new Cutter(segment, chunk.info().column(), pieces)::add);
      }
      pieces.forEach(piece -> groups.add(new StoredRowGroup(piece.rows, piece.chunks)));
    }
    return new SegmentReader(segment, segment.summary(), groups);
  }

  private record Piece(int rows, Map<String, StoredChunk> chunks) {}

  /** Rows may differ in size by any factor, so each is measured. */
  private long[] rowBytes(int rows, List<StoredChunk> chunks) throws IOException {
    long[] bytes = new long[rows];
    for (StoredChunk chunk : chunks) {
      Column column = chunk.info().column();
      if (column.multiValue() || column.type().isByteString()) {
        checkCancelled.run();
        int[] next = {0};
        chunk.readPages(
            page -> {
              for (int row = 0; row < page.rowCount(); row++) {
                bytes[next[0]++] += Math.max(Long.BYTES, page.rowBytes(row));
              }
            });
      } else {
        for (int row = 0; row < rows; row++) {
          bytes[row] += Long.BYTES;
        }
      }
    }
    return bytes;
  }

  private List<Piece> plan(long[] rowBytes, long addedBytesPerRow) {
    List<Piece> pieces = new ArrayList<>();
    for (int from = 0, to = 0; from < rowBytes.length; from = to) {
      for (long bytes = 0; to < rowBytes.length; to++) {
        bytes += rowBytes[to] + addedBytesPerRow + OVERHEAD_BYTES_PER_ROW;
        if (to > from && bytes > pieceBytes) {
          break;
        }
      }
      pieces.add(new Piece(to - from, new HashMap<>()));
    }
    return pieces;
  }

  /** Gives each piece its chunk of one column. */
  private final class Cutter {
    private final SegmentReader segment;
    private final ColumnVector gathered;
    private final List<Piece> pieces;
    private int done;

    Cutter(SegmentReader segment, Column column, List<Piece> pieces) {
      this.segment = segment;
      this.gathered = new ColumnVector(column);
      this.pieces = pieces;
    }

    void add(ColumnVector page) throws IOException {
      for (int from = 0, to; from < page.rowCount(); from = to) {
        Piece piece = pieces.get(done);
        to = Math.min(page.rowCount(), from + piece.rows - gathered.rowCount());
        gathered.addRows(page, from, to);
        if (gathered.rowCount() == piece.rows) {
          piece.chunks.put(
              gathered.column().name(), scratch.store(segment.name(), gathered, segment.layout()));
          gathered.clear();
          done++;
        }
      }
    }
  }

  @Override
  public synchronized void close() throws IOException {
    scratch.close();
  }
}
