package dev.cuvee.ingest.rows;

import dev.cuvee.format.limits.Limits;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.text.Values;
import java.math.BigDecimal;
import java.time.temporal.Temporal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the first rows of some files, whatever their columns are. CSV and JSON are read to the end,
 * because a single late cell, such as {@code 007} or {@code 13/04/2024}, can decide a column's
 * type.
 */
public final class Sampler implements RowSink {
  /** A file that declares its types need only show some values of each column. */
  private static final int ROWS_OF_LATER_TYPED_FILES = 100;

  /** A column with more shapes than this holds free text. */
  private static final int MAX_SHAPES = 2_000;

  private static final int MAX_LATER_CHARS = 1_000;
  private static final int BYTES_PER_STRING = 50;

  /** For the first rows, and as much again for the later values. */
  private final long maxBytes = Runtime.getRuntime().maxMemory() / 16;

  private final int maxRows;
  private final List<Seen> columns = new ArrayList<>();
  private final List<Cell> row = new ArrayList<>();
  private @Nullable String rowFault;
  private @Nullable String firstFault;
  private int firstRows;
  private long rows;
  private long bytes;
  private boolean isFull;
  private boolean usesOtherDelimiter;
  private @Nullable CurrentFile file;

  public Sampler(int maxRows) {
    this.maxRows = maxRows;
  }

  private record Cell(Seen column, Object value) {}

  private static final class CurrentFile {
    final InputFile input;
    final ColumnMatcher earlierColumns;
    final Map<String, Integer> columnOfKey = new HashMap<>();
    long rows;
    boolean isText;

    CurrentFile(InputFile input, ColumnMatcher earlierColumns) {
      this.input = input;
      this.earlierColumns = earlierColumns;
    }
  }

  private static final class Seen {
    final String name;
    final List<String> values = new ArrayList<>();
    final List<String> laterValues = new ArrayList<>();
    final Set<Integer> shapes = new HashSet<>();
    @Nullable DataType type;
    boolean hasLists;
    long filledRows;

    Seen(String name) {
      this.name = name;
    }

    void widenTo(DataType other) {
      if (type == null || type == other || other == DataType.JSON) {
        type = other;
      } else if (type != DataType.JSON) {
        type = type.isNumeric() && other.isNumeric() ? DataType.DOUBLE : DataType.STRING;
      }
    }

    boolean lacksShapeOf(char[] text, int from, int to) {
      return shapes.size() < MAX_SHAPES && !shapes.contains(CellShape.of(text, from, to));
    }
  }

  private static DataType typeOf(Object value) {
    if (value instanceof Long) {
      return DataType.LONG;
    } else if (value instanceof BigDecimal) {
      return DataType.BIG_DECIMAL;
    } else if (value instanceof Number) {
      return value instanceof Float ? DataType.FLOAT : DataType.DOUBLE;
    } else if (value instanceof Boolean) {
      return DataType.BOOLEAN;
    } else if (value instanceof Temporal) {
      return DataType.TIMESTAMP;
    } else if (value instanceof byte[]) {
      return DataType.BYTES;
    }
    return value instanceof String ? DataType.STRING : DataType.JSON;
  }

  /** Call before each file. Its columns are matched to the earlier files' as a load would. */
  public void begin(InputFile input) {
    List<String> names = columns.stream().map(seen -> seen.name).toList();
    file = new CurrentFile(input, new ColumnMatcher(names));
    row.clear();
  }

  private CurrentFile file() {
    return Objects.requireNonNull(file);
  }

  public List<SampledColumn> columns() {
    return columns.stream()
        .map(
            seen ->
                new SampledColumn(
                    seen.name,
                    seen.type == DataType.STRING && !seen.hasLists ? null : seen.type,
                    seen.hasLists && seen.type != DataType.JSON,
                    List.copyOf(seen.values),
                    List.copyOf(seen.laterValues),
                    seen.filledRows < rows))
        .toList();
  }

  /** How many rows the columns' {@code values} come from. */
  public int firstRows() {
    return firstRows;
  }

  /** The refusal of the first malformed row. Such rows are left out of the sample. */
  public @Nullable String firstFault() {
    return firstFault;
  }

  /** Whether some file separates its cells by something other than a comma. */
  public boolean usesOtherDelimiter() {
    return usesOtherDelimiter;
  }

  @Override
  public void separatedBy(char delimiter) {
    file().isText = true;
    usesOtherDelimiter |= delimiter != ',';
  }

  @Override
  public @Nullable ColumnMatcher matcher() {
    return null;
  }

  @Override
  public int[] bind(List<String> names) {
    int[] matches = file().earlierColumns.match(names);
    for (int i = 0; i < matches.length; i++) {
      matches[i] = matches[i] == ColumnMatcher.NONE ? addColumn(names.get(i)) : matches[i];
    }
    return matches;
  }

  @Override
  public int bindKey(String key) {
    file().isText = true;
    return file()
        .columnOfKey
        .computeIfAbsent(
            key.strip().toLowerCase(Locale.ROOT), unused -> bind(List.of(key.strip()))[0]);
  }

  private int addColumn(String name) {
    if (name.isEmpty()) {
      return ColumnMatcher.NONE;
    }
    if (columns.size() == Limits.COLUMNS) {
      throw file().input.refusal("the files are over the limit of " + Limits.COLUMNS + " columns");
    }
    columns.add(new Seen(name));
    return columns.size() - 1;
  }

  @Override
  public void set(int column, char[] text, int from, int to) {
    Seen seen = columns.get(column);
    seen.filledRows++;
    if (!isFull || seen.lacksShapeOf(text, from, to)) {
      row.add(new Cell(seen, new String(text, from, to - from)));
    }
  }

  @Override
  public void setNumeral(int column, char[] text, int from, int to) {
    setValue(column, Values.numeral(new String(text, from, to - from)));
  }

  @Override
  public void setValue(int column, Object value) {
    Seen seen = columns.get(column);
    seen.filledRows++;
    if (value instanceof List<?> list) {
      seen.hasLists = true;
      list.stream().filter(Objects::nonNull).forEach(each -> row.add(new Cell(seen, each)));
    } else {
      row.add(new Cell(seen, value));
    }
  }

  @Override
  public void reject(String cause) {
    rowFault = cause;
  }

  @Override
  public void endRow(long line, long record) {
    if (rowFault == null) {
      row.forEach(cell -> keep(cell.column(), cell.value()));
      rows++;
      file().rows++;
      if (!isFull) {
        isFull = ++firstRows >= maxRows || bytes >= maxBytes;
      }
    } else if (firstFault == null) {
      firstFault = file().input.refusal(line, rowFault).getMessage();
    }
    row.clear();
    rowFault = null;
  }

  private void keep(Seen column, Object value) {
    column.widenTo(typeOf(value));
    if (!isFull) {
      column.values.add(counted(Values.text(value)));
    } else if (column.shapes.size() < MAX_SHAPES && bytes < 2 * maxBytes) {
      String text = Values.text(value);
      if (text.length() <= MAX_LATER_CHARS
          && column.shapes.add(CellShape.of(text.toCharArray(), 0, text.length()))) {
        column.laterValues.add(counted(text));
      }
    }
  }

  private String counted(String text) {
    bytes += BYTES_PER_STRING + 2L * text.length();
    return text;
  }

  @Override
  public boolean hasEnough() {
    return isFull && !file().isText && file().rows >= ROWS_OF_LATER_TYPED_FILES;
  }
}
