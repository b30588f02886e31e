package dev.cuvee.format.segment;

import com.github.luben.zstd.ZstdException;
import com.github.luben.zstd.ZstdIOException;
import com.google.common.io.ByteStreams;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.page.ChunkDecoder;
import dev.cuvee.format.page.ChunkDecoder.Part;
import dev.cuvee.format.page.ChunkInfo;
import dev.cuvee.format.page.Pages;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;
import org.jspecify.annotations.Nullable;

/** One column of one row group of a segment file. Every read checks the chunk's checksum. */
public final class StoredChunk {
  private final String segment;
  private final SegmentBytes content;
  private final Footer.Chunk chunk;
  private final int rows;

  StoredChunk(String segment, SegmentBytes content, Footer.Chunk chunk, int rows) {
    this.segment = segment;
    this.content = content;
    this.chunk = chunk;
    this.rows = rows;
  }

  public ChunkInfo info() {
    return chunk.info();
  }

  /** Where the chunk starts in its file. */
  public long offset() {
    return chunk.offset();
  }

  /** Adds the chunk's rows to a vector of its own type or a wider one. */
  public void read(ColumnVector vector) throws IOException {
    read(Part.ALL, vector);
  }

  public void read(Part part, ColumnVector vector) throws IOException {
    decode(this::fetch, part, vector);
  }

  /** Hands over the rows a page at a time, and so needs little memory beside the dictionary. */
  void readPages(ChunkDecoder.PageSink sink) throws IOException {
    checkBytes();
    long[] seen = {0};
    try {
      ChunkDecoder.decodePages(
          info(),
          stream(),
          page -> {
            seen[0] += page.rowCount();
            sink.accept(page);
          });
    } catch (IndexOutOfBoundsException | ZstdException | ZstdIOException | EOFException e) {
      throw corrupt("has a malformed page", e);
    }
    checkRows(seen[0]);
  }

  /** Reads the chunk against its checksum, and holds little of it at a time. */
  void checkBytes() throws IOException {
    CheckedInputStream bytes = new CheckedInputStream(stream(), new CRC32C());
    ByteStreams.exhaust(bytes);
    check((int) bytes.getChecksum().getValue());
  }

  public InputStream stream() {
    return new SegmentStream(content, chunk.offset(), info().storedBytes());
  }

  /** The pages as they are stored, to be spliced into another file. */
  Pages pages() throws IOException {
    byte[] bytes = new byte[Math.toIntExact(info().storedBytes())];
    fetch(bytes);
    return new Pages(info(), List.of(bytes));
  }

  void decode(ChunkDecoder.StoredBytes bytes, Part part, ColumnVector vector) throws IOException {
    if (!vector.column().canRead(info().column())) {
      throw new IllegalArgumentException(
          "Segment %s stores %s, which cannot be read as %s"
              .formatted(segment, info().column(), vector.column()));
    }
    int before = vector.rowCount();
    try {
      ChunkDecoder.decode(info(), bytes, part, vector);
    } catch (RuntimeException e) {
      throw corrupt("has a malformed page", e);
    }
    if (part != Part.DICTIONARY) {
      checkRows(vector.rowCount() - before);
    }
  }

  private void checkRows(long decoded) throws CorruptSegmentException {
    if (decoded != rows) {
      throw corrupt("does not hold the " + rows + " rows of its row group", null);
    }
  }

  private void fetch(byte[] target) throws IOException {
    int length = Math.toIntExact(info().storedBytes());
    content.read(chunk.offset(), target, length);
    check(Footer.checksum(target, 0, length));
  }

  private void check(int checksum) throws CorruptSegmentException {
    if (checksum != chunk.checksum()) {
      throw corrupt("fails its checksum", null);
    }
  }

  public CorruptSegmentException corrupt(String problem, @Nullable Throwable cause) {
    return new CorruptSegmentException(
        segment, "column '" + info().column().name() + "' " + problem, cause);
  }
}
