package dev.cuvee.ingest.rows;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Adds the columns of a file's {@link HivePartition} to each of its rows, in any format. If the
 * file has a column of the same name, the file's values are kept. A file that has none of the
 * table's columns gets none from its folders either, so that it is still refused.
 */
public final class FolderColumns implements RowSink {
  private static final class FolderValue {
    final int column;
    final String value;

    /** Whether the current row has its own value, as a JSON object may. */
    boolean isInRow;

    FolderValue(int column, String value) {
      this.column = column;
      this.value = value;
    }
  }

  private final RowSink rows;
  private final Map<String, String> unbound;
  private final List<FolderValue> folderValues = new ArrayList<>();

  /**
   * Whether the file has no header. Only then can a row have its own value for a folder's column.
   */
  private boolean isBoundByKey;

  private FolderColumns(HivePartition partition, RowSink rows) {
    this.rows = rows;
    this.unbound = new LinkedHashMap<>(partition.columns());
    if (isWanted(List.of(HivePartition.TIME))) {
      partition.time().ifPresent(time -> unbound.putIfAbsent(HivePartition.TIME, time));
    }
  }

  public static RowSink addedTo(RowSink rows, HivePartition partition) {
    return partition.isEmpty() ? rows : new FolderColumns(partition, rows);
  }

  private boolean isWanted(List<String> names) {
    ColumnMatcher matcher = rows.matcher();
    return matcher == null
        || Arrays.stream(matcher.match(names)).anyMatch(column -> column != ColumnMatcher.NONE);
  }

  @Override
  public @Nullable ColumnMatcher matcher() {
    return rows.matcher();
  }

  @Override
  public boolean takesApart(String name, boolean isStruct) {
    return rows.takesApart(name, isStruct);
  }

  @Override
  public void separatedBy(char delimiter) {
    rows.separatedBy(delimiter);
  }

  @Override
  public int[] bind(List<String> names) {
    if (!isWanted(names)) {
      return rows.bind(names);
    }
    ColumnMatcher inFile = new ColumnMatcher(names);
    unbound.keySet().removeIf(key -> inFile.has(key));
    List<String> all = new ArrayList<>(names);
    all.addAll(unbound.keySet());
    int[] columns = rows.bind(all);
    int index = names.size();
    for (String value : unbound.values()) {
      add(columns[index++], value);
    }
    unbound.clear();
    return Arrays.copyOf(columns, names.size());
  }

  @Override
  public int bindKey(String key) {
    int column = rows.bindKey(key);
    if (!isBoundByKey && column != ColumnMatcher.NONE) {
      isBoundByKey = true;
      unbound.forEach((name, value) -> add(rows.bindKey(name), value));
    }
    return column;
  }

  private void add(int column, String value) {
    if (column != ColumnMatcher.NONE && !value.isEmpty()) {
      // Two spellings of one key share a column, and the inner folder counts.
      folderValues.removeIf(outer -> outer.column == column);
      folderValues.add(new FolderValue(column, value));
    }
  }

  @Override
  public void set(int column, char[] text, int from, int to) {
    markInRow(column);
    rows.set(column, text, from, to);
  }

  @Override
  public void setNumeral(int column, char[] text, int from, int to) {
    markInRow(column);
    rows.setNumeral(column, text, from, to);
  }

  @Override
  public void setText(int column, char[] text, int from, int to) {
    markInRow(column);
    rows.setText(column, text, from, to);
  }

  @Override
  public void setValue(int column, Object value) {
    markInRow(column);
    rows.setValue(column, value);
  }

  private void markInRow(int column) {
    if (isBoundByKey) {
      for (FolderValue folderValue : folderValues) {
        folderValue.isInRow |= folderValue.column == column;
      }
    }
  }

  @Override
  public void addBatch(Batch batch) throws IOException {
    Map<Integer, String> texts = new LinkedHashMap<>();
    folderValues.forEach(each -> texts.put(each.column, each.value));
    rows.addBatch(batch.withConstants(texts));
  }

  @Override
  public void reject(String cause) {
    rows.reject(cause);
  }

  @Override
  public void endRow(long line, long record) throws IOException {
    for (FolderValue folderValue : folderValues) {
      if (!folderValue.isInRow) {
        rows.setValue(folderValue.column, folderValue.value);
      }
      folderValue.isInRow = false;
    }
    rows.endRow(line, record);
  }

  @Override
  public boolean hasEnough() {
    return rows.hasEnough();
  }
}
