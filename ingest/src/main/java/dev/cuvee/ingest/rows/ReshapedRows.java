package dev.cuvee.ingest.rows;

import com.google.common.collect.Sets;
import dev.cuvee.format.limits.Limit;
import dev.cuvee.format.limits.RowBudget;
import dev.cuvee.format.text.BadValueException;
import dev.cuvee.format.text.Coercions;
import dev.cuvee.format.text.TextOptions;
import dev.cuvee.format.text.Values;
import dev.cuvee.format.transform.Reshaping;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Takes all of a file's columns, and passes on the rows that the table's {@link Reshaping} makes.
 */
public final class ReshapedRows implements RowSink {
  private static final Limit NAMES =
      Limit.fixed("the count of flattened names", LoadLimits.COLUMNS, "columns");

  private final Reshaping reshaping;
  private final RowSink rows;
  private final TextOptions options;
  private final Coercions coercions;
  private final RowBudget budget;
  private final RowBudget nameChars;
  private final List<String> fileNames = new ArrayList<>();
  private final Map<String, Integer> columnByName = new HashMap<>();
  private final Map<String, @Nullable Object> record = new LinkedHashMap<>();

  /** The record's untyped cells. Those that pass unchanged may still be split into lists. */
  private final Set<Object> cells = Sets.newIdentityHashSet();

  private @Nullable String fault;

  private ReshapedRows(Reshaping reshaping, RowSink rows, TextOptions options, LoadLimits limits) {
    this.reshaping = reshaping;
    this.rows = rows;
    this.options = options;
    coercions = new Coercions(options);
    budget = new RowBudget(limits.row());
    nameChars = budget.fresh();
  }

  public static RowSink before(
      RowSink rows, Reshaping reshaping, TextOptions options, LoadLimits limits) {
    return reshaping.isEmpty() ? rows : new ReshapedRows(reshaping, rows, options, limits);
  }

  @Override
  public @Nullable ColumnMatcher matcher() {
    return null;
  }

  @Override
  public int[] bind(List<String> names) {
    return names.stream().mapToInt(this::bindKey).toArray();
  }

  @Override
  public int bindKey(String key) {
    fileNames.add(key.strip());
    NAMES.check(fileNames.size());
    return fileNames.size() - 1;
  }

  @Override
  public void separatedBy(char delimiter) {
    rows.separatedBy(delimiter);
  }

  @Override
  public void set(int column, char[] text, int from, int to) {
    String cell = new String(text, from, to - from);
    cells.add(cell);
    setValue(column, cell);
  }

  @Override
  public void setNumeral(int column, char[] text, int from, int to) {
    String numeral = new String(text, from, to - from);
    boolean isFinite = Character.isDigit(text[to - 1]);
    setValue(column, isFinite ? Values.narrow(new BigDecimal(numeral)) : Values.numeral(numeral));
  }

  @Override
  public void setValue(int column, Object value) {
    String name = fileNames.get(column);
    if (!value.equals(options.nullText()) && record.put(name, value) != null) {
      reject(ColumnMatcher.clash(name, name));
    }
  }

  @Override
  public void reject(String cause) {
    fault = cause;
  }

  @Override
  public void endRow(long line, long number) throws IOException {
    try {
      if (fault == null) {
        reshaping.apply(record, coercions, budget.fresh(), row -> pass(row, line, number));
      }
    } catch (BadValueException e) {
      fault = String.valueOf(e.getMessage());
    }
    if (fault != null) {
      rows.reject(fault);
      rows.endRow(line, number);
    }
    fault = null;
    record.clear();
    cells.clear();
  }

  private void pass(Map<String, @Nullable Object> row, long line, long number) throws IOException {
    Map<Integer, String> nameByColumn = new HashMap<>();
    for (Map.Entry<String, @Nullable Object> entry : row.entrySet()) {
      Object value = entry.getValue();
      int column = value == null ? ColumnMatcher.NONE : columnOf(entry.getKey(), value);
      if (value == null || column == ColumnMatcher.NONE) {
        continue;
      }
      String other = nameByColumn.put(column, entry.getKey());
      if (other != null) {
        rows.reject(ColumnMatcher.clash(other, entry.getKey()));
      } else if (value instanceof String text && cells.contains(text)) {
        rows.set(column, text.toCharArray(), 0, text.length());
      } else {
        rows.setValue(column, value);
      }
    }
    rows.endRow(line, number);
  }

  /**
   * An object or a list that no field takes has been taken apart, so it is not reported as lost.
   */
  private int columnOf(String name, Object value) {
    Integer known = columnByName.get(name);
    if (known != null) {
      return known;
    }
    NAMES.check(columnByName.size() + 1L);
    nameChars.addChars(name.length());
    ColumnMatcher wanted = rows.matcher();
    boolean isTakenApart =
        reshaping.flattening() != null
            && (value instanceof Map || reshaping.flattening().unnested().contains(name))
            && wanted != null
            && !wanted.has(name);
    int column = isTakenApart ? ColumnMatcher.NONE : rows.bindKey(name);
    columnByName.put(name, column);
    return column;
  }

  @Override
  public boolean hasEnough() {
    return rows.hasEnough();
  }
}
