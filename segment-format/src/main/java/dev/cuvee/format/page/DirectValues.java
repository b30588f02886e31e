package dev.cuvee.format.page;

import dev.cuvee.format.column.ByteStrings;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.Type;

/** The values of a page that has no dictionary, in the one encoding that suits their type. */
final class DirectValues {
  private DirectValues() {}

  static Encoding encodingOf(ChunkForm form) {
    if (!form.style().usesDeltas()) {
      return Encoding.PLAIN;
    }
    return switch (form.leaf().type()) {
      case INT32, INT64 -> Encoding.DELTA_BINARY_PACKED;
      case BYTE_ARRAY -> Encoding.DELTA_LENGTH_BYTE_ARRAY;
      case FLOAT, DOUBLE, BOOLEAN, FIXED_LEN_BYTE_ARRAY, INT96 -> Encoding.PLAIN;
    };
  }

  static void encode(
      ChunkForm form, long[] values, int from, int to, ByteStrings strings, Workspace work) {
    PageBuffer out = work.page;
    Type type = form.leaf().type();
    switch (encodingOf(form)) {
      case DELTA_BINARY_PACKED -> Deltas.encode(values, from, to, type == Type.INT32, out);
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
