package dev.cuvee.ingest.rows;

import dev.cuvee.format.limits.Limit;
import dev.cuvee.format.limits.OverLimitException;
import dev.cuvee.format.text.BadValueException;
import java.io.IOException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Loads a batch a column at a time, for as long as its rows are small and good. Only the columns
 * that a transform or the filter touches go row by row, and they go first.
 */
final class BatchLoader {
  /** No row of this size comes near a limit, so such rows need not be measured. */
  private static final Limit SMALL_ROW = Limit.fixed("a row", 1 << 16, "characters");

  private final List<ColumnLoader> fields;
  private final RowGroups groups;
  private final RowFormulas formulas;
  private final @Nullable String nullText;
  private final int[] touched;

  /** The fields that a file lacks take room too, so a wide table takes few rows at a time. */
  private final int mostRowsAtOnce;

  private long timesEmptied;
  private long filteredRows;

  /** {@code defaultChars} is the size of all the fields' default values. */
  BatchLoader(
      List<ColumnLoader> fields,
      RowFormulas formulas,
      @Nullable String nullText,
      RowGroups groups,
      long defaultChars) {
    this.formulas = formulas;
    this.nullText = nullText;
    this.touched = IntStream.range(0, formulas.columnCount()).filter(formulas::touches).toArray();
    this.fields = fields;
    this.groups = groups;
    long rowBytes = (long) Long.BYTES * fields.size() + defaultChars;
    mostRowsAtOnce = (int) Math.max(1, LoadLimits.BATCH_BYTES / rowBytes);
  }

  /** Returns how many rows it took. The rest go one by one, which also finds a bad row's place. */
  int add(Batch batch) throws IOException {
    int done = 0;
    while (done < batch.rows() && batch.mostRowChars() <= SMALL_ROW.max()) {
      if (timesEmptied != groups.timesEmptied()) {
        timesEmptied = groups.timesEmptied();
        fields.forEach(ColumnLoader::forgetEntries);
      }
      int count = Math.min(batch.rows() - done, Math.min(mostRowsAtOnce, groups.roomForRows()));
      BitSet dropped = new BitSet();
      long sharedBytes = 0;
      try {
        count = formulas.isEmpty() ? count : addTouched(batch, done, count, dropped);
        for (int field = 0; field < fields.size(); field++) {
          if (!formulas.touches(field)) {
            sharedBytes += fields.get(field).add(batch.columns().get(field), done, done + count);
            if (!dropped.isEmpty()) {
              fields.get(field).vector.removeRows(groups.openRows(), dropped);
            }
          }
        }
      } catch (BadValueException | OverLimitException e) {
        formulas.endRow();
        groups.discardRow();
        break;
      }
      filteredRows += dropped.cardinality();
      groups.keepRows(count - dropped.cardinality(), sharedBytes);
      done += count;
    }
    return done;
  }

  long filteredRows() {
    return filteredRows;
  }

  /** Returns how many rows it took, which is fewer if the formulas build large values. */
  private int addTouched(Batch batch, int from, int count, BitSet dropped) {
    SourceColumn[] sources =
        Arrays.stream(touched).mapToObj(batch.columns()::get).toArray(SourceColumn[]::new);
    int kept = groups.openRows();
    int row = 0;
    for (long built = 0; row < count && built < LoadLimits.BATCH_BYTES; row++) {
      for (int i = 0; i < touched.length; i++) {
        set(touched[i], sources[i] == null ? null : sources[i].value(from + row));
      }
      boolean drops =
          formulas.apply(
              kept,
              (column, value, failure) -> {
                throw failure;
              });
      long size = formulas.endRow();
      SMALL_ROW.check(size);
      built += size;
      for (int i = 0; i < touched.length && touched[i] < fields.size(); i++) {
        ColumnLoader loader = fields.get(touched[i]);
        if (drops) {
          loader.vector.truncate(kept);
        } else if (loader.vector.rowCount() == kept) {
          loader.field.addMissing();
        }
      }
      dropped.set(row, drops);
      kept += drops ? 0 : 1;
    }
    return row;
  }

  private void set(int column, @Nullable Object value) {
    if (value != null && column < fields.size()) {
      fields.get(column).addIfPresent(value);
    } else if (value != null && !value.equals(nullText)) {
      formulas.setUnstored(column, value);
    }
  }
}
