package dev.cuvee.format.page;

import dev.cuvee.format.column.ByteStrings;
import dev.cuvee.format.column.Words;
import org.apache.parquet.format.Type;

/** Parquet's PLAIN encoding. Byte strings are indexes into {@code strings}, as in a vector. */
final class PlainValues implements ValueDecoder {
  private final LeafLayout leaf;
  private final PageCursor in;
  private final PackedRun booleans;

  /** A decoder. */
  PlainValues(LeafLayout leaf, PageCursor in) {
    this.leaf = leaf;
    this.in = in;
    booleans = new PackedRun(in);
    if (leaf.type() == Type.BOOLEAN) {
      booleans.open(1, Integer.MAX_VALUE);
    }
  }

  static void encode(
      Type type, long[] values, int from, int to, ByteStrings strings, PageBuffer out) {
    switch (type) {
      case BOOLEAN -> BitPacking.pack(values, from, to - from, 1, out);
      case INT64, DOUBLE -> {
        int at = out.extend(8L * (to - from));
        for (int i = from; i < to; i++, at += 8) {
          Words.putLong(out.bytes(), at, values[i]);
        }
      }
      case INT32 -> {
        for (int i = from; i < to; i++) {
          out.writeFixed(values[i], 4);
        }
      }
      case FLOAT -> {
        for (int i = from; i < to; i++) {
          out.writeFixed(Float.floatToRawIntBits((float) Double.longBitsToDouble(values[i])), 4);
        }
      }
      case BYTE_ARRAY, FIXED_LEN_BYTE_ARRAY, INT96 -> {
        for (int i = from; i < to; i++) {
          int index = (int) values[i];
          if (type == Type.BYTE_ARRAY) {
            out.writeFixed(strings.length(index), 4);
          }
          out.write(strings.data(), strings.start(index), strings.length(index));
        }
      }
    }
  }

  @Override
  public void read(long[] values, int from, int to, ByteStrings strings) {
    byte[] bytes = in.bytes();
    int count = to - from;
    switch (leaf.type()) {
      case BOOLEAN -> {
        if (booleans.read(values, from, to) < to) {
          throw new IllegalStateException("a page has too few values");
        }
      }
      case INT64, DOUBLE -> {
        for (int i = from, at = in.take(Math.multiplyExact(8, count)); i < to; i++, at += 8) {
          values[i] = Words.getLong(bytes, at);
        }
      }
      case INT32 -> {
        for (int i = from, at = in.take(Math.multiplyExact(4, count)); i < to; i++, at += 4) {
          values[i] = Words.getInt(bytes, at);
        }
      }
      case FLOAT -> {
        for (int i = from, at = in.take(Math.multiplyExact(4, count)); i < to; i++, at += 4) {
          values[i] = Double.doubleToRawLongBits(Float.intBitsToFloat(Words.getInt(bytes, at)));
        }
      }
      case BYTE_ARRAY, FIXED_LEN_BYTE_ARRAY, INT96 -> {
        int fixed = leaf.valueBytes();
        for (int i = from; i < to; i++) {
          int length = fixed > 0 ? fixed : Words.getInt(bytes, in.take(4));
          values[i] = strings.add(bytes, in.take(length), length);
        }
      }
    }
  }

  @Override
  public long longest(int slots) {
    int longest = leaf.valueBytes();
    // Some writers pad a page, so a length that leads out of it ends the search.
    for (PageCursor rest = in.copy(); leaf.type() == Type.BYTE_ARRAY && rest.available() >= 4; ) {
      int length = Words.getInt(rest.bytes(), rest.take(4));
      if (length < 0 || length > rest.available()) {
        break;
      }
      rest.take(length);
      longest = Math.max(longest, length);
    }
    return longest;
  }
}
