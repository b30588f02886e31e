package dev.cuvee.it;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.github.luben.zstd.ZstdOutputStream;
import com.google.common.primitives.Bytes;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.zip.CRC32C;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Type;
import org.apache.parquet.format.Util;

/** Parquet and Avro files, byte by byte, for sizes and faults that no ordinary writer gives. */
final class OddFiles {
  private static final byte[] PARQUET_MAGIC = "PAR1".getBytes(US_ASCII);

  private OddFiles() {}

  /** A Parquet file of one row, whose column {@code ts} is one page. Change its parts at will. */
  static final class Parquet {
    final PageHeader header;
    final FileMetaData footer;
    private final byte[] page;

    Parquet(long time) {
      this(Type.INT64, Encoding.PLAIN, littleEndian(Long.BYTES).putLong(time).array());
    }

    Parquet(Type type, Encoding encoding, byte[] page) {
      this.page = page;
      header =
          new PageHeader(PageType.DATA_PAGE, page.length, page.length)
              .setData_page_header(new DataPageHeader(1, encoding, Encoding.RLE, Encoding.RLE));
      ColumnMetaData chunk =
          new ColumnMetaData(
              type,
              List.of(encoding),
              List.of("ts"),
              CompressionCodec.UNCOMPRESSED,
              1,
              0,
              0,
              PARQUET_MAGIC.length);
      RowGroup group = new RowGroup(List.of(new ColumnChunk(0).setMeta_data(chunk)), 0, 1);
      List<SchemaElement> schema =
          List.of(new SchemaElement("r").setNum_children(1), element("ts").setType(type));
      footer = new FileMetaData(1, new ArrayList<>(schema), 1, List.of(group));
    }

    /** Adds a column that no table reads, so it needs no pages. */
    Parquet withColumn(String name, int depth) {
      SchemaElement root = footer.getSchema().get(0);
      root.setNum_children(root.getNum_children() + 1);
      for (int level = 1; level < depth; level++) {
        footer.addToSchema(element(name).setNum_children(1));
      }
      footer.addToSchema(element(name).setType(Type.INT64));
      return this;
    }

    private static SchemaElement element(String name) {
      return new SchemaElement(name).setRepetition_type(FieldRepetitionType.REQUIRED);
    }

    byte[] footerBytes() throws IOException {
      ByteArrayOutputStream out = new ByteArrayOutputStream();
      Util.writeFileMetaData(footer, out);
      return out.toByteArray();
    }

    byte[] bytes() throws IOException {
      ByteArrayOutputStream out = new ByteArrayOutputStream();
      Util.writePageHeader(header, out);
      return parquet(Bytes.concat(out.toByteArray(), page), footerBytes());
    }
  }

  static byte[] parquet(byte[] pages, byte[] footer) {
    byte[] length = littleEndian(Integer.BYTES).putInt(footer.length).array();
    return Bytes.concat(PARQUET_MAGIC, pages, footer, length, PARQUET_MAGIC);
  }

  /** A segment with its footer changed, under a checksum that fits. */
  static byte[] withChunks(byte[] segment, Consumer<ColumnMetaData> change) throws IOException {
    int end = segment.length - 8;
    int start = end - ByteBuffer.wrap(segment).order(ByteOrder.LITTLE_ENDIAN).getInt(end);
    FileMetaData footer =
        Util.readFileMetaData(new ByteArrayInputStream(segment, start, end - start));
    footer
        .getRow_groups()
        .get(0)
        .getColumns()
        .forEach(chunk -> change.accept(chunk.getMeta_data()));
    ByteArrayOutputStream changed = new ByteArrayOutputStream();
    Util.writeFileMetaData(footer, changed);
    CRC32C crc = new CRC32C();
    crc.update(changed.toByteArray());
    byte[] pages = Arrays.copyOfRange(segment, PARQUET_MAGIC.length, start - Integer.BYTES);
    return parquet(
        Bytes.concat(pages, littleEndian(Integer.BYTES).putInt((int) crc.getValue()).array()),
        changed.toByteArray());
  }

  private static ByteBuffer littleEndian(int size) {
    return ByteBuffer.allocate(size).order(ByteOrder.LITTLE_ENDIAN);
  }

  /** An Avro file of one block. */
  static byte[] avro(String schema, String codec, long count, byte[] block) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    Encoder file = EncoderFactory.get().directBinaryEncoder(out, null);
    byte[] marker = new byte[16];
    file.writeFixed("Obj\1".getBytes(US_ASCII));
    file.writeLong(2);
    for (String text : List.of("avro.schema", schema, "avro.codec", codec)) {
      file.writeString(text);
    }
    file.writeLong(0);
    file.writeFixed(marker);
    file.writeLong(count);
    file.writeBytes(block);
    file.writeFixed(marker);
    return out.toByteArray();
  }

  /** Longs as Avro writes them. */
  static byte[] avroLongs(long... values) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    Encoder encoder = EncoderFactory.get().directBinaryEncoder(out, null);
    for (long value : values) {
      encoder.writeLong(value);
    }
    return out.toByteArray();
  }

  static byte[] zstd(byte[] part, int repeats) throws IOException {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (OutputStream out = new ZstdOutputStream(packed, 1)) {
      for (int i = 0; i < repeats; i++) {
        out.write(part);
      }
    }
    return packed.toByteArray();
  }
}
