package dev.cuvee.format.column;

import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.time.Micros;
import dev.cuvee.format.time.TimeFormat;
import java.util.Arrays;

/** A table's time column, which gives each row its bucket and each segment its range. */
public record TimeColumn(String name, TimeFormat format) {
  /** Each row's time in epoch milliseconds. The array may be the vector's own, and longer. */
  public long[] millis(ColumnVector times) {
    if (times.nullCount() > 0) {
      throw new IllegalArgumentException("The time column '" + name + "' has a null");
    }
    long[] values = times.values();
    if (times.column().type() == DataType.TIMESTAMP) {
      long[] millis = new long[times.rowCount()];
      for (int row = 0; row < millis.length; row++) {
        millis[row] = Micros.floorMillis(values[row]);
      }
      return millis;
    }
    if (format.isEpochMillis() && !isText(times) && !times.column().type().isFloating()) {
      return values;
    }
    long[] millis = new long[times.rowCount()];
    // Parsing is slow and times repeat, so each string, or recent number, is parsed once.
    int slots = isText(times) ? times.strings().size() : 1024;
    int[] parsedAt = new int[slots];
    for (int row = 0; row < millis.length; row++) {
      int slot = isText(times) ? (int) values[row] : Long.hashCode(values[row]) & (slots - 1);
      int earlier = parsedAt[slot];
      if (earlier < row && values[earlier] == values[row]) {
        millis[row] = millis[earlier];
      } else {
        millis[row] = toMillis(times, row);
        parsedAt[slot] = row;
      }
    }
    return millis;
  }

  /** Each row's time in epoch milliseconds, with the fraction that its column holds. */
  public double[] preciseMillis(ColumnVector times) {
    double[] precise = new double[times.rowCount()];
    if (times.column().type() == DataType.TIMESTAMP) {
      Arrays.setAll(precise, row -> (double) times.values()[row] / Micros.PER_MILLI);
    } else if (format.hasPattern() || isText(times)) {
      long[] millis = millis(times);
      Arrays.setAll(precise, row -> (double) millis[row]);
    } else {
      Arrays.setAll(
          precise,
          row ->
              times.asDouble(row)
                  * (double) format.millisPerTick()
                  / (double) format.ticksPerMilli());
    }
    return precise;
  }

  /** For a whole number as a column of this type stores it. */
  public long toMillis(DataType type, long stored) {
    return type == DataType.TIMESTAMP ? Micros.floorMillis(stored) : format.toMillis(stored);
  }

  private long toMillis(ColumnVector times, int row) {
    if (isText(times)) {
      return format.toMillis(times.getString(row));
    }
    boolean floating = times.column().type().isFloating();
    return format.toMillis(floating ? (long) times.getDouble(row) : times.values()[row]);
  }

  /** Adds a time to the vector, written in the column's own format. */
  public void add(long millis, ColumnVector times) {
    switch (times.column().type()) {
      case STRING -> times.addString(format.toText(millis));
      case FLOAT -> times.addDouble((float) format.toNumber(millis));
      case DOUBLE -> times.addDouble((double) format.toNumber(millis));
      case TIMESTAMP -> times.addLong(Micros.ofMillis(millis));
      case INT, DATE -> {
        int number = Math.toIntExact(format.toNumber(millis));
        times.addLong(number);
      }
      default -> times.addLong(format.toNumber(millis));
    }
  }

  private static boolean isText(ColumnVector times) {
    return times.column().type().isByteString();
  }
}
