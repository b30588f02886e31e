package dev.cuvee.iceberg.rewrite;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import com.google.common.io.MoreFiles;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.iceberg.leaves.FileRows;
import dev.cuvee.iceberg.leaves.LeafSchema;
import dev.cuvee.iceberg.leaves.UnsupportedException;
import dev.cuvee.ingest.rows.InputFile;
import dev.cuvee.ingest.rows.LoadMemory;
import dev.cuvee.proto.LakeDeletes;
import dev.cuvee.proto.LakeGroup;
import dev.cuvee.proto.LakeInput;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ObjIntConsumer;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.deletes.PositionDeleteIndex;
import org.jspecify.annotations.Nullable;

/**
 * Finds the rows of a group's files that its position deletes, deletion vectors and equality
 * deletes remove.
 */
final class DeletedRows {
  private static final LeafSchema POSITIONS =
      new LeafSchema(new Schema(MetadataColumns.DELETE_FILE_PATH, MetadataColumns.DELETE_FILE_POS));

  /** About what a key takes in a map, apart from its strings. */
  private static final int KEY_BYTES = 160;

  private final LakeGroup group;
  private final List<Path> files;
  private final Workplace place;

  /** By location. */
  private final Map<String, BitSet> positions = new HashMap<>();

  /** By the schema of the keys, the sequence number of each key's newest delete. */
  private final Map<String, Map<List<@Nullable Object>, Long>> keys = new HashMap<>();

  private long keyBytes;

  /** {@code files} are the group's delete files. */
  private DeletedRows(LakeGroup group, List<Path> files, Workplace place) {
    this.group = group;
    this.files = files;
    this.place = place;
  }

  /** For each input, the positions of its deleted rows. */
  static List<BitSet> of(
      LakeGroup group, List<DataInput> inputs, List<Path> deleteFiles, Workplace place)
      throws IOException {
    DeletedRows deleted = new DeletedRows(group, deleteFiles, place);
    deleted.readAll();
    return place.onAllCores(inputs, deleted::rowsOf);
  }

  private void readAll() throws IOException {
    SetMultimap<Integer, String> targets = HashMultimap.create();
    for (LakeInput input : group.getInputsList()) {
      positions.put(input.getLocation(), new BitSet());
      input.getDeletesList().forEach(at -> targets.put(at, input.getLocation()));
    }
    for (int at : targets.keySet()) {
      LakeDeletes deletes = group.getDeletes(at);
      if (deletes.getVectorBytes() > 0) {
        readVector(deletes, files.get(at), targets.get(at).iterator().next());
      } else if (deletes.getKeySchemaJson().isEmpty()) {
        readPositions(deletes, files.get(at), targets.get(at));
      } else {
        readKeys(deletes, files.get(at));
      }
    }
  }

  private void readVector(LakeDeletes deletes, Path file, String target) throws IOException {
    byte[] bytes =
        MoreFiles.asByteSource(file)
            .slice(deletes.getVectorOffset(), deletes.getVectorBytes())
            .read();
    DeleteFile entry =
        FileMetadata.deleteFileBuilder(PartitionSpec.unpartitioned())
            .ofPositionDeletes()
            .withPath(deletes.getLocation())
            .withFormat(FileFormat.PUFFIN)
            .withFileSizeInBytes(deletes.getBytes())
            .withRecordCount(deletes.getRows())
            .withReferencedDataFile(target)
            .withContentOffset(deletes.getVectorOffset())
            .withContentSizeInBytes(deletes.getVectorBytes())
            .build();
    PositionDeleteIndex.deserialize(bytes, entry).forEach(position -> delete(target, position));
  }

  private void readPositions(LakeDeletes deletes, Path file, Set<String> targets)
      throws IOException {
    forEachRow(
        deletes,
        file,
        POSITIONS,
        (vectors, row) -> {
          String target = vectors.get(0).getString(row);
          if (targets.contains(target)) {
            delete(target, vectors.get(1).values()[row]);
          }
        });
  }

  private void delete(String target, long position) {
    requireNonNull(positions.get(target)).set(Math.toIntExact(position));
  }

  private void readKeys(LakeDeletes deletes, Path file) throws IOException {
    LeafSchema schema = new LeafSchema(SchemaParser.fromJson(deletes.getKeySchemaJson()));
    Map<List<@Nullable Object>, Long> newest =
        keys.computeIfAbsent(deletes.getKeySchemaJson(), json -> new HashMap<>());
    forEachRow(
        deletes,
        file,
        schema,
        (vectors, row) -> {
          int before = newest.size();
          newest.merge(keyOf(schema, vectors, row), deletes.getSequenceNumber(), Math::max);
          keyBytes +=
              newest.size() == before
                  ? 0
                  : KEY_BYTES
                      + vectors.stream().mapToLong(vector -> 4 * vector.rowBytes(row)).sum();
          if (keyBytes > place.memoryBytes() / 2) {
            throw new UnsupportedException(
                "Its equality deletes need over %d MiB; raise the heap with -Xmx in CUVEE_JAVA_OPTS"
                    .formatted(keyBytes >> 20));
          }
        });
  }

  private static void forEachRow(
      LakeDeletes deletes, Path path, LeafSchema schema, ObjIntConsumer<List<ColumnVector>> action)
      throws IOException {
    long count =
        LoadMemory.run(
            deletes.getLocation(),
            limits -> {
              List<ColumnVector> vectors = schema.newVectors();
              try (FileRows file =
                  new FileRows(new InputFile(path, deletes.getLocation()), limits)) {
                return file.read(
                    file.rowGroups(),
                    schema,
                    null,
                    Map.of(),
                    vectors,
                    (rows, position) -> {
                      for (int row = 0; row < rows; row++) {
                        action.accept(vectors, row);
                      }
                      vectors.forEach(ColumnVector::clear);
                    });
              }
            });
    if (count != deletes.getRows()) {
      throw new UnsupportedException(
          "%s has %d deletes, and its manifest says %d"
              .formatted(deletes.getLocation(), count, deletes.getRows()));
    }
  }

  private static List<@Nullable Object> keyOf(
      LeafSchema schema, List<ColumnVector> vectors, int row) {
    List<@Nullable Object> key = new ArrayList<>(vectors.size());
    schema.leaves().forEach(leaf -> key.add(leaf.valueOfRow(vectors, row)));
    return key;
  }

  /**
   * A group's files share their partition, so only the sequence number decides which keys apply to
   * one.
   */
  private BitSet rowsOf(DataInput input) throws IOException {
    LakeInput entry = input.entry();
    BitSet deleted = requireNonNull(positions.get(entry.getLocation()));
    deleted.clear((int) entry.getRows(), Integer.MAX_VALUE);
    for (String json :
        entry.getDeletesList().stream()
            .map(at -> group.getDeletes(at).getKeySchemaJson())
            .filter(json -> !json.isEmpty())
            .distinct()
            .toList()) {
      LeafSchema schema = new LeafSchema(SchemaParser.fromJson(json));
      Map<List<@Nullable Object>, Long> newest = requireNonNull(keys.get(json));
      LoadMemory.run(
          entry.getLocation(),
          limits -> {
            List<ColumnVector> vectors = schema.newVectors();
            input.read(
                schema,
                vectors,
                limits,
                (rows, position) -> {
                  for (int row = 0; row < rows; row++) {
                    if (newest.getOrDefault(keyOf(schema, vectors, row), Long.MIN_VALUE)
                        > entry.getSequenceNumber()) {
                      deleted.set((int) position + row);
                    }
                  }
                  vectors.forEach(ColumnVector::clear);
                });
            return deleted;
          });
    }
    return deleted;
  }
}
