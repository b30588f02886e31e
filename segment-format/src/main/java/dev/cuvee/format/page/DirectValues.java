package dev.cuvee.format.page;

import dev.cuvee.format.column.ByteStrings;
import dev.cuvee.format.schema.DataType;
import org.apache.parquet.format.Encoding;

/** The values of a page that has no dictionary, in the one encoding that suits their type. */
final class DirectValues {
  private DirectValues() {}

  static Encoding encodingOf(DataType type) {
    return switch (type) {
      case INT, LONG, TIMESTAMP -> Encoding.DELTA_BINARY_PACKED;
      case STRING, JSON, BYTES -> Encoding.DELTA_LENGTH_BYTE_ARRAY;
      case FLOAT, DOUBLE, BOOLEAN, BIG_DECIMAL -> Encoding.PLAIN;
    };
  }

  static void encode(
      DataType type, long[] values, int from, int to, ByteStrings strings, Workspace work) {
    PageBuffer out = work.page;
    switch (encodingOf(type)) {
      case DELTA_BINARY_PACKED -> Deltas.encode(values, from, to, type == DataType.INT, out);
      case DELTA_LENGTH_BYTE_ARRAY -> {
        long[] lengths = work.levels.of(to - from);
        long total = 0;
        for (int i = from; i < to; i++) {
          lengths[i - from] = strings.length((int) values[i]);
          total += lengths[i - from];
        }
        Deltas.encode(lengths, 0, to - from, true, out);
        int at = out.extend(total);
        for (int i = from; i < to; i++) {
          int length = (int) lengths[i - from];
          strings.copy(strings.start((int) values[i]), length, out.bytes(), at);
          at += length;
        }
      }
      default -> PlainValues.encode(type, values, from, to, strings, out);
    }
  }
}
