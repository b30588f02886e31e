package dev.cuvee.ingest.parquet;

import com.github.luben.zstd.Zstd;
import com.google.common.hash.Hashing;
import com.google.common.io.ByteStreams;
import com.google.common.io.CountingInputStream;
import com.google.common.primitives.Ints;
import dev.cuvee.format.limits.Limit;
import dev.cuvee.format.limits.RowLimits;
import dev.cuvee.format.segment.Thrift;
import dev.cuvee.format.text.BadValueException;
import io.airlift.compress.lz4.Lz4Decompressor;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.zip.GZIPInputStream;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.DataPage;
import org.apache.parquet.column.page.DataPageV1;
import org.apache.parquet.column.page.DataPageV2;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.column.page.PageReader;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.io.api.Binary;
import org.jspecify.annotations.Nullable;
import org.xerial.snappy.Snappy;

/** Fetches, checks and unpacks the pages of one column chunk as the decoder asks for them. */
final class ChunkPages implements PageReader {
  private static final Limit PAGE = Limit.fixed("a page", 256 << 20, "bytes");

  /** The objects for one text of a dictionary: the library's, and our string. */
  private static final int TEXT_ENTRY_BYTES = 100;

  private final FileChannel channel;
  private final ColumnMetaData chunk;
  private final ColumnDescriptor column;
  private final PageMemory memory;

  /** What the current data page holds of {@link #memory}. */
  private long heldBytes;

  private long position;
  private long valuesLeft;

  @SuppressWarnings("ArrayRecordComponent")
  private record Page(PageHeader header, byte[] stored) {}

  private ChunkPages(
      FileChannel channel, ColumnMetaData chunk, ColumnDescriptor column, PageMemory memory) {
    this.column = column;
    this.memory = memory;
    this.channel = channel;
    this.chunk = chunk;
    long dictionary = chunk.getDictionary_page_offset();
    long data = chunk.getData_page_offset();
    this.position = dictionary > 0 && dictionary < data ? dictionary : data;
    this.valuesLeft = chunk.getNum_values();
  }

  static PageReadStore of(FileChannel channel, RowGroup group, PageMemory memory) {
    Map<List<String>, ColumnMetaData> chunks = new HashMap<>();
    group
        .getColumns()
        .forEach(
            column -> chunks.put(column.getMeta_data().getPath_in_schema(), column.getMeta_data()));
    return new PageReadStore() {
      @Override
      public PageReader getPageReader(ColumnDescriptor column) {
        return new ChunkPages(
            channel,
            Objects.requireNonNull(chunks.get(List.of(column.getPath())), "a column has no chunk"),
            column,
            memory);
      }

      @Override
      public long getRowCount() {
        return group.getNum_rows();
      }
    };
  }

  /** Moves the channel, and is not to be closed. */
  static InputStream streamAt(FileChannel channel, long position) throws IOException {
    return new BufferedInputStream(Channels.newInputStream(channel.position(position)));
  }

  @Override
  public long getTotalValueCount() {
    return chunk.getNum_values();
  }

