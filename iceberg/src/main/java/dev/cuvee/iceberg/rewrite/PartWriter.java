package dev.cuvee.iceberg.rewrite;

import com.google.protobuf.ByteString;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.segment.ForeignLayout;
import dev.cuvee.format.segment.SegmentSchema;
import dev.cuvee.iceberg.leaves.BoundTransforms;
import dev.cuvee.iceberg.leaves.Leaf;
import dev.cuvee.iceberg.leaves.LeafSchema;
import dev.cuvee.iceberg.leaves.RowChecksum;
import dev.cuvee.iceberg.leaves.StoredValues;
import dev.cuvee.ingest.parquet.LeafReader;
import dev.cuvee.ingest.rows.LoadLimits;
import dev.cuvee.proto.LakeGroup;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.data.GenericRecord;
import org.jspecify.annotations.Nullable;

/**
 * Writes one lane's rows in the table's own style. It ends a part at the target size, and where the
 * partition changes.
 */
final class PartWriter {
  private final LeafSchema schema;
  private final TableShape table;
  private final LakeGroup group;
  private final Workplace place;
  private final SegmentSchema stored;
  private final long targetBytes;
  private final List<ColumnVector> vectors;
  private final boolean takesChecksum;
  private final List<Part> parts = new ArrayList<>();
  private Map<Integer, ByteString> partition;
  private @Nullable Part current;
  private RowChecksum checksum = RowChecksum.NONE;

  PartWriter(
      LeafSchema schema,
      TableShape table,
      LakeGroup group,
      Workplace place,
      boolean takesChecksum) {
    this.takesChecksum = takesChecksum;
    this.schema = schema;
    this.table = table;
    this.group = group;
    this.place = place;
    ForeignLayout layout = schema.layout(table.style);
    stored = new SegmentSchema(layout.columns(), List.of(), null, List.of()).with(layout);
    targetBytes = table.targetBytes();
    vectors = schema.newVectors();
    partition = group.getPartitionMap();
  }

  /**
   * The first and the last part stay unfinished, so that they can be joined to those of the
   * neighbouring lanes.
   */
  List<Part> parts() {
    return parts;
  }

  RowChecksum checksum() {
    return checksum;
  }

  /** If the group splits, each partition's rows must come together. */
  void write(List<RowSource> lane, LoadLimits limits) throws IOException {
    List<ColumnVector> read = group.getSplits() ? schema.newVectors() : vectors;
    for (RowSource source : lane) {
      source.read(
          read,
          limits,
          rows -> {
            place.progress().accept(rows);

            if (group.getSplits()) {
              takeByPartition(read);
            }
            if (LeafReader.isFull(vectors)
                || vectors.stream().mapToLong(ColumnVector::usedBytes).sum() >= targetBytes) {
              flush();
            }
          });
    }
    flush();
    vectors.forEach(ColumnVector::release);
  }

  private void takeByPartition(List<ColumnVector> batch) throws IOException {
    List<PartitionField> fields = table.spec.fields();
    List<Function<Integer, @Nullable Object>> values =
        fields.stream().map(field -> valuesOf(field, batch)).toList();
    GenericRecord before = null;
    for (int row = 0; row < batch.get(0).rowCount(); row++) {
      GenericRecord now = GenericRecord.create(table.spec.partitionType());
      for (int at = 0; at < fields.size(); at++) {
        now.set(at, values.get(at).apply(row));
      }
      if (!now.equals(before)) {
        enter(StoredValues.ofPartition(table.spec, now));
        before = now;
      }
      for (int leaf = 0; leaf < batch.size(); leaf++) {
        vectors.get(leaf).addRows(batch.get(leaf), row, row + 1);
      }
    }
    batch.forEach(ColumnVector::clear);
  }

  private Function<Integer, @Nullable Object> valuesOf(
      PartitionField field, List<ColumnVector> batch) {
    if (field.transform().isVoid()) {
      return row -> null;
    }
    Leaf source = schema.leaf(field.sourceId());
    Function<Object, @Nullable Object> transform =
        BoundTransforms.of(field.transform(), source.type());
    return row -> Optional.ofNullable(source.valueOfRow(batch, row)).map(transform).orElse(null);
  }

  private void enter(Map<Integer, ByteString> next) throws IOException {
    if (!next.equals(partition)) {
      flush();
      partition = next;
    }
  }

  private void flush() throws IOException {
    if (vectors.get(0).rowCount() == 0) {
      return;
    }
    if (current == null
        || !current.partition.equals(partition)
        || current.writer.bytes() >= targetBytes) {
      if (current != null && parts.size() > 1) {
        current.finish();
      }
      current = new Part(partition, place.newPath(), stored);
      parts.add(current);
    }
    if (takesChecksum) {
      checksum = checksum.plus(RowChecksum.of(vectors));
    }
    current.writer.write(vectors);
    vectors.forEach(ColumnVector::clear);
  }
}
