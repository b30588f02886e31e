package dev.cuvee.iceberg.rewrite;

import com.google.common.collect.Lists;
import dev.cuvee.engine.LocalMerge;
import dev.cuvee.engine.MergeEngine;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.merge.MergeType;
import dev.cuvee.format.merge.OutputLayout;
import dev.cuvee.format.page.PageStyle;
import dev.cuvee.format.segment.SegmentWriter;
import dev.cuvee.iceberg.leaves.LeafSchema;
import dev.cuvee.iceberg.leaves.RowChecksum;
import dev.cuvee.ingest.parquet.LeafReader;
import dev.cuvee.ingest.rows.LoadLimits;
import dev.cuvee.ingest.rows.LoadMemory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ObjIntConsumer;
import org.apache.commons.io.function.IORunnable;

/**
 * Takes rows through the merge engine. They enter it as copies in its own pages, whose sizes and
 * totals are measured.
 */
record EnginePass(LeafSchema schema, MergeSpec spec, Workplace place) {
  /** The engine's outputs in order, and the rows that went in. */
  record Result(List<Path> files, RowChecksum read) {}

  private record Copy(Path file, RowChecksum read) {}

  /** Small outputs can be shared among the cores that read them. */
  static final OutputLayout LAYOUT =
      OutputLayout.ONE_SEGMENT.withMaxRows(SegmentWriter.ROW_GROUP_ROWS);

  /**
   * Runs the merge, with its ledger check.
   *
   * @param sourceLeaves how many of the schema's first leaves the sources fill
   * @param complete is given each batch, and fills the other leaves' vectors
   */
  Result run(List<RowSource> sources, int sourceLeaves, ObjIntConsumer<List<ColumnVector>> complete)
      throws IOException {
    List<Copy> copies =
        place.onAllCores(
            Lanes.of(sources, place.threads()),
            lane ->
                LoadMemory.run(
                    "the table's files", limits -> copy(lane, sourceLeaves, complete, limits)));
    try (LocalMerge merge =
        new LocalMerge(MergeEngine.DEFAULT, place.memoryBytes(), place.threads())) {
      List<Path> files =
          merge.merge(
              spec, Lists.transform(copies, Copy::file), Files.createDirectory(place.newPath()));
      for (Copy copy : copies) {
        Files.delete(copy.file);
      }
      return new Result(
          files, copies.stream().map(Copy::read).reduce(RowChecksum.NONE, RowChecksum::plus));
    }
  }

  private Copy copy(
      List<RowSource> lane,
      int sourceLeaves,
      ObjIntConsumer<List<ColumnVector>> complete,
      LoadLimits limits)
      throws IOException {
    Path file = place.newPath();
    List<ColumnVector> vectors = schema.newVectors();
    List<ColumnVector> read = vectors.subList(0, sourceLeaves);
    List<RowChecksum> checksums = new ArrayList<>();
    try (SegmentWriter writer =
        new SegmentWriter(file, spec.storedSchema().with(schema.layout(PageStyle.OWN)))) {
      IORunnable flush =
          () -> { // A rollup's inputs are proven by their ledger.
            checksums.add(
                spec.type() == MergeType.ROLLUP
                    ? new RowChecksum(vectors.get(0).rowCount(), 0)
                    : RowChecksum.of(read));
            writer.write(vectors);
            vectors.forEach(ColumnVector::clear);
          };
      for (RowSource source : lane) {
        source.read(
            read,
            limits,
            rows -> {
              place.progress().accept(rows);

              complete.accept(vectors, rows);
              if (LeafReader.isFull(vectors)) {
                flush.run();
              }
            });
      }
      flush.run();
      writer.finish();
    }
    return new Copy(file, checksums.stream().reduce(RowChecksum.NONE, RowChecksum::plus));
  }
}
