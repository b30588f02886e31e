package dev.cuvee.ingest.rows;

import dev.cuvee.format.text.BadValueException;
import java.io.IOException;
import java.util.List;

/** Loads a batch a column at a time, for as long as its rows are small and good. */
final class BatchLoader {
  /** No row of this size comes near a limit, so such rows need not be measured. */
  private static final long SMALL_ROW_CHARS = 1 << 16;

  private final List<ColumnLoader> fields;
  private final RowGroups groups;

  /** The fields that a file lacks take room too, so a wide table takes few rows at a time. */
  private final int mostRowsAtOnce;

  private long timesEmptied;

  /** {@code defaultChars} is the size of all the fields' default values. */
  BatchLoader(List<ColumnLoader> fields, RowGroups groups, long defaultChars) {
    this.fields = fields;
    this.groups = groups;
    long rowBytes = (long) Long.BYTES * fields.size() + defaultChars;
    mostRowsAtOnce = (int) Math.max(1, LoadLimits.BATCH_BYTES / rowBytes);
  }

  /** Returns how many rows it took. The rest go one by one, which also finds a bad row's place. */
  int add(Batch batch) throws IOException {
    int done = 0;
    while (done < batch.rows() && batch.mostRowChars() <= SMALL_ROW_CHARS) {
      if (timesEmptied != groups.timesEmptied()) {
        timesEmptied = groups.timesEmptied();
        fields.forEach(ColumnLoader::forgetEntries);
      }
      int count = Math.min(batch.rows() - done, Math.min(mostRowsAtOnce, groups.roomForRows()));
      long sharedBytes = 0;
      try {
        for (int field = 0; field < fields.size(); field++) {
          sharedBytes += fields.get(field).add(batch.columns().get(field), done, done + count);
        }
      } catch (BadValueException e) {
        groups.discardRow();
        break;
      }
      groups.keepRows(count, sharedBytes);
      done += count;
    }
    return done;
  }
}
