package dev.cuvee.format.segment;

import com.google.common.collect.Lists;
import com.google.common.io.MoreFiles;
import dev.cuvee.format.Json;
import dev.cuvee.format.column.ColumnVector;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32C;

/**
 * Writes one segment file, a row group at a time. The file is not synced; whoever stores it does
 * that. Closing the writer before {@link #finish} deletes the file.
 */
public final class SegmentWriter implements Closeable {
  /** The version of the segment format. */
  public static final int FORMAT = 2;

  /** Large enough for dictionaries to pay, and small enough to merge in a small heap. */
  public static final int ROW_GROUP_ROWS = 1 << 19;

  /** The size in memory, by {@link ColumnVector#usedBytes}, at which a row group is full. */
  public static final long ROW_GROUP_BYTES = 64L << 20;

  private final Path file;
  private final SegmentSchema schema;
  private final OutputStream out;
  private final List<Footer.Group> groups = new ArrayList<>();
  private final List<ChunkFacts> facts = new ArrayList<>();
  private long position;
  private long rows;
  private boolean finished;

  /** The file is created, or emptied if it exists. */
  public SegmentWriter(Path file, SegmentSchema schema) throws IOException {
    this.file = file;
    this.schema = schema;
    this.out = new BufferedOutputStream(Files.newOutputStream(file), 1 << 16);
    append(Footer.MAGIC);
  }

  /** Whether vectors that are being filled make a whole row group. */
  public static boolean isFull(List<ColumnVector> vectors) {
    long bytes = 0;
    for (ColumnVector vector : vectors) {
      bytes += vector.usedBytes();
    }
    return vectors.get(0).rowCount() >= ROW_GROUP_ROWS || bytes >= ROW_GROUP_BYTES;
  }

  /** Writes a row group from one vector per column, in the schema's order. No rows, no group. */
  public void write(List<ColumnVector> vectors) throws IOException {
    if (vectors.stream().allMatch(vector -> vector.rowCount() == 0)) {
      return;
    }
    List<EncodedChunk> chunks = new ArrayList<>();
    int rowCount = vectors.get(0).rowCount();
    HelperValues.RowReader reader =
        schema.rowReader(
            rowCount,
            copy ->
                copy.addRows(vectors.get(schema.columns().indexOf(copy.column())), 0, rowCount));
    for (ColumnVector vector : vectors) {
      chunks.add(EncodedChunk.of(schema, vector, true).withHelperTotals(reader));
    }
    writeEncoded(chunks);
  }

  /** Writes a row group from one chunk per column, in the schema's order. Returns its bytes. */
  public long writeEncoded(List<EncodedChunk> chunks) throws IOException {
    int groupRows = chunks.get(0).rows;
    if (!Lists.transform(chunks, chunk -> chunk.pages.info().form())
            .equals(Lists.transform(schema.columns(), schema.layout()::formOf))
        || chunks.stream().anyMatch(chunk -> chunk.rows != groupRows)) {
      throw new IllegalArgumentException("A row group needs the schema's columns, equally long");
    }
    List<Footer.Chunk> written = new ArrayList<>();
    for (EncodedChunk chunk : chunks) {
      long offset = position;
      CRC32C checksum = new CRC32C();
      for (byte[] part : chunk.pages.parts()) {
        checksum.update(part);
        append(part);
      }
      written.add(new Footer.Chunk(chunk.pages.info(), offset, (int) checksum.getValue()));
      facts.add(chunk.facts);
    }
    groups.add(new Footer.Group(groupRows, written));
    rows += groupRows;
    return position - written.get(0).offset();
  }

  /** Moves the row groups of an unfinished writer with the same schema here, and closes it. */
  public void absorb(SegmentWriter later) throws IOException {
    try (later) {
      later.out.flush();
      long shift = position - Footer.MAGIC.length;
      for (Footer.Group group : later.groups) {
        groups.add(
            new Footer.Group(
                group.rows(),
                group.chunks().stream()
                    .map(
                        chunk ->
                            new Footer.Chunk(
                                chunk.info(), chunk.offset() + shift, chunk.checksum()))
                    .toList()));
      }
      position +=
          MoreFiles.asByteSource(later.file).slice(Footer.MAGIC.length, later.position).copyTo(out);
      facts.addAll(later.facts);
      rows += later.rows;
    }
  }

  /** The size of the row groups so far. */
  public long bytes() {
    return position;
  }

  /** Columns times row groups. */
  public long chunkCount() {
    return (long) groups.size() * schema.columns().size();
  }

  public SegmentSummary finish() throws IOException {
    return finish(Map.of());
  }

  /** Keeps the properties in the footer. The same rows and properties give the same bytes. */
  public SegmentSummary finish(Map<String, String> properties) throws IOException {
    SegmentSummary summary = ChunkFacts.sum(facts).summary(rows, schema.folding());
    append(
        new Footer(schema.columns(), schema.layout(), groups, Json.write(summary), properties)
            .toBytes());
    out.close();
    finished = true;
    return summary;
  }

  private void append(byte[] bytes) throws IOException {
    for (int at = 0; at < bytes.length; at += SegmentBytes.TRANSFER_BYTES) {
      out.write(bytes, at, Math.min(SegmentBytes.TRANSFER_BYTES, bytes.length - at));
    }
    position += bytes.length;
  }

  @Override
  public void close() throws IOException {
    if (!finished) {
      try {
        out.close();
      } finally {
        Files.deleteIfExists(file);
      }
    }
  }
}
