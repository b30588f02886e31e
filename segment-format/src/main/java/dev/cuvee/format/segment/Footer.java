package dev.cuvee.format.segment;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import dev.cuvee.format.column.Column;
import dev.cuvee.format.column.Words;
import dev.cuvee.format.page.Bounds;
import dev.cuvee.format.page.ChunkForm;
import dev.cuvee.format.page.ChunkInfo;
import dev.cuvee.format.page.PageBuffer;
import dev.cuvee.format.page.PageCursor;
import dev.cuvee.format.page.PageStyle;
import dev.cuvee.format.page.Thrift;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.zip.CRC32C;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.ColumnOrder;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.KeyValue;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SizeStatistics;
import org.apache.parquet.format.Statistics;
import org.apache.parquet.format.Type;
import org.apache.parquet.format.TypeDefinedOrder;
import org.apache.parquet.format.Util;

/**
 * The end of a segment file: {@code checksum | Parquet footer | footer length | PAR1}. Other
 * readers never see the checksum, since no offset points to it. See docs/segment-format.md.
 *
 * @param summary a {@link SegmentSummary} as JSON
 */
record Footer(
    List<Column> columns,
    ParquetLayout layout,
    List<Group> groups,
    String summary,
    Map<String, String> properties) {

  static final byte[] MAGIC = "PAR1".getBytes(US_ASCII);

  private static final int TRAILER_BYTES = Integer.BYTES + 4;
  private static final int LARGEST_BYTES = 256 << 20;
  static final String VERSION_KEY = "cuvee.format";
  static final String FOREIGN_KEY = "cuvee.foreign";
  private static final String SUMMARY_KEY = "cuvee.summary";
  private static final String CHECKSUMS_KEY = "cuvee.checksums";

  private static final String PROPERTY_PREFIX = "cuvee.property.";

  /** Thrift's bytes for {@code created_by}, and the start of the column orders that follow it. */
  private static final Pattern WRITER =
      Pattern.compile("\\x18.cuvee version [0-9.]+\\x19", Pattern.DOTALL);

  /** Only three bytes for each column come after the writer's name. */
  private static final int WRITER_WITHIN_BYTES = 1 << 16;

  record Group(int rows, List<Chunk> chunks) {}

  record Chunk(ChunkInfo info, long offset, int checksum) {}

  static int checksum(byte[] bytes, int offset, int length) {
    CRC32C crc = new CRC32C();
    crc.update(bytes, offset, length);
    return (int) crc.getValue();
  }

  byte[] toBytes() throws IOException {
    // No reader of ours may take a file in another style for a segment.
    boolean isSegment = layout.formOf(columns.get(0)).style().equals(PageStyle.OWN);
    List<KeyValue> entries = isSegment ? ownEntries() : new ArrayList<>();
    new TreeMap<>(layout.metadata())
        .forEach((key, value) -> entries.add(new KeyValue(key).setValue(value)));
    new TreeMap<>(properties)
        .forEach((key, value) -> entries.add(new KeyValue(PROPERTY_PREFIX + key).setValue(value)));
    FileMetaData file =
        new FileMetaData(
                1,
                layout.elements(columns),
                groups.stream().mapToLong(Group::rows).sum(),
                groups.stream().map(this::toThrift).toList())
            .setCreated_by(
                (isSegment ? "cuvee" : "cuvee-compactor")
                    + " version "
                    + SegmentWriter.FORMAT
                    + ".0.0")
            .setColumn_orders(
                Collections.nCopies(columns.size(), ColumnOrder.TYPE_ORDER(new TypeDefinedOrder())))
            .setKey_value_metadata(entries);
    PageBuffer out = new PageBuffer();
    out.writeFixed(0, Integer.BYTES);
    Util.writeFileMetaData(file, out);
    int length = out.size() - Integer.BYTES;
    Words.putInt(out.bytes(), 0, checksum(out.bytes(), Integer.BYTES, length));
    out.writeFixed(length, Integer.BYTES);
    out.write(MAGIC);
    return Arrays.copyOf(out.bytes(), out.size());
  }

  private List<KeyValue> ownEntries() {
    ByteBuffer checksums = ByteBuffer.allocate(Integer.BYTES * groups.size() * columns.size());
    groups.forEach(group -> group.chunks.forEach(chunk -> checksums.putInt(chunk.checksum)));
    List<KeyValue> entries = new ArrayList<>();
    entries.add(new KeyValue(VERSION_KEY).setValue(Integer.toString(SegmentWriter.FORMAT)));
    entries.add(new KeyValue(SUMMARY_KEY).setValue(summary));
    entries.add(
        new KeyValue(CHECKSUMS_KEY)
            .setValue(Base64.getEncoder().encodeToString(checksums.array())));
    if (layout instanceof ForeignLayout) {
      entries.add(new KeyValue(FOREIGN_KEY).setValue("true"));
    }
    return entries;
  }

  private RowGroup toThrift(Group group) {
    return new RowGroup(
            group.chunks.stream().map(this::toThrift).toList(),
            group.chunks.stream().mapToLong(chunk -> chunk.info.pageBytes()).sum(),
            group.rows)
        .setFile_offset(group.chunks.get(0).offset)
        .setTotal_compressed_size(
            group.chunks.stream().mapToLong(chunk -> chunk.info.storedBytes()).sum());
  }

  private ColumnChunk toThrift(Chunk chunk) {
    ChunkInfo info = chunk.info;
    Statistics statistics = new Statistics().setNull_count(info.nulls());
    Bounds bounds = info.bounds();
    if (bounds != null && layout.hasBounds(info.column())) {
      statistics.setMin_value(bounds.minBytes()).setMax_value(bounds.maxBytes());
    }
    ColumnMetaData meta =
        new ColumnMetaData(
                info.form().leaf().type(),
                info.encodings(),
                layout.pathOf(info.column()),
                info.form().style().codec(),
                info.levels(),
                info.pageBytes(),
                info.storedBytes(),
                chunk.offset + info.dictionaryBytes())
            .setStatistics(statistics);
    if (info.hasDictionary()) {
      meta.setDictionary_page_offset(chunk.offset);
      statistics.setDistinct_count(info.dictionarySize());
    }
    if (meta.getType() == Type.BYTE_ARRAY) {
      meta.setSize_statistics(
          new SizeStatistics().setUnencoded_byte_array_data_bytes(info.stringBytes()));
    }
    return new ColumnChunk(0).setMeta_data(meta);
  }

  /**
   * A footer as it was found.
   *
   * @param fileChecksum the CRC-32C that the whole file has, if its chunks are as the footer says
   */
  record Stored(Footer footer, int fileChecksum) {}

  /** Looks at the end of the file without parsing it, since the footer may be damaged. */
  static boolean namesCuveeAsWriter(long size, SegmentBytes content) throws IOException {
    byte[] end = new byte[(int) Math.min(size, MAGIC.length)];
    content.read(size - end.length, end, end.length);
    if (!Arrays.equals(end, MAGIC)) {
      return false;
    }
    byte[] tail = new byte[(int) Math.min(size, WRITER_WITHIN_BYTES)];
    content.read(size - tail.length, tail, tail.length);
    return WRITER.matcher(new String(tail, US_ASCII)).find();
  }

  /** The footer's length, from the end of the file. */
  static int length(String name, long size, SegmentBytes content) throws IOException {
    return Words.getInt(readTrailer(name, size, content), 0);
  }

  private static byte[] readTrailer(String name, long size, SegmentBytes content)
      throws IOException {
    byte[] trailer = new byte[TRAILER_BYTES];
    long room = size - MAGIC.length - Integer.BYTES - TRAILER_BYTES;
    if (room > 0) {
      content.read(size - TRAILER_BYTES, trailer, TRAILER_BYTES);
    }
    int length = Words.getInt(trailer, 0);
    if (!Arrays.equals(trailer, Integer.BYTES, TRAILER_BYTES, MAGIC, 0, MAGIC.length)
        || length <= 0
        || length > Math.min(room, LARGEST_BYTES)) {
      throw new CorruptSegmentException(name, "it is cut short, or is not a Parquet file", null);
    }
    return trailer;
  }

  static Stored read(String name, long size, SegmentBytes content) throws IOException {
    byte[] trailer = readTrailer(name, size, content);
    int length = Words.getInt(trailer, 0);
    byte[] bytes = new byte[Integer.BYTES + length];
    content.read(size - TRAILER_BYTES - bytes.length, bytes, bytes.length);
    if (Words.getInt(bytes, 0) != checksum(bytes, Integer.BYTES, length)) {
      throw new CorruptSegmentException(
          name, "its footer fails its checksum: it is damaged, or Cuvée did not write it", null);
    }
    try {
      Footer footer =
          of(
              Thrift.read(
                  new PageCursor(bytes, Integer.BYTES, bytes.length), length, new FileMetaData()),
              size);
      int crc = footer.checksumBefore(size - TRAILER_BYTES - bytes.length);
      crc = Crc32c.join(crc, checksum(bytes, 0, bytes.length), bytes.length);
      return new Stored(
          footer, Crc32c.join(crc, checksum(trailer, 0, TRAILER_BYTES), TRAILER_BYTES));
    } catch (IOException | RuntimeException e) {
      throw new CorruptSegmentException(name, String.valueOf(e.getMessage()), e);
    }
  }

  /** The chunks must leave no gap, or there would be bytes that no checksum covers. */
  private int checksumBefore(long footerStart) {
    int crc = checksum(MAGIC, 0, MAGIC.length);
    long end = MAGIC.length;
    boolean gapless = true;
    for (Group group : groups) {
      for (Chunk chunk : group.chunks) {
        gapless &= chunk.offset == end;
        end += chunk.info.storedBytes();
        crc = Crc32c.join(crc, chunk.checksum, chunk.info.storedBytes());
      }
    }
    if (!gapless || end != footerStart) {
      throw new IllegalArgumentException("it has more or fewer bytes than its footer describes");
    }
    return crc;
  }

  private static Footer of(FileMetaData file, long size) {
    Map<String, String> metadata = ForeignLayout.metadataOf(file);
    int version = Integer.parseInt(value(metadata, VERSION_KEY));
    if (version > SegmentWriter.FORMAT) {
      throw new IllegalArgumentException(
          "it has format %s, and this version of Cuvée reads up to %s; upgrade it"
              .formatted(version, SegmentWriter.FORMAT));
    }

    ParquetLayout layout =
        metadata.containsKey(FOREIGN_KEY)
            ? new ForeignLayout(file.getSchema(), metadata)
            : OwnLayout.of(file.getSchema());
    List<Column> columns =
        layout instanceof ForeignLayout foreign
            ? foreign.columns()
            : OwnLayout.columnsOf(file.getSchema());
    List<ChunkForm> forms =
        columns.stream().map(version == 1 ? ChunkForm::inFormat1 : layout::formOf).toList();
    ByteBuffer checksums =
        ByteBuffer.wrap(Base64.getDecoder().decode(value(metadata, CHECKSUMS_KEY)));
    List<Group> groups = new ArrayList<>();
    for (RowGroup group : file.getRow_groups()) {
      List<Chunk> chunks = new ArrayList<>(columns.size());
      for (ChunkForm form : forms) {
        ColumnMetaData meta = group.getColumns().get(chunks.size()).getMeta_data();
        Chunk chunk = chunkOf(form, meta, checksums.getInt());
        Objects.checkFromIndexSize(chunk.offset, chunk.info.storedBytes(), size);
        chunks.add(chunk);
      }
      groups.add(new Group(Math.toIntExact(group.getNum_rows()), chunks));
    }
    Map<String, String> properties = new HashMap<>();
    metadata.forEach(
        (key, value) -> {
          if (key.startsWith(PROPERTY_PREFIX)) {
            properties.put(key.substring(PROPERTY_PREFIX.length()), value);
          }
        });
    return new Footer(
        columns, layout, groups, value(metadata, SUMMARY_KEY), Map.copyOf(properties));
  }

  private static Chunk chunkOf(ChunkForm form, ColumnMetaData meta, int checksum) {
    long offset =
        meta.isSetDictionary_page_offset()
            ? meta.getDictionary_page_offset()
            : meta.getData_page_offset();
    Statistics statistics = meta.getStatistics();
    Bounds bounds =
        statistics.isSetMin_value()
            ? new Bounds(form.column().type(), statistics.getMin_value(), statistics.getMax_value())
            : null;
    long values = meta.getNum_values() - statistics.getNull_count();
    ChunkInfo info =
        new ChunkInfo(
            form,
            meta.getNum_values(),
            statistics.getNull_count(),
            meta.getTotal_compressed_size(),
            meta.getTotal_uncompressed_size(),
            meta.isSetSize_statistics()
                ? meta.getSize_statistics().getUnencoded_byte_array_data_bytes()
                : form.column().type().isByteString() ? values * form.leaf().valueBytes() : 0,
            Math.toIntExact(meta.getData_page_offset() - offset),
            Math.toIntExact(statistics.getDistinct_count()),
            bounds != null && form.isInMillis() ? bounds.inMicros() : bounds);
    return new Chunk(info, offset, checksum);
  }

  private static String value(Map<String, String> metadata, String key) {
    checkArgument(metadata.containsKey(key), "its footer lacks %s", key);
    return requireNonNull(metadata.get(key));
  }
}
