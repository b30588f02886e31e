package dev.cuvee.ingest.rows;

import dev.cuvee.format.limits.OverLimitException;
import dev.cuvee.format.limits.RowBudget;
import dev.cuvee.format.limits.RowLimits;
import dev.cuvee.format.text.Values;
import java.io.IOException;
import java.time.temporal.Temporal;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Some rows of a file that is stored by column. It is valid until the reader reads on.
 *
 * @param columns by the numbers that {@link RowSink#bind} gave them, in the file's order
 * @param firstRecord counts from 1
 * @param mostRowChars no row has more text than this
 */
public record Batch(
    Map<Integer, SourceColumn> columns,
    int rows,
    long firstRecord,
    long mostRowChars,
    RowLimits limits) {

  Batch withConstants(Map<Integer, String> texts) {
    Map<Integer, SourceColumn> all = new LinkedHashMap<>(columns);
    texts.forEach((column, text) -> all.put(column, new SourceColumn.Constant(text)));
    return new Batch(all, rows, firstRecord, mostRowChars, limits);
  }

  /** Hands over the rows from {@code from} on, one by one. */
  void giveRows(int from, RowSink sink) throws IOException {
    RowBudget budget = new RowBudget(limits);
    for (int row = from; row < rows && !sink.hasEnough(); row++) {
      try {
        budget.reset();
        for (Map.Entry<Integer, SourceColumn> column : columns.entrySet()) {
          Object value = column.getValue().value(row);
          if (value != null) {
            budget.addChars(
                value instanceof Number || value instanceof Temporal ? 0 : Values.size(value));
            sink.setValue(column.getKey(), value);
          }
        }
        sink.endRow(0, firstRecord + row);
      } catch (OverLimitException e) {
        throw e.at("record " + (firstRecord + row));
      }
    }
  }
}
