package dev.cuvee.format.filter;

import dev.cuvee.format.column.Column;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.page.Bounds;
import dev.cuvee.format.page.ChunkDecoder.Part;
import dev.cuvee.format.page.ChunkInfo;
import dev.cuvee.format.segment.StoredChunk;
import java.io.IOException;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What is known of a column in some rows that have not been read.
 *
 * @param bounds two values, between which all of the column's lie
 * @param dictionary every value that the column has
 * @param mayHold false for the text of a value that the column cannot have
 */
public record ColumnFacts(
    boolean mayBeNull,
    @Nullable ColumnVector bounds,
    @Nullable ColumnVector dictionary,
    Predicate<String> mayHold) {

  public static final ColumnFacts NONE = new ColumnFacts(true, null, null, text -> true);

  /** From the footer alone. */
  public static ColumnFacts ofStatistics(Column column, ChunkInfo chunk) {
    ColumnVector values = single(column);
    Bounds bounds = chunk.bounds();
    if (chunk.values() == 0) {
      return new ColumnFacts(true, null, values, text -> true);
    }
    if (bounds == null || bounds.type() != column.type()) {
      return NONE;
    }
    if (column.type().isByteString()) {
      values.addBytes(bounds.minBytes());
      values.addBytes(bounds.maxBytes());
    } else {
      values.addLong(bounds.minLong());
      values.addLong(bounds.maxLong());
    }
    return new ColumnFacts(chunk.nulls() > 0, values, null, text -> true);
  }

  /** Reads the dictionary, if the chunk has one. */
  public static ColumnFacts ofDictionary(Column column, StoredChunk chunk) throws IOException {
    ChunkInfo info = chunk.info();
    if (!info.hasDictionary() || column.multiValue() || !info.column().equals(column)) {
      return ofStatistics(column, info);
    }
    ColumnVector values = single(column);
    chunk.read(Part.DICTIONARY, values);
    return new ColumnFacts(info.nulls() > 0, null, values, text -> true);
  }

  static ColumnVector single(Column column) {
    return new ColumnVector(new Column(column.name(), column.type(), false, column.scale()));
  }
}
