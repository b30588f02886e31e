package dev.cuvee.ingest.parquet;

import dev.cuvee.format.column.ColumnVector;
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
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Makes other writers' Parquet files inputs of the engine. A copy has its original's schema and
 * values, in Cuvée's pages. So a merge can splice those, and plans by sizes and bounds that were
 * measured, where the original's might be wrong.
 */
public final class ForeignFiles {
  private ForeignFiles() {}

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
    return LoadMemory.run(file.name(), limits -> copy(file, layout, target, limits));
  }

  private static SegmentSummary copy(
      InputFile file, ForeignLayout layout, Path target, LoadLimits limits) throws IOException {
    SegmentSchema schema =
        new SegmentSchema(layout.columns(), List.of(), null, List.of()).with(layout);
    List<ColumnVector> vectors = layout.columns().stream().map(ColumnVector::new).toList();
    try (LeafReader reader = new LeafReader(file, limits);
        SegmentWriter writer = new SegmentWriter(target, schema)) {
      reader.read(
          reader.rowGroups(),
          reader.columns().stream().flatMap(ParquetField::leaves).toList(),
          vectors,
          rows -> {
            if (LeafReader.isFull(vectors)) {
              writer.write(vectors);
              vectors.forEach(ColumnVector::release);
            }
          });
      writer.write(vectors);
      return writer.finish();
    }
  }
}
