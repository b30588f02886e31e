package dev.cuvee.ingest.parquet;

import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.limits.RowLimits;
import dev.cuvee.format.page.ChunkStream;
import dev.cuvee.format.page.ParquetField;
import dev.cuvee.format.segment.ForeignLayout;
import dev.cuvee.format.segment.SegmentSchema;
import dev.cuvee.format.segment.SegmentSummary;
import dev.cuvee.format.segment.SegmentWriter;
import dev.cuvee.ingest.rows.InputFile;
import dev.cuvee.ingest.rows.LoadLimits;
import dev.cuvee.ingest.rows.LoadMemory;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.parquet.format.RowGroup;

/**
 * Makes other writers' Parquet files inputs of the engine. A copy has its original's schema and
 * values, in Cuvée's pages. So a merge can splice those, and plans by sizes and bounds that were
 * measured, where the original's might be wrong.
 */
public final class ForeignFiles {
  private final InputFile file;
  private final ForeignLayout layout;
  private final LoadLimits limits;
  private final RowLimits rowLimits;
  private final List<ColumnVector> vectors;

  private ForeignFiles(InputFile file, ForeignLayout layout, LoadLimits limits) {
    this.file = file;
    this.layout = layout;
    this.limits = limits;
    this.rowLimits = limits.row();
    this.vectors = layout.columns().stream().map(ColumnVector::new).toList();
  }

  /** The files' one schema, with the footer entries on which all agree. */
  public static ForeignLayout sharedLayout(List<InputFile> files) throws IOException {
    ForeignLayout first = layoutOf(files.get(0));
    Map<String, String> shared = new HashMap<>(first.metadata());
    for (InputFile file : files.subList(1, files.size())) {
      ForeignLayout layout = layoutOf(file);
      if (!layout.isLike(first)) {
        throw file.refusal("its Parquet schema is not that of " + files.get(0).name());
      }
      shared.entrySet().retainAll(layout.metadata().entrySet());
    }
    return new ForeignLayout(first.elements(), shared);
  }

  private static ForeignLayout layoutOf(InputFile file) throws IOException {
    return LoadMemory.run(
        file.name(),
        limits -> {
          try (ParquetFile parquet = new ParquetFile(file, file.path(), limits)) {
            return file.decode(ParquetFile.FORMAT, () -> ForeignLayout.of(parquet.footer));
          }
        });
  }

  /** Writes the copy of a file that has this layout. It waits for memory, as a load does. */
  public static SegmentSummary copy(InputFile file, ForeignLayout layout, Path target)
      throws IOException {
    return LoadMemory.run(
        file.name(), limits -> new ForeignFiles(file, layout, limits).copyTo(target));
  }

  private SegmentSummary copyTo(Path target) throws IOException {
    SegmentSchema schema =
        new SegmentSchema(layout.columns(), List.of(), null, List.of()).with(layout);
    try (ParquetFile parquet = new ParquetFile(file, file.path(), limits);
        SegmentWriter writer = new SegmentWriter(target, schema)) {
      List<ParquetField> leaves = parquet.columns.stream().flatMap(ParquetField::leaves).toList();
      for (RowGroup group : parquet.footer.getRow_groups()) {
        if (group.getNum_rows() != 0) {
          copy(
              group.getNum_rows(),
              file.decode(ParquetFile.FORMAT, () -> parquet.open(group, leaves)),
              writer);
        }
      }
      writer.write(vectors);
      return writer.finish();
    }
  }

  private void copy(long rows, List<ChunkStream> chunks, SegmentWriter writer) throws IOException {
    List<LeafCopier> copiers = new ArrayList<>();
    for (ColumnVector vector : vectors) {
      copiers.add(
          new LeafCopier(
              chunks.get(copiers.size()),
              layout.formOf(vector.column()).leaf(),
              vector,
              rowLimits));
    }
    for (long done = 0; done < rows; ) {
      long left = rows - done;
      done += file.decode(ParquetFile.FORMAT, () -> copySome(left, chunks, copiers));
      if (SegmentWriter.isFull(vectors)
          || vectors.stream().mapToLong(ColumnVector::usedBytes).sum()
              >= LoadLimits.ROW_GROUP_BYTES) {
        writer.write(vectors);
        vectors.forEach(ColumnVector::release);
        copiers.forEach(LeafCopier::forgetEntries);
      }
    }
  }

  /** Copies about a batch, and returns its rows. */
  private int copySome(long rowsLeft, List<ChunkStream> chunks, List<LeafCopier> copiers)
      throws IOException {
    long rows = rowsLeft;
    for (ChunkStream chunk : chunks) {
      rows = Math.min(rows, chunk.available());
    }
    List<LeafCopier> nested = copiers.stream().filter(LeafCopier::isNested).toList();
    long bytes = 0;
    for (int row = 0; row < rows && !nested.isEmpty(); row++) {
      long before = bytes;
      for (LeafCopier copier : nested) {
        bytes += copier.copyNestedRow();
        rowLimits.rowBytes().check(bytes - before);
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
}
