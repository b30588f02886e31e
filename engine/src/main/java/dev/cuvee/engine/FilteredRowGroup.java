package dev.cuvee.engine;

import dev.cuvee.engine.input.MergeInput;
import dev.cuvee.engine.output.Slice;
import dev.cuvee.format.column.Column;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.filter.ColumnFacts;
import dev.cuvee.format.filter.RowFilter;
import dev.cuvee.format.segment.Ledger;
import dev.cuvee.format.segment.StoredChunk;
import dev.cuvee.format.segment.StoredRowGroup;
import java.io.IOException;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An input row group without its dropped rows. The others stay in their order. */
record FilteredRowGroup(MergeInput input, StoredRowGroup group, BitSet dropped) implements Slice {
  /** Reads as little as it can: statistics, then dictionaries, then the filter's columns. */
  static FilteredRowGroup keeping(RowFilter filter, MergeInput input, StoredRowGroup group)
      throws IOException {
    BitSet dropped = new BitSet();
    if (!filter.matchesAll(column -> statistics(group, column))
        && !matchesAllByDictionaries(filter, input, group)) {
      boolean[] kept = input.matches(filter, group);
      for (int row = 0; row < kept.length; row++) {
        if (!kept[row]) {
          dropped.set(row);
        }
      }
    }
    return new FilteredRowGroup(input, group, dropped);
  }

  private static ColumnFacts statistics(StoredRowGroup group, Column column) {
    StoredChunk chunk = group.chunk(column.name());
    return chunk == null ? ColumnFacts.NONE : ColumnFacts.ofStatistics(column, chunk.info());
  }

  private static boolean matchesAllByDictionaries(
      RowFilter filter, MergeInput input, StoredRowGroup group) throws IOException {
    Map<Column, ColumnFacts> facts = new HashMap<>();
    for (String name : filter.columns()) {
      Column column = input.asStored(name).column();
      StoredChunk chunk = group.chunk(name);
      if (chunk != null) {
        facts.put(column, ColumnFacts.ofDictionary(column, chunk));
      }
    }
    return filter.matchesAll(column -> facts.getOrDefault(column, ColumnFacts.NONE));
  }

  Ledger droppedLedger() throws IOException {
    if (dropped.isEmpty()) {
      return Ledger.EMPTY;
    }
    BitSet kept = (BitSet) dropped.clone();
    kept.flip(0, group.rows());
    return input
        .outputSchema()
        .ledgerOf(dropped.cardinality(), new FilteredRowGroup(input, group, kept)::read);
  }

  @Override
  public int rows() {
    return group.rows() - dropped.cardinality();
  }

  @Override
  public long decodedBytes() {
    return Math.max(1, input.decodedBytes(group) / group.rows()) * rows();
  }

  @Override
  public Slice subSlice(int from, int to) {
    BitSet outside = (BitSet) dropped.clone();
    int row = dropped.nextClearBit(0);
    for (int kept = 0; row < group.rows(); kept++, row = dropped.nextClearBit(row + 1)) {
      outside.set(row, kept < from || kept >= to);
    }
    return new FilteredRowGroup(input, group, outside);
  }

  @Override
  public void read(ColumnVector vector) throws IOException {
    int first = vector.rowCount();
    input.source(vector.column()).read(group, vector);
    if (!dropped.isEmpty()) {
      vector.removeRows(first, dropped);
    }
  }

  @Override
  public @Nullable StoredChunk stored(Column column) {
    StoredChunk chunk = dropped.isEmpty() ? input.source(column).stored(group) : null;
    return chunk != null && chunk.info().form().equals(input.outputSchema().layout().formOf(column))
        ? chunk
        : null;
  }
}
