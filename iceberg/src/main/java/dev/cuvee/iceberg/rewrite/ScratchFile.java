package dev.cuvee.iceberg.rewrite;

import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.iceberg.leaves.FileRows;
import dev.cuvee.iceberg.leaves.LeafSchema;
import dev.cuvee.ingest.rows.InputFile;
import dev.cuvee.ingest.rows.LoadLimits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.function.Uncheck;

/** A file that the engine wrote. It may have more columns than are read. */
record ScratchFile(Path path, long bytes, LeafSchema schema) implements RowSource {
  static ScratchFile of(Path path, LeafSchema schema) {
    return new ScratchFile(path, Uncheck.get(() -> Files.size(path)), schema);
  }

  @Override
  public void read(List<ColumnVector> vectors, LoadLimits limits, Sink sink) throws IOException {
    try (FileRows file = new FileRows(InputFile.of(path), limits)) {
      file.read(
          file.rowGroups(), schema, null, Map.of(), vectors, (rows, position) -> sink.accept(rows));
    }
  }
}
