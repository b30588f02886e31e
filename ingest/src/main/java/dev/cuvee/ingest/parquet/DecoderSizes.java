package dev.cuvee.ingest.parquet;

import java.io.IOException;
import java.util.function.LongConsumer;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.DataPage;
import org.apache.parquet.column.page.DataPageV1;
import org.apache.parquet.column.page.DataPageV2;
import org.apache.parquet.column.values.delta.DeltaBinaryPackingValuesReader;

/**
 * Finds the arrays that the library's decoders will allocate for a page. They trust the counts in
 * it, so a page of a few bytes can ask for gigabytes.
 */
record DecoderSizes(int valueCount, LongConsumer hold) {
  /** Tells {@code hold} the bytes of each array. It throws if they do not fit. */
  static void measure(ColumnDescriptor column, DataPage page, LongConsumer hold)
      throws IOException {
    DecoderSizes sizes = new DecoderSizes(page.getValueCount(), hold);
    int repetitionWidth = BytesUtils.getWidthFromMaxInt(column.getMaxRepetitionLevel());
    int definitionWidth = BytesUtils.getWidthFromMaxInt(column.getMaxDefinitionLevel());
    if (page instanceof DataPageV2 split) {
      sizes.runs(split.getRepetitionLevels().toInputStream(), repetitionWidth);
      sizes.runs(split.getDefinitionLevels().toInputStream(), definitionWidth);
      sizes.values(split.getData().toInputStream(), split.getDataEncoding());
    } else if (page instanceof DataPageV1 whole) {
      ByteBufferInputStream in = whole.getBytes().toInputStream();
      sizes.levels(in, whole.getRlEncoding(), repetitionWidth);
      sizes.levels(in, whole.getDlEncoding(), definitionWidth);
      sizes.values(in, whole.getValueEncoding());
    }
  }

  @SuppressWarnings("deprecation") // Old files have BIT_PACKED levels.
  private void levels(ByteBufferInputStream in, Encoding encoding, int width) throws IOException {
    if (encoding == Encoding.BIT_PACKED) {
      skip(in, ((long) valueCount * width + 7) / 8);
    } else if (encoding != Encoding.RLE) {
      throw new IOException("a page's levels have the encoding " + encoding);
    } else if (width > 0) {
      runs(in.sliceStream(BytesUtils.readIntLittleEndian(in)), width);
    }
  }

  private void values(ByteBufferInputStream in, Encoding encoding) throws IOException {
    if (in.available() == 0) {
      return;
    }
    if (encoding.usesDictionary()) {
      runs(in, in.read());
    } else if (encoding == Encoding.RLE) {
      levels(in, encoding, 1);
    } else if (encoding == Encoding.DELTA_BYTE_ARRAY) {
      prefixes(in);
      deltas(in);
    } else if (encoding == Encoding.DELTA_BINARY_PACKED
        || encoding == Encoding.DELTA_LENGTH_BYTE_ARRAY) {
      deltas(in);
    } else if (encoding == Encoding.BYTE_STREAM_SPLIT) {
      hold.accept(in.available());
    }
  }

  /** A bit-packed run is unpacked whole, in groups of eight ints. */
  private void runs(ByteBufferInputStream in, int width) throws IOException {
    long mostGroups = 0;
    for (long seen = 0; seen < valueCount && in.available() > 0; ) {
      long header = count(in);
      long length = header >>> 1;
      boolean isPacked = (header & 1) == 1;
      mostGroups = Math.max(mostGroups, isPacked ? length : 0);
      seen += isPacked ? 8 * length : length;
      skip(in, isPacked ? length * width : (width + 7) / 8);
    }
    hold.accept(mostGroups * (8L * Integer.BYTES + width));
  }

  /** All of a page's deltas are decoded at once, to longs. Returns their count. */
  private long deltas(ByteBufferInputStream in) throws IOException {
    in.mark(Integer.MAX_VALUE);
    long blockSize = count(in);
    long miniBlocks = count(in);
    long total = count(in);
    in.reset();
    hold.accept((total + blockSize + miniBlocks) * Long.BYTES);
    return total;
  }

  /** Each value is built in an array as long as its prefix says, beside the value before it. */
  private void prefixes(ByteBufferInputStream in) throws IOException {
    long total = deltas(in);
    DeltaBinaryPackingValuesReader lengths = new DeltaBinaryPackingValuesReader();
    lengths.initFromPage(valueCount, in);
    long longest = 0;
    for (long i = 0; i < total; i++) {
      longest = Math.max(longest, lengths.readInteger());
    }
    hold.accept(2 * longest);
  }

  private static long count(ByteBufferInputStream in) throws IOException {
    return Integer.toUnsignedLong(BytesUtils.readUnsignedVarInt(in));
  }

  /** Some writers leave out the padding of a page's last run. */
  private static void skip(ByteBufferInputStream in, long bytes) throws IOException {
    in.skipFully(Math.min(bytes, in.available()));
  }
}
