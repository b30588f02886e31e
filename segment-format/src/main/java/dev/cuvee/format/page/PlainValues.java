package dev.cuvee.format.page;

import dev.cuvee.format.column.ByteStrings;
import dev.cuvee.format.column.Decimals;
import dev.cuvee.format.column.Words;
import dev.cuvee.format.schema.DataType;

/** Parquet's PLAIN encoding. Byte strings are indexes into {@code strings}, as in a vector. */
final class PlainValues {
  private PlainValues() {}

  static void encode(
      DataType type, long[] values, int from, int to, ByteStrings strings, PageBuffer out) {
    switch (type) {
      case BOOLEAN -> BitPacking.pack(values, from, to - from, 1, out);
      case LONG, TIMESTAMP, DOUBLE -> {
        int at = out.extend(8L * (to - from));
        for (int i = from; i < to; i++, at += 8) {
          Words.putLong(out.bytes(), at, values[i]);
        }
      }
      case INT -> {
        for (int i = from; i < to; i++) {
          out.writeFixed(values[i], 4);
        }
      }
      case FLOAT -> {
        for (int i = from; i < to; i++) {
          out.writeFixed(Float.floatToRawIntBits((float) Double.longBitsToDouble(values[i])), 4);
        }
      }
      case STRING, JSON, BYTES, BIG_DECIMAL -> {
        for (int i = from; i < to; i++) {
          int index = (int) values[i];
          if (type != DataType.BIG_DECIMAL) {
            out.writeFixed(strings.length(index), 4);
          }
          out.write(strings.data(), strings.start(index), strings.length(index));
        }
      }
    }
  }

  static void decode(
      DataType type, PageCursor in, long[] values, int from, int to, ByteStrings strings) {
    byte[] bytes = in.bytes();
    int count = to - from;
    switch (type) {
      case BOOLEAN ->
          BitPacking.unpack(
              in, 1, BitPacking.groups(count) * BitPacking.GROUP, values, from, count);
      case LONG, TIMESTAMP, DOUBLE -> {
        for (int i = from, at = in.take(8 * count); i < to; i++, at += 8) {
          values[i] = Words.getLong(bytes, at);
        }
      }
      case INT -> {
        for (int i = from, at = in.take(4 * count); i < to; i++, at += 4) {
          values[i] = Words.getInt(bytes, at);
        }
      }
      case FLOAT -> {
        for (int i = from, at = in.take(4 * count); i < to; i++, at += 4) {
          values[i] = Double.doubleToRawLongBits(Float.intBitsToFloat(Words.getInt(bytes, at)));
        }
      }
      case STRING, JSON, BYTES, BIG_DECIMAL -> {
        strings.reserve(count, in.available());
        for (int i = from; i < to; i++) {
          int length =
              type == DataType.BIG_DECIMAL ? Decimals.BYTES : Words.getInt(bytes, in.take(4));
          values[i] = strings.add(bytes, in.take(length), length);
        }
      }
    }
  }
}
