package dev.cuvee.ingest.parquet;

import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.limits.RowLimits;
import dev.cuvee.format.page.ChunkStream;
import dev.cuvee.format.page.ParquetField;
import dev.cuvee.format.segment.SegmentWriter;
import dev.cuvee.ingest.rows.InputFile;
import dev.cuvee.ingest.rows.LoadLimits;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.parquet.format.RowGroup;

/** Reads chosen leaves of any writer's Parquet file into vectors, and changes no value. */
public final class LeafReader implements Closeable {
  /** Without a leaf there is no page to end a batch. */
  private static final int MOST_ROWS = 4096;

  /** Is told of each batch once the vectors have it. It may empty them, or drop rows. */
  public interface BatchSink {
    void accept(int rows) throws IOException;
  }

  private final InputFile file;
  private final RowLimits limits;
  private final ParquetFile parquet;

  public LeafReader(InputFile file, LoadLimits limits) throws IOException {
    this.file = file;
    this.limits = limits.row();
    parquet = new ParquetFile(file, file.path(), limits);
  }

  /** The file's top-level columns. */
  public List<ParquetField> columns() {
    return parquet.columns;
  }

  public List<RowGroup> rowGroups() {
    return parquet.footer.getRow_groups();
  }

  /** Adds the rows of some row groups to the vectors, of which there is one for each leaf. */
  public void read(
      List<RowGroup> groups, List<ParquetField> leaves, List<ColumnVector> vectors, BatchSink sink)
      throws IOException {
    for (RowGroup group : groups) {
      if (group.getNum_rows() == 0) {
        continue;
      }
      List<ChunkStream> chunks =
          leaves.isEmpty()
              ? List.of()
              : file.decode(ParquetFile.FORMAT, () -> parquet.open(group, leaves));
      List<LeafCopier> copiers =
          IntStream.range(0, leaves.size())
              .mapToObj(
                  at ->
                      new LeafCopier(
                          chunks.get(at), leaves.get(at).layout(), vectors.get(at), limits))
              .toList();
      for (long done = 0; done < group.getNum_rows(); ) {
        long left = group.getNum_rows() - done;
        int rows = file.decode(ParquetFile.FORMAT, () -> copySome(left, chunks, copiers));
        done += rows;
        sink.accept(rows);
        copiers.forEach(LeafCopier::forgetEntriesIfEmptied);
      }
    }
  }

  /** Copies about a batch, and returns its rows. */
  private int copySome(long rowsLeft, List<ChunkStream> chunks, List<LeafCopier> copiers)
      throws IOException {
    long rows = Math.min(rowsLeft, MOST_ROWS);
    for (ChunkStream chunk : chunks) {
      rows = Math.min(rows, chunk.available());
    }
    List<LeafCopier> nested = copiers.stream().filter(LeafCopier::isNested).toList();
    long bytes = 0;
    for (int row = 0; row < rows && !nested.isEmpty(); row++) {
      long before = bytes;
      for (LeafCopier copier : nested) {
        bytes += copier.copyNestedRow();
        limits.rowBytes().check(bytes - before);
      }
      rows = bytes < LoadLimits.BATCH_BYTES ? rows : row + 1;
    }
    for (int leaf = 0; leaf < chunks.size(); leaf++) {
      if (!copiers.get(leaf).isNested()) {
        copiers.get(leaf).copyFlat((int) rows);
      }
      if (rows == rowsLeft) {
        ParquetFile.checkUsedUp(chunks.get(leaf));
      }
    }
    return (int) rows;
  }

  /** Whether vectors that are being filled make a row group, in this heap. */
  public static boolean isFull(List<ColumnVector> vectors) {
    return SegmentWriter.isFull(vectors)
        || vectors.stream().mapToLong(ColumnVector::usedBytes).sum() >= LoadLimits.ROW_GROUP_BYTES;
  }

  @Override
  public void close() throws IOException {
    parquet.close();
  }
}
