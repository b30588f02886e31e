package dev.cuvee.format.page;

import dev.cuvee.format.column.Column;
import java.util.List;
import org.apache.parquet.format.Encoding;
import org.jspecify.annotations.Nullable;

/**
 * What a footer says about one column of one row group.
 *
 * @param levels the values and the nulls together
 * @param nulls in a multi-value column, also its empty lists and the nulls in its lists
 * @param storedBytes all pages with their headers, compressed
 * @param pageBytes the same, not compressed
 * @param stringBytes the length of all values of a byte string column, with every repeat
 * @param dictionaryBytes the stored size of the dictionary page that comes first, or 0 for none
 * @param bounds null if there are no values, or they are too long, or one is NaN
 */
public record ChunkInfo(
    ChunkForm form,
    long levels,
    long nulls,
    long storedBytes,
    long pageBytes,
    long stringBytes,
    int dictionaryBytes,
    int dictionarySize,
    @Nullable Bounds bounds) {

  public Column column() {
    return form.column();
  }

  public boolean hasDictionary() {
    return dictionaryBytes > 0;
  }

  public long values() {
    return levels - nulls;
  }

  /** The size of the values in a vector in which no rows share a string. */
  public long decodedBytes() {
    return levels * Long.BYTES + stringBytes;
  }

  Encoding valueEncoding() {
    return hasDictionary() ? Encoding.RLE_DICTIONARY : DirectValues.encodingOf(form);
  }

  public List<Encoding> encodings() {
    return hasDictionary()
        ? List.of(Encoding.RLE, Encoding.PLAIN, valueEncoding())
        : List.of(Encoding.RLE, valueEncoding());
  }

  /** Describes this chunk's pages followed by another's. Neither may have a dictionary. */
  public ChunkInfo followedBy(ChunkInfo next) {
    if (hasDictionary() || next.hasDictionary() || !form.equals(next.form)) {
      throw new IllegalArgumentException("Chunks of '" + column().name() + "' cannot be joined");
    }
    Bounds both;
    if (values() == 0 || next.values() == 0) {
      both = values() == 0 ? next.bounds : bounds;
    } else {
      both = bounds == null || next.bounds == null ? null : bounds.union(next.bounds);
    }
    return new ChunkInfo(
        form,
        levels + next.levels,
        nulls + next.nulls,
        storedBytes + next.storedBytes,
        pageBytes + next.pageBytes,
        stringBytes + next.stringBytes,
        0,
        0,
        both);
  }
}
