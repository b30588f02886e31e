package dev.cuvee.engine.output;

import dev.cuvee.format.column.Column;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.segment.EncodedChunk;
import dev.cuvee.format.segment.HelperValues.RowReader;
import dev.cuvee.format.segment.SegmentSchema;
import dev.cuvee.format.segment.StoredChunk;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Makes one column of one output row group. Most of a merge's time is zstd's, so stored pages are
 * taken as they are wherever encoding them again would give much the same.
 */
record ChunkAssembler(SegmentSchema schema, Column column, List<Slice> slices, boolean maySplice) {
  /** Smaller pages compress worse, and are slower to read, than one made of many. */
  private static final int FEWEST_SPLICED_ROWS = 8192;

  private static final int MOST_STRINGS_PER_VALUE = 32;

  /** An empty helper gets its totals later, when the other columns have theirs. */
  EncodedChunk assemble(ColumnVector scratch) throws IOException {
    int rows = slices.stream().mapToInt(Slice::rows).sum();
    EncodedChunk chunk = pages(scratch.reset(column));
    if (chunk.isEmptyHelper()) {
      return chunk;
    }
    RowReader reader = readerOf(schema, slices);
    // Unless pages were copied, the scratch vector still holds the whole column.
    boolean isAtHand = scratch.rowCount() == rows;
    return chunk.withHelperTotals(
        name -> isAtHand && name.equals(column.name()) ? scratch : reader.read(name));
  }

  static RowReader readerOf(SegmentSchema schema, List<Slice> slices) {
    int rows = slices.stream().mapToInt(Slice::rows).sum();
    return schema.rowReader(rows, vector -> read(slices, vector));
  }

  private static void read(List<Slice> some, ColumnVector vector) throws IOException {
    // The empty vector grows once, and not for each slice.
    vector.extend(some.stream().mapToInt(Slice::rows).sum());
    vector.clear();
    for (Slice slice : some) {
      slice.read(vector);
    }
  }

  private EncodedChunk pages(ColumnVector scratch) throws IOException {
    StoredChunk whole = maySplice && slices.size() == 1 ? slices.get(0).stored(column) : null;
    if (whole != null) {
      return EncodedChunk.copyOf(schema, whole, slices.get(0).rows(), scratch);
    }
    long spliceable = 0;
    long rest = 0;
    for (Slice slice : slices) {
      if (spliceable(slice) != null) {
        spliceable += slice.rows();
      } else {
        rest += slice.rows();
      }
    }
    return spliceable > rest ? splice(scratch) : encode(slices, true, scratch);
  }

  private @Nullable StoredChunk spliceable(Slice slice) {
    StoredChunk chunk =
        maySplice && slice.rows() >= FEWEST_SPLICED_ROWS ? slice.stored(column) : null;
    return chunk == null || chunk.info().hasDictionary() ? null : chunk;
  }

  private EncodedChunk splice(ColumnVector scratch) throws IOException {
    List<EncodedChunk> parts = new ArrayList<>();
    int unencoded = 0;
    for (int i = 0; i <= slices.size(); i++) {
      StoredChunk chunk = i < slices.size() ? spliceable(slices.get(i)) : null;
      if ((chunk != null || i == slices.size()) && unencoded < i) {
        parts.add(encode(slices.subList(unencoded, i), false, scratch));
      }
      if (chunk != null) {
        parts.add(EncodedChunk.copyOf(schema, chunk, slices.get(i).rows(), scratch));
        unencoded = i + 1;
      }
    }
    return parts.stream().reduce(EncodedChunk::followedBy).orElseThrow();
  }

  private EncodedChunk encode(List<Slice> some, boolean allowDictionary, ColumnVector scratch)
      throws IOException {
    read(some, scratch.reset(column));
    return EncodedChunk.of(schema, withFewStrings(scratch), allowDictionary);
  }

  /**
   * Encoding takes time for every string of a vector, used or not. Many small segments would each
   * pay for the whole of a shared dictionary, so they copy out their own strings.
   */
  private ColumnVector withFewStrings(ColumnVector vector) {
    if (vector.strings().size() <= (long) MOST_STRINGS_PER_VALUE * vector.valueCount()) {
      return vector;
    }
    long copiedBytes =
        Arrays.stream(vector.values(), 0, vector.valueCount())
            .map(index -> vector.strings().length((int) index))
            .sum();
    if (copiedBytes > vector.strings().byteCount()) {
      return vector;
    }
    ColumnVector own = new ColumnVector(column);
    own.addRows(vector, 0, vector.rowCount());
    return own;
  }
}
