package dev.cuvee.ingest.parquet;

import dev.cuvee.format.column.ByteStrings;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.limits.RowLimits;
import dev.cuvee.format.page.ChunkStream;
import dev.cuvee.format.page.LeafLayout;
import java.io.IOException;
import java.util.Arrays;

/** Moves one leaf's rows from another writer's chunk to a vector, and changes no value. */
final class LeafCopier {
  private final ChunkStream chunk;
  private final LeafLayout leaf;
  private final ColumnVector vector;
  private final boolean hasStrings;
  private final RowLimits limits;
  private long[] repetitions = new long[16];
  private long[] definitions = new long[16];

  /** For each entry of the chunk's dictionary, its place among the vector's strings plus one. */
  private int[] placesOfEntries = {};

  LeafCopier(ChunkStream chunk, LeafLayout leaf, ColumnVector vector, RowLimits limits) {
    this.chunk = chunk;
    this.leaf = leaf;
    this.vector = vector;
    this.hasStrings = vector.column().type().isByteString();
    this.limits = limits;
  }

  boolean isNested() {
    return vector.column().multiValue();
  }

  /** A vector that has been emptied has lost its strings. */
  void forgetEntriesIfEmptied() {
    if (hasStrings && vector.strings().size() == 0) {
      Arrays.fill(placesOfEntries, 0);
    }
  }

  /** For a flat leaf, whose block has that many rows left. */
  void copyFlat(int rows) {
    ColumnVector block = chunk.block();
    int from = chunk.position();
    if (block.nullCount() == 0) {
      int first = vector.extend(rows);
      System.arraycopy(block.values(), from, vector.values(), first, rows);
      translate(vector.values(), first, first + rows);
    } else {
      for (int slot = from; slot < from + rows; slot++) {
        if (block.isNull(slot)) {
          vector.addNull();
        } else {
          vector.addLong(valueAt(slot));
        }
      }
    }
    chunk.skip(rows);
  }

  /** Turns a block's cells into the vector's values, as {@link #valueAt} does for one. */
  private void translate(long[] cells, int from, int to) {
    ColumnVector entries = chunk.dictionary();
    if (entries != null && !hasStrings) {
      long[] numbers = entries.values();
      for (int at = from; at < to; at++) {
        cells[at] = numbers[(int) cells[at]];
      }
    } else if (entries != null) {
      for (int at = from; at < to; at++) {
        cells[at] = placeOf((int) cells[at], entries);
      }
    } else if (hasStrings) {
      ByteStrings strings = chunk.block().strings();
      for (int at = from; at < to; at++) {
        cells[at] = vector.strings().add(strings, (int) cells[at]);
      }
    }
  }

  /** Returns the row's size. */
  long copyNestedRow() throws IOException {
    if (chunk.repetition() != 0) {
      throw new IOException("a nested column begins in the middle of a row");
    }
    int slots = 0;
    int bytesBefore = vector.strings().byteCount();
    do {
      if (slots == repetitions.length) {
        limits.nestedValues().check(slots);
        repetitions = Arrays.copyOf(repetitions, 2 * slots);
        definitions = Arrays.copyOf(definitions, 2 * slots);
      }
      repetitions[slots] = chunk.repetition();
      definitions[slots] = chunk.definition();
      if (definitions[slots++] == leaf.maxDefinition()) {
        vector.addLong(valueAt(chunk.position()));
        limits.rowBytes().check((long) vector.strings().byteCount() - bytesBefore);
      }
      chunk.skip(1);
    } while (chunk.hasMore() && chunk.repetition() != 0);
    int row = vector.rowCount();
    vector.endList();
    vector.setLevels(row, leaf.levelsOf(repetitions, definitions, 0, slots));
    return vector.rowBytes(row);
  }

  private long valueAt(int slot) {
    long cell = chunk.block().values()[slot];
    ColumnVector entries = chunk.dictionary();
    if (entries == null) {
      return hasStrings ? vector.strings().add(chunk.block().strings(), (int) cell) : cell;
    }
    return hasStrings ? placeOf((int) cell, entries) : entries.values()[(int) cell];
  }

  private long placeOf(int code, ColumnVector entries) {
    if (placesOfEntries.length == 0) {
      placesOfEntries = new int[entries.rowCount()];
    }
    if (placesOfEntries[code] == 0) {
      placesOfEntries[code] =
          vector.strings().add(entries.strings(), (int) entries.values()[code]) + 1;
    }
    return placesOfEntries[code] - 1L;
  }
}