  @Override
  public @Nullable DictionaryPage readDictionaryPage() {
    try {
      if (!readHeader(streamAt(channel, position)).isSetDictionary_page_header()) {
        return null;
      }
      Page page = next();
      var header = page.header.getDictionary_page_header();
      if (header.getNum_values() > page.header.getUncompressed_page_size()) {
        throw new IOException("a dictionary has more values than bytes");
      }
      boolean isText = column.getPrimitiveType().getPrimitiveTypeName().javaType == Binary.class;
      long entries = Integer.toUnsignedLong(header.getNum_values());
      hold(
          isText
              ? entries * TEXT_ENTRY_BYTES + page.header.getUncompressed_page_size()
              : entries * Long.BYTES);
      BytesInput plain = unpack(page, 0);
      release(page.stored.length);
      heldBytes = 0; // The rest stays held until the row group ends.
      return new DictionaryPage(plain, header.getNum_values(), encoding(header.getEncoding()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public @Nullable DataPage readPage() {
    try {
      while (valuesLeft > 0) {
        // The decoders keep the page before this one until they have the new one.
        long heldBefore = heldBytes;
        Page page = next();
        DataPage data =
            page.header.isSetData_page_header()
                ? version1(page)
                : page.header.isSetData_page_header_v2() ? version2(page) : null;
        if (data != null && data.getValueCount() > 0) {
          DecoderSizes.measure(column, data, this::hold);
          // A page of version 2 keeps its stored bytes, which hold its levels.
          release(heldBefore + (data instanceof DataPageV1 ? page.stored.length : 0));
          valuesLeft -= data.getValueCount();
          return data;
        }
        release(heldBytes - heldBefore);
      }
      return null;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private DataPage version1(Page page) throws IOException {
    DataPageHeader header = page.header.getData_page_header();
    return new DataPageV1(
        unpack(page, 0),
        header.getNum_values(),
        page.header.getUncompressed_page_size(),
        null,
        encoding(header.getRepetition_level_encoding()),
        encoding(header.getDefinition_level_encoding()),
        encoding(header.getEncoding()));
  }

  private DataPage version2(Page page) throws IOException {
    DataPageHeaderV2 header = page.header.getData_page_header_v2();
    int repetitions = header.getRepetition_levels_byte_length();
    int levels = repetitions + header.getDefinition_levels_byte_length();
    Objects.checkFromToIndex(repetitions, levels, page.stored.length);
    return DataPageV2.uncompressed(
        header.getNum_rows(),
        header.getNum_nulls(),
        header.getNum_values(),
        BytesInput.from(page.stored, 0, repetitions),
        BytesInput.from(page.stored, repetitions, levels - repetitions),
        encoding(header.getEncoding()),
        header.isIs_compressed() && levels < page.stored.length
            ? unpack(page, levels)
            : BytesInput.from(page.stored, levels, page.stored.length - levels),
        null);
  }

  private static Encoding encoding(org.apache.parquet.format.Encoding stored) {
    return Encoding.valueOf(stored.name());
  }

  private void hold(long bytes) {
    memory.hold(bytes);
    heldBytes += bytes;
  }

  private void release(long bytes) {
    memory.release(bytes);
    heldBytes -= bytes;
  }

  /** Some writers put a page's least and greatest value in its header, however long they are. */
  private static PageHeader readHeader(InputStream in) throws IOException {
    return Thrift.read(
        in, Ints.saturatedCast(RowLimits.LARGEST.rowBytes().max()), new PageHeader());
  }

  private Page next() throws IOException {
    CountingInputStream in = new CountingInputStream(streamAt(channel, position));
    PageHeader header = readHeader(in);
    int storedBytes = header.getCompressed_page_size();
    int plainBytes = header.getUncompressed_page_size();
    if (storedBytes < 0 || plainBytes < 0) {
      throw new IOException("a page has a negative size");
    }
    PAGE.check(Math.max(storedBytes, plainBytes));
    hold((long) storedBytes + plainBytes);
    byte[] stored = new byte[storedBytes];
    ByteStreams.readFully(in, stored);
    position += in.getCount();
    if (header.isSetCrc() && Hashing.crc32().hashBytes(stored).asInt() != header.getCrc()) {
      throw new IOException("a page fails its checksum");
    }
    return new Page(header, stored);
  }

  private BytesInput unpack(Page page, int offset) throws IOException {
    byte[] stored = page.stored;
    int length = stored.length - offset;
    byte[] plain = new byte[page.header.getUncompressed_page_size() - offset];
    long unpacked =
        switch (chunk.getCodec()) {
          case UNCOMPRESSED ->
              new ByteArrayInputStream(stored, offset, length).readNBytes(plain, 0, plain.length);
          // Snappy's native code trusts the target to have room.
          case SNAPPY ->
              Snappy.uncompressedLength(stored, offset, length) == plain.length
                  ? Snappy.uncompress(stored, offset, length, plain, 0)
                  : -1;
          case ZSTD -> Zstd.decompressByteArray(plain, 0, plain.length, stored, offset, length);
          case LZ4_RAW ->
              new Lz4Decompressor().decompress(stored, offset, length, plain, 0, plain.length);
          case GZIP -> gunzip(new ByteArrayInputStream(stored, offset, length), plain);
          default ->
              throw new BadValueException(
                  "is compressed with "
                      + chunk.getCodec()
                      + "; write it with snappy, zstd, gzip or lz4_raw");
        };
    if (unpacked != plain.length) {
      throw new IOException("a page is not as long as its header says");
    }
    return BytesInput.from(plain);
  }

  private static int gunzip(InputStream stored, byte[] plain) throws IOException {
    try (InputStream in = new GZIPInputStream(stored, 1 << 16)) {
      int count = in.readNBytes(plain, 0, plain.length);
      return in.read() < 0 ? count : -1;
    }
  }
}
