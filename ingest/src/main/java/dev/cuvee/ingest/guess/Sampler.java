package dev.cuvee.ingest.guess;

import com.google.common.collect.ImmutableMultiset;
import com.google.common.collect.Iterables;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.schema.FieldSpec;
import dev.cuvee.format.text.Values;
import dev.cuvee.ingest.FileReaders;
import dev.cuvee.ingest.rows.ColumnMatcher;
import dev.cuvee.ingest.rows.InputFile;
import dev.cuvee.ingest.rows.LoadLimits;
import dev.cuvee.ingest.rows.LoadMemory;
import dev.cuvee.ingest.rows.RowSink;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.temporal.Temporal;
import java.util.ArrayList;
import java.util.EnumSet;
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
final class Sampler implements RowSink {
  /** A file that declares its types need only show some values of each column. */
  private static final int ROWS_OF_LATER_TYPED_FILES = 100;

  /** A column with more shapes than this holds free text. */
  private static final int MAX_SHAPES = 2_000;

  private static final int MAX_LATER_CHARS = 1_000;
  private static final int BYTES_PER_STRING = 50;

  /** The memory for the first rows. The later values may take as much again. */
  private final long maxBytes = Runtime.getRuntime().maxMemory() / 16;

  private final int maxRows;
  private final ColumnChoices choices;
  private final List<ColumnSample> columns = new ArrayList<>();
  private final List<Cell> row = new ArrayList<>();

  /** Why the current row is malformed. Such rows are left out of the sample. */
  private @Nullable String rowFault;

  private @Nullable String firstFault;
  private int firstRows;
  private long rows;
  private long bytes;
  private boolean isFull;
  private boolean usesOtherDelimiter;

  // About the file that is being read.
  private InputFile file;
  private ColumnMatcher earlierColumns = new ColumnMatcher(List.of());
  private final Map<String, Integer> columnOfKey = new HashMap<>();
  private long rowsInFile;
  private boolean isText;

  private Sampler(InputFile firstFile, ColumnChoices choices, int maxRows) {
    this.choices = choices;
    this.file = firstFile;
    this.maxRows = maxRows;
  }

  /** Reads the files, and refuses them if they have no good row. */
  static Sampler read(
      List<InputFile> files, FileReaders readers, ColumnChoices choices, int maxRows)
      throws IOException {
    Sampler sampler = new Sampler(files.get(0), choices, maxRows);
    for (InputFile file : files) {
      LoadMemory.run(
          file.name(),
          limits -> {
            sampler.begin(file);
            return readers.read(file, sampler, limits);
          });
    }
    if (sampler.firstRows == 0) {
      throw new InvalidInputException(
          Objects.requireNonNullElse(
              sampler.firstFault, files.get(0).name() + " has no rows to guess the types from"));
    }
    return sampler;
  }

  private record Cell(ColumnSample column, Object value) {}

  private static final class ColumnSample {
    final String name;
    final List<String> values = new ArrayList<>();
    final List<String> laterValues = new ArrayList<>();
    final Set<Integer> shapes = new HashSet<>();
    @Nullable DataType type;
    boolean hasLists;

    /** The most digits after the point among its decimals. */
    int scale;

    long filledRows;

    ColumnSample(String name) {
      this.name = name;
    }

    void widenTo(DataType other) {
      if (type == null || type == other || other == DataType.JSON) {
        type = other;
      } else if (EnumSet.of(type, other).equals(EnumSet.of(DataType.DATE, DataType.TIMESTAMP))) {
        type = DataType.TIMESTAMP;
      } else if (type != DataType.JSON) {
        type = type.isNumeric() && other.isNumeric() ? DataType.DOUBLE : DataType.STRING;
      }
    }

    SampledColumn toColumn(long rows, @Nullable String nullText) {
      List<String> first = cleaned(values, nullText);
      return new SampledColumn(
          name,
          type == DataType.STRING && !hasLists ? null : type,
          type == DataType.BIG_DECIMAL
              ? Math.min(scale, FieldSpec.DECIMAL_PRECISION)
              : FieldSpec.DEFAULT_SCALE,
          hasLists && type != DataType.JSON,
          filledRows < rows,
          first,
          ImmutableMultiset.copyOf(Iterables.concat(first, cleaned(laterValues, nullText))));
    }

