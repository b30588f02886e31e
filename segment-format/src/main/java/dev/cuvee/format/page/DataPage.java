package dev.cuvee.format.page;

import dev.cuvee.format.column.ColumnVector;
import java.io.IOException;
import java.util.Arrays;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.Type;
import org.jspecify.annotations.Nullable;

/**
 * A data page of either version and any encoding, unpacked and ready to be decoded.
 *
 * @param slots its count of levels: its values, its nulls and its empty lists
 */
record DataPage(
    LeafLayout leaf,
    int slots,
    Levels repetitions,
    Levels definitions,
    Encoding encoding,
    ValueDecoder values) {

  /** Decodes one kind of level. */
  interface Levels {
    void read(long[] levels, int from, int to);
  }

  /** Unpacks the page into {@code buffer}, which it reads until it is used up. */
  static DataPage open(
      PageHeader header,
      PageCursor stored,
      CompressionCodec codec,
      LeafLayout leaf,
      PageBuffer buffer,
      Workspace work)
      throws IOException {
    buffer.truncate(0);
    int size = header.getUncompressed_page_size();
    if (!header.isSetData_page_header_v2()) {
      Codecs.unpack(codec, stored, size, buffer, work);
      return version1(header.getData_page_header(), leaf, buffer.cursor());
    }
    DataPageHeaderV2 parts = header.getData_page_header_v2();
    int levelBytes =
        parts.getRepetition_levels_byte_length() + parts.getDefinition_levels_byte_length();
    buffer.write(stored.bytes(), stored.take(levelBytes), levelBytes);
    CompressionCodec ofValues = parts.isIs_compressed() ? codec : CompressionCodec.UNCOMPRESSED;
    Codecs.unpack(ofValues, stored, size - levelBytes, buffer, work);
    PageCursor page = buffer.cursor();
    return new DataPage(
        leaf,
        parts.getNum_values(),
        runs(page.slice(parts.getRepetition_levels_byte_length()), leaf.maxRepetition()),
        runs(page.slice(parts.getDefinition_levels_byte_length()), leaf.maxDefinition()),
        parts.getEncoding(),
        decoder(parts.getEncoding(), leaf, page));
  }

  private static DataPage version1(DataPageHeader header, LeafLayout leaf, PageCursor page) {
    int slots = header.getNum_values();
    return new DataPage(
        leaf,
        slots,
        levels(page, header.getRepetition_level_encoding(), leaf.maxRepetition(), slots),
        levels(page, header.getDefinition_level_encoding(), leaf.maxDefinition(), slots),
        header.getEncoding(),
        decoder(header.getEncoding(), leaf, page));
  }

  private static Levels levels(PageCursor page, Encoding encoding, int max, int slots) {
    if (max == 0 || encoding == Encoding.RLE) {
      return runs(max == 0 ? page : page.sliceWithLength(), max);
    }
    if (encoding != Encoding.BIT_PACKED) {
      throw new IllegalStateException("a page's levels have the encoding " + encoding);
    }
    // Only very old files have these. Their most significant bit comes first.
    int width = BitPacking.widthOf(max);
    int start = page.take(Math.toIntExact(((long) slots * width + 7) / Byte.SIZE));
    long[] bit = {0};
    return (levels, from, to) -> {
      Arrays.fill(levels, from, to, 0);
      for (int i = from * width; i < to * width; i++, bit[0]++) {
        int next = page.bytes()[start + (int) (bit[0] >>> 3)] >>> (7 - (bit[0] & 7));
        levels[i / width] = (levels[i / width] << 1) | (next & 1);
      }
    };
  }

  private static Levels runs(PageCursor encoded, int max) {
    return max == 0
        ? (levels, from, to) -> Arrays.fill(levels, from, to, 0)
        : new RunLengths(encoded, BitPacking.widthOf(max))::read;
  }

  private static ValueDecoder decoder(Encoding encoding, LeafLayout leaf, PageCursor page) {
    if (page.available() == 0) {
      return new PlainValues(leaf, page); // A page of nulls may lack even its encoding's header.
    }
    Type type = leaf.type();
    if (usesDictionary(encoding)) {
      return new RunLengths(page, page.read());
    } else if (encoding == Encoding.PLAIN) {
      return new PlainValues(leaf, page);
    } else if (encoding == Encoding.BYTE_STREAM_SPLIT) {
      return new SplitStreams(leaf, page);
    } else if (encoding == Encoding.RLE && type == Type.BOOLEAN) {
      return new RunLengths(page.sliceWithLength(), 1);
    } else if (encoding == Encoding.DELTA_BINARY_PACKED
        && (type == Type.INT32 || type == Type.INT64)) {
      return new Deltas(page, type == Type.INT32);
    } else if (encoding == Encoding.DELTA_LENGTH_BYTE_ARRAY && type == Type.BYTE_ARRAY) {
      return new DeltaStrings(page, false);
    } else if (encoding == Encoding.DELTA_BYTE_ARRAY
        && (type == Type.BYTE_ARRAY || type == Type.FIXED_LEN_BYTE_ARRAY)) {
      return new DeltaStrings(page, true);
    }
    throw new IllegalStateException("a page of " + type + " has the encoding " + encoding);
  }

  private static boolean usesDictionary(Encoding encoding) {
    return encoding == Encoding.RLE_DICTIONARY || encoding == Encoding.PLAIN_DICTIONARY;
  }

  /** Whether its values are places in the chunk's dictionary. */
  boolean isCoded() {
    return usesDictionary(encoding);
  }

  /**
   * Adds the next values to the vector. Without a dictionary to look them up in, codes stay codes.
   */
  void readValues(int count, ColumnVector vector, long @Nullable [] dictionary) {
    int first = vector.extend(count);
    long[] words = vector.values();
    values.read(words, first, first + count, vector.strings());
    for (int i = first; dictionary != null && i < first + count; i++) {
      words[i] = dictionary[(int) words[i]];
    }
  }

  /** Adds a row for each of the next slots, null where it has no value, and gives their levels. */
  void readSlots(int count, long[] levels, ColumnVector vector, long @Nullable [] dictionary) {
    definitions.read(levels, 0, count);
    int max = leaf.maxDefinition();
    long defined = 0;
    long signs = 0;
    for (int i = 0; i < count; i++) {
      defined += isSame(levels[i], max);
      signs |= max - levels[i];
    }
    if (signs < 0) {
      throw new IllegalStateException("a page has a level that its column cannot have");
    }
    int first = vector.valueCount();
    readValues((int) defined, vector, dictionary);
    if (defined == count) {
      return;
    }
    vector.extend(count - (int) defined);
    long[] words = vector.values();
    byte[] nulls = vector.nullFlags();
    // Backwards, so that no value is overwritten before it has moved.
    for (int row = count - 1, value = first + (int) defined; row >= 0; row--) {
      long present = isSame(levels[row], max);
      value -= (int) present;
      words[first + row] = words[value] & -present;
      nulls[first + row] = (byte) (1 - present);
    }
    vector.addToNullCount(count - (int) defined);
  }

  /** 1 or 0, without a branch. */
  private static long isSame(long level, int other) {
    return ((level ^ other) - 1) >>> 63;
  }
}
