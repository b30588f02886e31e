package dev.cuvee.format.ingest.rows;

import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.text.LeadingZeros;
import dev.cuvee.format.text.Values;
import java.math.BigDecimal;
import java.time.temporal.Temporal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the first rows of a file, whatever its columns are. Untyped text is read to its end, since
 * one cell with a leading zero makes its whole column text.
 */
public final class Sampler implements RowSink {
  private final int maxRows;
  private final List<Seen> columns = new ArrayList<>();
  private final Map<String, Integer> columnOfKey = new HashMap<>();
  private int rows;
  private long chars;
  private boolean isFull;
  private boolean isUntyped;

  public Sampler(int maxRows) {
    this.maxRows = maxRows;
  }

  private static final class Seen {
    final String name;
    final List<String> values = new ArrayList<>();
    @Nullable DataType type;
    boolean hasNumbers;
    boolean hasLists;
    boolean hasLeadingZeros;

    Seen(String name) {
      this.name = name;
    }

    void add(Object value) {
      DataType other = typeOf(value);
      hasNumbers |= other.isNumeric();
      if (type == null || type == other || other == DataType.JSON) {
        type = other;
      } else if (type != DataType.JSON) {
        type = type.isNumeric() && other.isNumeric() ? DataType.DOUBLE : DataType.STRING;
      }
      values.add(Values.text(value));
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

  public List<SampledColumn> columns() {
    return columns.stream()
        .map(
            seen ->
                new SampledColumn(
                    seen.name,
                    seen.type == DataType.STRING && seen.hasNumbers ? null : seen.type,
                    seen.hasLists && seen.type != DataType.JSON,
                    List.copyOf(seen.values),
                    seen.hasLeadingZeros))
        .toList();
  }

  @Override
  public @Nullable ColumnMatcher matcher() {
    return null;
  }

  @Override
  public int[] bind(List<String> names) {
    return names.stream().mapToInt(this::addColumn).toArray();
  }

  @Override
  public int bindKey(String key) {
    return columnOfKey.computeIfAbsent(
        key.strip().toLowerCase(Locale.ROOT), unused -> addColumn(key.strip()));
  }

  private int addColumn(String name) {
    if (name.isEmpty()) {
      return ColumnMatcher.NONE;
    }
    columns.add(new Seen(name));
    return columns.size() - 1;
  }

  @Override
  public void set(int column, char[] text, int from, int to) {
    isUntyped = true;
    Seen seen = columns.get(column);
    seen.hasLeadingZeros |= LeadingZeros.in(text, from, to);
    if (!isFull) {
      chars += to - from;
      seen.values.add(new String(text, from, to - from));
    }
  }

  @Override
  public void setNumeral(int column, char[] text, int from, int to) {
    setValue(column, Values.numeral(new String(text, from, to - from)));
  }

  @Override
  public void setValue(int column, Object value) {
    chars += Values.size(value);
    Seen seen = columns.get(column);
    if (value instanceof List<?> list) {
      seen.hasLists = true;
      list.stream().filter(Objects::nonNull).forEach(seen::add);
    } else {
      seen.add(value);
    }
  }

  /** A malformed row is for the load to report. */
  @Override
  public void reject(String cause) {}

  @Override
  public void endRow(long line, long record) {
    isFull = isFull || ++rows >= maxRows || chars >= Limits.CELL_CHARS;
  }

  @Override
  public boolean hasEnough() {
    return isFull && !isUntyped;
  }
}
