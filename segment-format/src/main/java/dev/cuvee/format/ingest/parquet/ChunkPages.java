package dev.cuvee.format.ingest.parquet;

import com.github.luben.zstd.Zstd;
import com.google.common.io.ByteStreams;
import com.google.common.io.CountingInputStream;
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
import java.util.zip.CRC32;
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
import org.apache.parquet.format.Util;
import org.jspecify.annotations.Nullable;
import org.xerial.snappy.Snappy;

/** Fetches, checks and unpacks the pages of one column chunk as the decoder asks for them. */
final class ChunkPages implements PageReader {
  private static final int MAX_PAGE_BYTES = 1 << 28;

  private final FileChannel channel;
  private final ColumnMetaData chunk;
  private long position;
  private long valuesLeft;

  @SuppressWarnings("ArrayRecordComponent")
  private record Page(PageHeader header, byte[] stored) {}

  private ChunkPages(FileChannel channel, ColumnMetaData chunk) {
    this.channel = channel;
    this.chunk = chunk;
    long dictionary = chunk.getDictionary_page_offset();
    long data = chunk.getData_page_offset();
    this.position = dictionary > 0 && dictionary < data ? dictionary : data;
    this.valuesLeft = chunk.getNum_values();
  }

  static PageReadStore of(FileChannel channel, RowGroup group) {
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
            Objects.requireNonNull(chunks.get(List.of(column.getPath())), "a column has no chunk"));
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
      if (!Util.readPageHeader(streamAt(channel, position)).isSetDictionary_page_header()) {
        return null;
      }
      Page page = next();
      var header = page.header.getDictionary_page_header();
      if (header.getNum_values() > page.header.getUncompressed_page_size()) {
        throw new IOException("a dictionary has more values than bytes");
      }
      return new DictionaryPage(
          unpack(page, 0), header.getNum_values(), encoding(header.getEncoding()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public @Nullable DataPage readPage() {
    try {
      while (valuesLeft > 0) {
        Page page = next();
        DataPage data =
            page.header.isSetData_page_header()
                ? version1(page)
                : page.header.isSetData_page_header_v2() ? version2(page) : null;
        if (data != null && data.getValueCount() > 0) {
          valuesLeft -= data.getValueCount();
          return data;
        }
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

  private Page next() throws IOException {
    CountingInputStream in = new CountingInputStream(streamAt(channel, position));
    PageHeader header = Util.readPageHeader(in);
    if (Math.max(header.getCompressed_page_size(), header.getUncompressed_page_size())
        > MAX_PAGE_BYTES) {
      throw new BadValueException("holds a page over the limit of 256 MiB");
    }
    byte[] stored = new byte[header.getCompressed_page_size()];
    ByteStreams.readFully(in, stored);
    position += in.getCount();
    if (header.isSetCrc()) {
      CRC32 checksum = new CRC32();
      checksum.update(stored);
      if ((int) checksum.getValue() != header.getCrc()) {
        throw new IOException("a page fails its checksum");
      }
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
