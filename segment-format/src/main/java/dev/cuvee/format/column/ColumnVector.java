package dev.cuvee.format.column;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.time.Micros;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * One column of many rows. Every value is a {@code long}:
 *
 * <ul>
 *   <li>INT and LONG: the number; BOOLEAN: 0 or 1;
 *   <li>TIMESTAMP: microseconds since 1970; DATE: days since then;
 *   <li>FLOAT and DOUBLE: the bits of a double, which in a table is never NaN or -0.0;
 *   <li>STRING, JSON, BYTES and BIG_DECIMAL: an index into {@link #strings}. Rows may share one.
 * </ul>
 *
 * <p>In a single-value column, value {@code i} belongs to row {@code i}, and is 0 where the row is
 * null. In a multi-value column, add a row's values and then call {@link #endList}. A row without
 * values is null, unless it has {@link RowLevels}. Not safe to change from several threads.
 */
public final class ColumnVector {
  private ByteStrings ownStrings = new ByteStrings();
  private ByteStrings strings = ownStrings;
  private Column column;
  private long[] values = new long[0];
  private byte[] nulls = new byte[0];
  private int[] listStarts = new int[1];
  private RowLevels levels = new RowLevels();
  private int valueCount;
  private int listCount;
  private int nullCount;

  public ColumnVector(Column column) {
    this.column = column;
  }

  public Column column() {
    return column;
  }

  public int rowCount() {
    return column.multiValue() ? listCount : valueCount;
  }

  public int valueCount() {
    return valueCount;
  }

  public int nullCount() {
    return nullCount;
  }

  /** The backing array, which may be longer than {@link #valueCount} and moves when it grows. */
  public long[] values() {
    return values;
  }

  public ByteStrings strings() {
    return strings;
  }

  public boolean isNull(int row) {
    if (column.multiValue()) {
      return listStarts[row] == listStarts[row + 1] && levels.get(row) == null;
    }
    return row < nulls.length && nulls[row] != 0;
  }

  /**
   * For a single-value column, 1 for each null row and else 0, for loops that must not branch. A
   * caller that sets flags must also zero those values and call {@link #addToNullCount}.
   */
  public byte[] nullFlags() {
    if (nulls.length < values.length) {
      nulls = Arrays.copyOf(nulls, values.length);
    }
    return nulls;
  }

  public void addToNullCount(int count) {
    nullCount += count;
  }

  /** The index of a row's first value, which is also the end of the row before. */
  public int firstValue(int row) {
    return column.multiValue() ? listStarts[row] : row;
  }

  /** Null for a row that its values describe. */
  public byte @Nullable [] levels(int row) {
    return levels.get(row);
  }

  public void setLevels(int row, byte @Nullable [] rowLevels) {
    nullCount -= isNull(row) ? 1 : 0;
    levels.set(row, rowLevels);
    nullCount += isNull(row) ? 1 : 0;
  }

  /** A row's count of values, and of the nulls and empty lists inside it. */
  public int slotCount(int row) {
    byte[] rowLevels = levels.get(row);
    return rowLevels == null ? firstValue(row + 1) - firstValue(row) : rowLevels.length / 2;
  }

  public double getDouble(int index) {
    return Double.longBitsToDouble(values[index]);
  }

  /** A number of any type. */
  public double asDouble(int index) {
    return switch (column.type()) {
      case FLOAT, DOUBLE -> getDouble(index);
      case BIG_DECIMAL -> getDecimal(index).doubleValue();
      default -> (double) asLong(index);
    };
  }

  /** A whole number as Pinot and Druid know it, so a TIMESTAMP in milliseconds. */
  public long asLong(int index) {
    return column.type() == DataType.TIMESTAMP ? Micros.floorMillis(values[index]) : values[index];
  }

  public byte[] getBytes(int index) {
    return strings.get((int) values[index]);
  }

  public String getString(int index) {
    return strings.text((int) values[index]);
  }

  public BigDecimal getDecimal(int index) {
    return Decimals.decode(strings.data(), strings.start((int) values[index]), column.scale());
  }

  /** A value as Pinot and Druid write it: a BOOLEAN as 0 or 1, a TIMESTAMP in ms, BYTES in hex. */
  public String getText(int index) {
    return switch (column.type()) {
      case INT, LONG, BOOLEAN, TIMESTAMP -> Long.toString(asLong(index));
      case DATE -> LocalDate.ofEpochDay(values[index]).toString();
      case FLOAT -> Float.toString((float) getDouble(index));
      case DOUBLE -> Double.toString(getDouble(index));
      case BIG_DECIMAL -> getDecimal(index).stripTrailingZeros().toPlainString();
      case STRING, JSON -> getString(index);
      case BYTES -> HexFormat.of().formatHex(getBytes(index));
    };
  }

  /** Orders rows of two single-value columns of one type, nulls first. */
  public int compareRows(int row, ColumnVector other, int otherRow) {
    if (isNull(row) || other.isNull(otherRow)) {
      return Boolean.compare(other.isNull(otherRow), isNull(row));
    }
    return switch (column.type()) {
      case INT, LONG, BOOLEAN, TIMESTAMP, DATE -> Long.compare(values[row], other.values[otherRow]);
      case FLOAT, DOUBLE -> Double.compare(getDouble(row), other.getDouble(otherRow));
      case BIG_DECIMAL -> getDecimal(row).compareTo(other.getDecimal(otherRow));
      case STRING, JSON, BYTES ->
          strings.compare((int) values[row], other.strings, (int) other.values[otherRow]);
    };
  }

  /** The size of what the vector holds, by which a writer decides that a row group is full. */
  public long usedBytes() {
    return 8L * valueCount + 4L * listCount + levels.usedBytes() + strings.byteCount();
  }

  /** What one row adds to {@link #usedBytes} if it shares no string, apart from a list's start. */
  public long rowBytes(int row) {
    long bytes = 8L * slotCount(row);
    if (column.type().isByteString() && !isNull(row)) {
      for (int index = firstValue(row); index < firstValue(row + 1); index++) {
        bytes += strings.length((int) values[index]);
      }
    }
    return bytes;
  }

  /** The size of the vector's own arrays, used or not. */
  public long retainedBytes() {
    return 8L * values.length + nulls.length + 4L * listStarts.length + ownStrings.retainedBytes();
  }

  /** Empties the vector and lets go of its arrays. */
  public ColumnVector release() {
    ownStrings = new ByteStrings();
    values = new long[0];
    nulls = new byte[0];
    levels = new RowLevels();
    listStarts = new int[1];
    return clear();
  }

  /** Empties the vector and keeps its arrays. */
  public ColumnVector clear() {
    return reset(column);
  }

  /** Empties the vector and keeps its arrays, for use with another column. */
  public ColumnVector reset(Column newColumn) {
    if (nullCount > 0) {
      Arrays.fill(nulls, 0, Math.min(nulls.length, valueCount), (byte) 0);
    }
    column = newColumn;
    levels.truncate(0);
    valueCount = 0;
    listCount = 0;
    nullCount = 0;
    ownStrings.clear();
    strings = ownStrings;
    return this;
  }

  /** Makes values index a table that others read too. No string may be added until a reset. */
  public void shareStrings(ByteStrings table) {
    strings = table;
  }

  /** Adds {@code count} values for the caller to fill in, and returns the index of the first. */
  public int extend(int count) {
    int first = valueCount;
    if (first + (long) count > values.length) {
      values = Arrays.copyOf(values, Capacity.grow(values.length, first + (long) count));
    }
    valueCount += count;
    return first;
  }

  public void addLong(long value) {
    int index = extend(1);
    values[index] = value;
  }

  /** For a FLOAT column, pass a value that a float holds. */
  public void addDouble(double value) {
    addLong(Double.doubleToRawLongBits(value + 0.0));
  }

  public void addBytes(byte[] bytes, int offset, int length) {
    addLong(strings.add(bytes, offset, length));
  }

  public void addBytes(byte[] bytes) {
    addLong(strings.add(bytes));
  }

  public void addString(String text) {
    addBytes(text.getBytes(UTF_8));
  }

  /** See {@link Decimals#encode} for the values that are refused. */
  public void addDecimal(BigDecimal value) {
    addBytes(Decimals.encode(value, column.scale()));
  }

  public void addNull() {
    if (column.multiValue()) {
      endList();
    } else {
      int row = extend(1);
      values[row] = 0;
      nullFlags()[row] = 1;
      nullCount++;
    }
  }

  public void addNulls(int count) {
    if (column.multiValue()) {
      for (int i = 0; i < count; i++) {
        endList();
      }
    } else {
      int first = extend(count);
      Arrays.fill(values, first, valueCount, 0);
      Arrays.fill(nullFlags(), first, valueCount, (byte) 1);
      nullCount += count;
    }
  }

  /** Adds copies of the last row, which is not null and has no levels. */
  public void repeatLastRow(int count) {
    int from = firstValue(rowCount() - 1);
    int length = valueCount - from;
    int first = extend(Math.multiplyExact(count, length));
    if (column.multiValue()) {
      for (int i = 0; i < count; i++) {
        System.arraycopy(values, from, values, first + i * length, length);
        addList(length);
      }
    } else {
      Arrays.fill(values, first, valueCount, values[from]);
    }
  }

  /** Ends a row of a multi-value column after the values added so far. */
  public void endList() {
    addList(valueCount - listStarts[listCount]);
  }

  /** Gives the next {@code length} values, which are added already or will be, to a new row. */
  public void addList(int length) {
    if (listCount + 1 == listStarts.length) {
      listStarts = Arrays.copyOf(listStarts, Capacity.grow(listStarts.length, listCount + 2L));
    }
    listStarts[listCount + 1] = listStarts[listCount] + length;
    listCount++;
    nullCount += length == 0 ? 1 : 0;
  }

  /** Drops the rows from {@code rows} on, and the values of a list that has not ended. */
  public void truncate(int rows) {
    for (int row = rows; row < rowCount(); row++) {
      if (isNull(row)) {
        nullCount--;
        if (!column.multiValue()) {
          nulls[row] = 0;
        }
      }
    }
    levels.truncate(rows);
    valueCount = firstValue(rows);
    listCount = column.multiValue() ? rows : 0;
  }

  /** Removes row {@code first + i} for each {@code i} in the set. */
  public void removeRows(int first, BitSet removed) {
    int rows = rowCount();
    int kept = first;
    int keptValues = firstValue(first);
    int from = keptValues;
    for (int row = first; row < rows; row++) {
      int to = firstValue(row + 1);
      boolean isNull = column.multiValue() ? from == to && levels.get(row) == null : isNull(row);
      boolean flagged = isNull && !column.multiValue();
      if (flagged) {
        nulls[row] = 0;
      }
      if (removed.get(row - first)) {
        nullCount -= isNull ? 1 : 0;
      } else {
        for (int index = from; index < to; index++) {
          values[keptValues++] = values[index];
        }
        if (flagged) {
          nulls[kept] = 1;
        } else if (column.multiValue()) {
          listStarts[kept + 1] = keptValues;
          levels.set(kept, levels.get(row));
        }
        kept++;
      }
      from = to;
    }
    levels.truncate(kept);
    valueCount = keptValues;
    listCount = column.multiValue() ? kept : 0;
  }

  /** Adds rows {@code from} to {@code to} of a vector of the same type, copying their strings. */
  public void addRows(ColumnVector source, int from, int to) {
    boolean byteStrings = column.type().isByteString();
    for (int row = from; row < to; row++) {
      if (source.isNull(row)) {
        addNull();
        continue;
      }
      for (int index = source.firstValue(row); index < source.firstValue(row + 1); index++) {
        long value = source.values[index];
        addLong(byteStrings ? strings.add(source.strings, (int) value) : value);
      }
      if (column.multiValue()) {
        endList();
        setLevels(listCount - 1, source.levels(row));
      }
    }
  }
}
