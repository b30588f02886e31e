package dev.cuvee.iceberg.rewrite;

import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.iceberg.leaves.FileRows;
import dev.cuvee.iceberg.leaves.LeafSchema;
import dev.cuvee.iceberg.leaves.StoredValues;
import dev.cuvee.iceberg.leaves.UnsupportedException;
import dev.cuvee.ingest.rows.InputFile;
import dev.cuvee.ingest.rows.LoadLimits;
import dev.cuvee.proto.LakeInput;
import java.io.IOException;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.MetadataColumns;
import org.apache.parquet.format.RowGroup;

/** One of the table's data files, on this machine's disk. */
record DataInput(LakeInput entry, Path path, TableShape table) {
  /** Reads every row, also the deleted ones. */
  void read(
      LeafSchema schema, List<ColumnVector> vectors, LoadLimits limits, FileRows.BatchSink sink)
      throws IOException {
    Map<Integer, Object> constants = new HashMap<>();
    entry
        .getConstantsMap()
        .forEach(
            (id, stored) ->
                Optional.ofNullable(schema.schema().findType(id))
                    .ifPresent(type -> constants.put(id, StoredValues.decode(type, stored))));
    try (FileRows file = new FileRows(new InputFile(path, entry.getLocation()), limits)) {
      long rows = file.rowGroups().stream().mapToLong(RowGroup::getNum_rows).sum();
      if (rows != entry.getRows()) {
        throw new UnsupportedException(
            "It has %d rows, and its manifest says %d".formatted(rows, entry.getRows()));
      }
      file.read(file.rowGroups(), schema, table.names, constants, vectors, sink);
    } catch (UnsupportedException | InvalidInputException e) {

      throw new UnreadableException(entry.getLocation(), e);
    }
  }

  /** The file cannot be rewritten faithfully, but the others of its group may be. */
  static final class UnreadableException extends RuntimeException {
    private static final long serialVersionUID = 1;
    final String location;

    UnreadableException(String location, RuntimeException cause) {
      super(cause.getMessage(), cause);
      this.location = location;
    }
  }

  /** Its rows without the deleted ones. */
  RowSource live(LeafSchema schema, BitSet deleted) {
    return new RowSource() {
      @Override
      public long bytes() {
        return entry.getBytes();
      }

      @Override
      public void read(List<ColumnVector> vectors, LoadLimits limits, Sink sink)
          throws IOException {
        DataInput.this.read(
            schema,
            vectors,
            limits,
            (rows, position) -> {
              int first = vectors.get(0).rowCount() - rows;
              if (entry.hasFirstRowId()
                  && schema.schema().findField(MetadataColumns.ROW_ID.fieldId()) != null) {
                fillNulls(
                    vectors.get(schema.leaf(MetadataColumns.ROW_ID.fieldId()).index()),
                    first,
                    entry.getFirstRowId() + position,
                    1);
                fillNulls(
                    vectors.get(
                        schema
                            .leaf(MetadataColumns.LAST_UPDATED_SEQUENCE_NUMBER.fieldId())
                            .index()),
                    first,
                    entry.getSequenceNumber(),
                    0);
              }
              BitSet gone = deleted.get((int) position, (int) position + rows);
              if (!gone.isEmpty()) {
                vectors.forEach(vector -> vector.removeRows(first, gone));
              }
              sink.accept(rows - gone.cardinality());
            });
      }
    };
  }

  /**
   * A row inherits its lineage from its file, so it must be written out when the row leaves that
   * file.
   */
  private static void fillNulls(ColumnVector vector, int first, long start, long step) {
    byte[] nulls = vector.nullFlags();
    for (int row = first; row < vector.rowCount(); row++) {
      if (nulls[row] != 0) {
        nulls[row] = 0;
        vector.addToNullCount(-1);
        vector.values()[row] = start + step * (row - first);
      }
    }
  }
}
