package dev.cuvee.engine.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.HashFunction;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import dev.cuvee.format.column.Column;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.segment.StoredChunk;
import dev.cuvee.format.segment.StoredRowGroup;
import dev.cuvee.format.time.Micros;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A hidden column that tells rows apart by the values that a dedup erased, so that no dedup takes
 * distinct events for duplicates. It is a sum of one hash per value and a null adds nothing, so it
 * is the same whether the columns were erased at once or level by level.
 *
 * @param erasing the columns that this merge erases, as they are stored
 */
record ErasedFingerprints(List<FieldSource> erasing) implements ColumnSource {
  static final Column COLUMN = Column.of("$erased", DataType.LONG);

  private static final HashFunction HASH = Hashing.murmur3_128();

  @Override
  public Column column() {
    return COLUMN;
  }

  @Override
  public @Nullable StoredChunk stored(StoredRowGroup group) {
    return erasing.isEmpty() ? group.chunk(COLUMN.name()) : null;
  }

  @Override
  public void read(StoredRowGroup group, ColumnVector vector) throws IOException {
    int first = vector.rowCount();
    FieldSource.orElse(COLUMN, filler -> filler.addLong(0)).read(group, vector);
    for (FieldSource source : erasing) {
      ColumnVector values = source.readAll(group);
      for (int row = 0; row < group.rows(); row++) {
        vector.values()[first + row] += values.isNull(row) ? 0 : hash(values, row);
      }
    }
  }

  private static long hash(ColumnVector values, int row) {
    Hasher hasher = HASH.newHasher().putString(values.column().name(), UTF_8);
    for (int i = values.firstValue(row); i < values.firstValue(row + 1); i++) {
      if (values.column().type().isByteString()) {
        byte[] bytes = values.getBytes(i);
        hasher.putInt(bytes.length).putBytes(bytes);
      } else {
        // Format 1 hashed milliseconds, and its fingerprints must still match.
        hasher.putLong(values.asLong(i));
        if (values.column().type() == DataType.TIMESTAMP
            && values.values()[i] % Micros.PER_MILLI != 0) {
          hasher.putLong(values.values()[i]);
        }
      }
    }
    byte[] levels = values.levels(row);
    if (levels != null) {
      hasher.putBytes(levels);
    }
    return hasher.hash().asLong();
  }

  @Override
  public Extent extent(StoredRowGroup group) {
    return Extent.unbounded(false, (long) group.rows() * Long.BYTES);
  }
}
