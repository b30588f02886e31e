package dev.cuvee.engine.input;

import dev.cuvee.format.page.Bounds;
import dev.cuvee.format.page.ChunkInfo;
import dev.cuvee.format.schema.DataType;

/**
 * What is known of a column's values before any is read.
 *
 * @param min with {@code max}, bounds on whole numbers; for other types, those of a long
 * @param bytes the size of the values in a vector
 */
public record Extent(boolean hasNulls, boolean hasValues, long min, long max, long bytes) {
  /** Of counts, which are never null. */
  public static final Extent COUNTS = unbounded(false, 0);

  static Extent ofNulls(long rows) {
    return new Extent(rows > 0, false, Long.MAX_VALUE, Long.MIN_VALUE, rows * Long.BYTES);
  }

  static Extent unbounded(boolean hasNulls, long bytes) {
    return new Extent(hasNulls, true, Long.MIN_VALUE, Long.MAX_VALUE, bytes);
  }

  static Extent of(ChunkInfo chunk, DataType readAs) {
    if (chunk.values() == 0) {
      return ofNulls(chunk.nulls());
    }
    long bytes = chunk.decodedBytes();
    Bounds bounds = chunk.bounds();
    return bounds == null || readAs.isByteString() || readAs.isFloating()
        ? unbounded(chunk.nulls() > 0, bytes)
        : new Extent(chunk.nulls() > 0, true, bounds.minLong(), bounds.maxLong(), bytes);
  }

  /** These values, where some of them are replaced by those of the other. */
  public Extent with(Extent other) {
    return new Extent(
        hasNulls, hasValues, Math.min(min, other.min), Math.max(max, other.max), bytes);
  }

  Extent plus(Extent other) {
    return new Extent(
        hasNulls || other.hasNulls,
        hasValues || other.hasValues,
        Math.min(min, other.min),
        Math.max(max, other.max),
        bytes + other.bytes);
  }
}
