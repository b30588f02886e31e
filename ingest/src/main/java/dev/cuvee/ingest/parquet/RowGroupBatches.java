package dev.cuvee.ingest.parquet;

import dev.cuvee.format.limits.OverLimitException;
import dev.cuvee.format.limits.RowBudget;
import dev.cuvee.format.page.ChunkStream;
import dev.cuvee.format.page.ParquetField;
import dev.cuvee.ingest.parquet.RowAssembler.Leaf;
import dev.cuvee.ingest.rows.Batch;
import dev.cuvee.ingest.rows.InputFile;
import dev.cuvee.ingest.rows.LoadLimits;
import dev.cuvee.ingest.rows.SourceColumn;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.parquet.format.RowGroup;
import org.jspecify.annotations.Nullable;

/** Cuts the wanted columns of one row group into batches. */
final class RowGroupBatches {

  /** About what a value of a list or a record takes as a Java object. */
  private static final int NESTED_VALUE_BYTES = 48;

  private static final int MOST_ROWS = 4096;

  private record NestedColumn(ParquetField field, List<@Nullable Object> values) {}

  private final Map<Integer, ParquetField> columns;
  private final LoadLimits limits;
  private final RowBudget budget;
  private final Map<Integer, Leaf> leaves = new HashMap<>();
  private final RowAssembler assembler;
  private long rowsLeft;
  private long record;

  /** The columns are keyed by the numbers that the sink gave them. */
  RowGroupBatches(
      InputFile file,
      ParquetFile parquet,
      RowGroup group,
      Map<Integer, ParquetField> columns,
      long firstRecord,
      LoadLimits limits) {
    this.columns = columns;
    this.limits = limits;
    budget = new RowBudget(limits.row());
    assembler = new RowAssembler(this::leaf, budget);
    rowsLeft = group.getNum_rows();
    record = firstRecord;
    List<ParquetField> wanted = columns.values().stream().flatMap(ParquetField::leaves).toList();
    Iterator<ChunkStream> chunks = parquet.open(group, wanted).iterator();
    for (ParquetField leaf : wanted) {
      leaves.put(leaf.firstLeaf(), new Leaf(chunks.next(), new LeafMeaning(leaf, file, budget)));
    }
  }

  boolean hasNext() {
    return rowsLeft > 0;
  }

  Batch next() throws IOException {
    int rows = (int) Math.min(MOST_ROWS, rowsLeft);
    long flatChars = 0;
    Map<Integer, SourceColumn> batch = new LinkedHashMap<>();
    List<NestedColumn> nested = new ArrayList<>();
    List<ChunkStream> flat = new ArrayList<>();
    try {
      for (Map.Entry<Integer, ParquetField> column : columns.entrySet()) {
        ParquetField field = column.getValue();
        if (field.isLeaf() && !field.isRepeated()) {
          Leaf leaf = leaf(field.firstLeaf());
          rows = Math.min(rows, leaf.chunk().available());
          flatChars += leaf.chunk().longest();
          flat.add(leaf.chunk());
          batch.put(column.getKey(), leaf.rest());
        } else {
          List<@Nullable Object> values = new ArrayList<>();
          nested.add(new NestedColumn(field, values));
          batch.put(column.getKey(), new SourceColumn.Nested(values));
        }
      }
    } catch (OverLimitException e) {
      throw e.at("record " + record);
    }
    long nestedChars = 0;
    long nestedBytes = 0;
    for (int row = 0; row < rows && !nested.isEmpty(); row++) {
      assemble(nested, record + row);
      nestedChars = Math.max(nestedChars, budget.chars());
      nestedBytes += budget.chars() + NESTED_VALUE_BYTES * (budget.nestedValues() + nested.size());
      rows = nestedBytes < LoadLimits.BATCH_BYTES ? rows : row + 1;
    }
    for (ChunkStream chunk : flat) {
      chunk.skip(rows);
    }
    Batch result = new Batch(batch, rows, record, flatChars + nestedChars, limits.row());
    record += rows;
    rowsLeft -= rows;
    for (Leaf leaf : rowsLeft == 0 ? leaves.values() : List.<Leaf>of()) {
      ParquetFile.checkUsedUp(leaf.chunk());
    }
    return result;
  }

  private void assemble(List<NestedColumn> nested, long number) throws IOException {
    budget.reset();
    try {
      for (NestedColumn column : nested) {
        column.values().add(assembler.next(column.field()));
      }
    } catch (OverLimitException e) {
      throw e.at("record " + number);
    }
  }

  private Leaf leaf(int index) {
    return Objects.requireNonNull(leaves.get(index));
  }
}
