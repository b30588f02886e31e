package dev.cuvee.iceberg.rewrite;

import com.google.common.collect.Lists;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.iceberg.lake.LakeFiles;
import dev.cuvee.iceberg.leaves.FileRows;
import dev.cuvee.iceberg.leaves.FileStatistics;
import dev.cuvee.iceberg.leaves.LeafSchema;
import dev.cuvee.ingest.parquet.LeafReader;
import dev.cuvee.ingest.rows.InputFile;
import dev.cuvee.ingest.rows.LoadLimits;
import dev.cuvee.ingest.rows.LoadMemory;
import dev.cuvee.proto.LakeOutput;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.parquet.format.RowGroup;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Stores a job's files in the table's folder, and describes each by reading it back. */
final class StoredOutputs {
  private static final Logger LOG = LoggerFactory.getLogger(StoredOutputs.class);

  private final String attempt;
  private final TableShape table;
  private final LakeFiles files;
  private final List<String> locations = Collections.synchronizedList(new ArrayList<>());
  private final AtomicInteger count = new AtomicInteger();

  StoredOutputs(String attempt, TableShape table, LakeFiles files) {
    this.attempt = attempt;
    this.table = table;
    this.files = files;
  }

  private record Stored(Part part, String location, Path copy) {}

  List<LakeOutput> store(List<Part> parts, LeafSchema schema, String mark, Workplace place)
      throws IOException {
    List<Stored> stored =
        place.inBulk(
            parts,
            part -> {
              String location =
                  table.locationOf(
                      part.partition, OutputNames.of(attempt, count.getAndIncrement(), mark));
              locations.add(location);
              return new Stored(part, location, files.store(part.file, location));
            });
    List<LakeOutput> outputs = new ArrayList<>();
    for (Stored file : stored) {
      outputs.add(describe(file, schema, place));
    }
    return outputs;
  }

  private LakeOutput describe(Stored stored, LeafSchema schema, Workplace place)
      throws IOException {
    InputFile file = new InputFile(stored.copy, stored.location);
    List<RowGroup> groups =
        LoadMemory.run(
            file.name(),
            limits -> {
              try (FileRows rows = new FileRows(file, limits)) {
                return rows.rowGroups();
              }
            });
    FileStatistics whole = new FileStatistics(schema);
    place
        .onAllCores(
            groups,
            group -> LoadMemory.run(file.name(), limits -> measure(file, group, schema, limits)))
        .forEach(whole::add);
    return LakeOutput.newBuilder()
        .setLocation(stored.location)
        .setBytes(Files.size(stored.copy))
        .setRows(whole.checksum().rows())
        .setChecksum(whole.checksum().sum())
        .putAllPartition(stored.part.partition)
        .addAllSplitOffsets(Lists.transform(groups, RowGroup::getFile_offset))
        .addAllColumns(whole.columns(table.metrics(schema.schema())))
        .build();
  }

  private static FileStatistics measure(
      InputFile file, RowGroup group, LeafSchema schema, LoadLimits limits) throws IOException {
    FileStatistics statistics = new FileStatistics(schema);
    List<ColumnVector> vectors = schema.newVectors();
    try (FileRows rows = new FileRows(file, limits)) {
      rows.read(
          List.of(group),
          schema,
          null,
          Map.of(),
          vectors,
          (count, position) -> {
            if (LeafReader.isFull(vectors)) {
              statistics.add(vectors);
              vectors.forEach(ColumnVector::clear);
            }
          });
    }
    statistics.add(vectors);
    return statistics;
  }

  /** How many files have been stored, or begun to be. */
  int size() {
    return locations.size();
  }

  /**
   * Deletes the files from this one on, which no commit has been told of. One that stays does no
   * harm.
   */
  void discardFrom(int first) {
    List<String> unwanted = locations.subList(first, locations.size());
    for (String location : unwanted) {
      try {
        files.delete(location);
      } catch (IOException | RuntimeException e) {
        LOG.warn("Could not delete the unused file {}: {}", location, e.getMessage());
      }
    }
    unwanted.clear();
  }
}
