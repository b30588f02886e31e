package dev.cuvee.format.page;

import dev.cuvee.format.column.ByteStrings;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.time.Micros;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The least and greatest value of a chunk, in the form of Parquet's statistics. */
public final class Bounds {
  /** Longer strings would bloat the footer, and a chunk with one has no bounds. */
  private static final int LONGEST_BYTES = 256;

  private final DataType type;
  private final byte[] min;
  private final byte[] max;

  public Bounds(DataType type, byte[] min, byte[] max) {
    this.type = type;
    this.min = min;
    this.max = max;
  }

  static @Nullable Bounds of(DataType type, long[] values, int count, ByteStrings strings) {
    if (count == 0) {
      return null;
    }
    if (type.isByteString()) {
      return ofStrings(type, values, count, strings);
    }
    return type.isFloating() ? ofDoubles(type, values, count) : ofLongs(type, values, count);
  }

  private static Bounds ofLongs(DataType type, long[] values, int count) {
    long min = values[0];
    long max = min;
    for (int i = 1; i < count; i++) {
      min = Math.min(min, values[i]);
      max = Math.max(max, values[i]);
    }
    return new Bounds(type, plain(type, min), plain(type, max));
  }

  private static @Nullable Bounds ofDoubles(DataType type, long[] values, int count) {
    double min = Double.POSITIVE_INFINITY;
    double max = Double.NEGATIVE_INFINITY;
    for (int i = 0; i < count; i++) {
      min = Math.min(min, Double.longBitsToDouble(values[i]));
      max = Math.max(max, Double.longBitsToDouble(values[i]));
    }
    if (Double.isNaN(min)) {
      return null;
    }
    // The format asks for the negative zero as a lower bound, and the positive as an upper.
    return new Bounds(
        type,
        plain(type, Double.doubleToRawLongBits(min == 0 ? -0.0 : min)),
        plain(type, Double.doubleToRawLongBits(max + 0.0)));
  }

  private static @Nullable Bounds ofStrings(
      DataType type, long[] values, int count, ByteStrings strings) {
    long flip = type == DataType.BIG_DECIMAL ? 0 : Long.MIN_VALUE;
    int min = (int) values[0];
    int max = min;
    long minPrefix = strings.prefix(min, 0) ^ flip;
    long maxPrefix = minPrefix;
    for (int i = 1; i < count; i++) {
      int index = (int) values[i];
      long prefix = strings.prefix(index, 0) ^ flip;
      if (prefix < minPrefix || (prefix == minPrefix && strings.compare(index, strings, min) < 0)) {
        min = index;
        minPrefix = prefix;
      }
      if (prefix > maxPrefix || (prefix == maxPrefix && strings.compare(index, strings, max) > 0)) {
        max = index;
        maxPrefix = prefix;
      }
    }
    return Math.max(strings.length(min), strings.length(max)) > LONGEST_BYTES
        ? null
        : new Bounds(type, strings.get(min), strings.get(max));
  }

  private static byte[] plain(DataType type, long value) {
    PageBuffer out = new PageBuffer();
    PlainValues.encode(LeafLayout.typeOf(type), new long[] {value}, 0, 1, new ByteStrings(), out);
    return Arrays.copyOf(out.bytes(), out.size());
  }

  public DataType type() {
    return type;
  }

  public byte[] minBytes() {
    return min;
  }

  public byte[] maxBytes() {
    return max;
  }

  /** The least whole number, or the bits of such a double. */
  public long minLong() {
    return word(min);
  }

  /** The greatest whole number, or the bits of such a double. */
  public long maxLong() {
    return word(max);
  }

  /** For the bounds of a TIMESTAMP in milliseconds. */
  public Bounds inMicros() {
    return new Bounds(
        type, plain(type, Micros.ofMillis(minLong())), plain(type, Micros.ofMillis(maxLong())));
  }

  public Bounds union(Bounds other) {
    return new Bounds(
        type,
        compare(min, other.min) <= 0 ? min : other.min,
        compare(max, other.max) >= 0 ? max : other.max);
  }

  private int compare(byte[] first, byte[] second) {
    if (type == DataType.BIG_DECIMAL && first[0] != second[0]) {
      return Byte.compare(first[0], second[0]);
    }
    if (type.isByteString()) {
      return Arrays.compareUnsigned(first, second);
    }
    return type.isFloating()
        ? Double.compare(
            Double.longBitsToDouble(word(first)), Double.longBitsToDouble(word(second)))
        : Long.compare(word(first), word(second));
  }

  private long word(byte[] plain) {
    long value = new PageCursor(plain, 0, plain.length).readFixed(plain.length);
    return switch (type) {
      case INT, DATE -> (int) value;
      case FLOAT -> Double.doubleToRawLongBits(Float.intBitsToFloat((int) value));
      default -> value;
    };
  }
}