    private List<String> cleaned(List<String> cells, @Nullable String nullText) {
      boolean isFloating = type != null && type.isFloating();
      return cells.stream()
          .map(
              cell ->
                  isFloating && cell.contains("E") ? new BigDecimal(cell).toPlainString() : cell)
          .map(String::strip)
          .filter(cell -> !cell.isEmpty() && !cell.equals(nullText))
          .toList();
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
      return value instanceof LocalDate ? DataType.DATE : DataType.TIMESTAMP;
    } else if (value instanceof byte[]) {
      return DataType.BYTES;
    }
    return value instanceof String ? DataType.STRING : DataType.JSON;
  }

  /** A file's columns are matched to the earlier files' as a load would match them. */
  private void begin(InputFile input) {
    file = input;
    earlierColumns = new ColumnMatcher(columns.stream().map(sample -> sample.name).toList());
    columnOfKey.clear();
    rowsInFile = 0;
    isText = false;
    row.clear();
  }

  List<SampledColumn> columns(@Nullable String nullText) {
    return columns.stream().map(column -> column.toColumn(rows, nullText)).toList();
  }

  /** How many rows the columns' first cells come from. */
  int firstRows() {
    return firstRows;
  }

  /** Whether some file separates its cells by something other than a comma. */
  boolean usesOtherDelimiter() {
    return usesOtherDelimiter;
  }

  @Override
  public void separatedBy(char delimiter) {
    isText = true;
    usesOtherDelimiter |= delimiter != ',';
  }

  @Override
  public @Nullable ColumnMatcher matcher() {
    return null;
  }

  @Override
  public boolean takesApart(String name, boolean isStruct) {
    return choices.takesApart(name, isStruct);
  }

  @Override
  public int[] bind(List<String> names) {
    int[] matches = earlierColumns.match(names);
    for (int i = 0; i < matches.length; i++) {
      matches[i] = matches[i] == ColumnMatcher.NONE ? addColumn(names.get(i)) : matches[i];
    }
    return matches;
  }

  @Override
  public int bindKey(String key) {
    isText = true;
    return columnOfKey.computeIfAbsent(
        key.strip().toLowerCase(Locale.ROOT), unused -> bind(List.of(key.strip()))[0]);
  }

  private int addColumn(String name) {
    if (name.isEmpty()) {
      return ColumnMatcher.NONE;
    }
    if (columns.size() == LoadLimits.COLUMNS) {
      throw file.refusal("the files are over the limit of " + LoadLimits.COLUMNS + " columns");
    }
    columns.add(new ColumnSample(name));
    return columns.size() - 1;
  }

  @Override
  public void set(int column, char[] text, int from, int to) {
    ColumnSample sample = columns.get(column);
    sample.filledRows++;
    if (!isFull || sample.lacksShapeOf(text, from, to)) {
      row.add(new Cell(sample, new String(text, from, to - from)));
    }
  }

  @Override
  public void setNumeral(int column, char[] text, int from, int to) {
    setValue(column, Values.numeral(new String(text, from, to - from)));
  }

  @Override
  public void setValue(int column, Object value) {
    ColumnSample sample = columns.get(column);
    sample.filledRows++;
    if (value instanceof List<?> list) {
      sample.hasLists = true;
      list.stream().filter(Objects::nonNull).forEach(each -> row.add(new Cell(sample, each)));
    } else {
      row.add(new Cell(sample, value));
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
      rowsInFile++;
      if (!isFull) {
        isFull = ++firstRows >= maxRows || bytes >= maxBytes;
      }
    } else if (firstFault == null) {
      firstFault = file.refusal(line, rowFault).getMessage();
    }
    row.clear();
    rowFault = null;
  }

  private void keep(ColumnSample column, Object value) {
    column.widenTo(typeOf(value));
    if (value instanceof BigDecimal decimal) {
      // Only a file that declares its types has the same scale in the rows that are to come.
      column.scale = Math.max(column.scale, isText ? FieldSpec.DEFAULT_SCALE : decimal.scale());
    }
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
    return isFull && !isText && rowsInFile >= ROWS_OF_LATER_TYPED_FILES;
  }
}
