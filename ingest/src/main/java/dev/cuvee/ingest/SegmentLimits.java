package dev.cuvee.ingest;

import com.google.common.io.ByteStreams;
import com.google.common.io.CountingInputStream;
import dev.cuvee.format.column.Column;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.limits.Limit;
import dev.cuvee.format.limits.RowLimits;
import dev.cuvee.format.page.ChunkInfo;
import dev.cuvee.format.page.Thrift;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.segment.CorruptSegmentException;
import dev.cuvee.format.segment.SegmentBytes;
import dev.cuvee.format.segment.SegmentReader;
import dev.cuvee.format.segment.StoredChunk;
import dev.cuvee.format.segment.StoredRowGroup;
import dev.cuvee.ingest.rows.LoadLimits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.apache.parquet.format.PageHeader;

/**
 * Checks that a segment built elsewhere is within this process's {@link LoadLimits}, and that the
 * sizes in its footer are true. A merge plans its memory by those sizes.
 */
final class SegmentLimits implements SegmentReader.PageObserver {
  /** The arrays that decode a page: its values, and their repetition and definition levels. */
  private static final int BYTES_PER_VALUE = 3 * Long.BYTES;

  private static final int MAX_PAGE_HEADER_BYTES = 1 << 10;

  private final RowLimits limits;
  private final Limit memory;

  // For each row of the current row group, over the columns so far.
  private int[] bytesOfRow = {};
  private int[] nestedValuesOfRow = {};

  // For the current chunk.
  private int nextRow;
  private long stringBytes;

  SegmentLimits(LoadLimits limits) {
    this.limits = limits.row();
    this.memory = limits.chunkBytes();
  }

  /** Opens a segment whose footer is within the limits. */
  static SegmentReader open(String name, Path file, LoadLimits limits) throws IOException {
    limits.metadataBytes().check(SegmentReader.footerBytes(name, file));
    SegmentReader segment = SegmentReader.open(name, Files.size(file), SegmentBytes.of(file));
    limits.segmentChunks().check((long) segment.rowGroups().size() * segment.columns().size());
    return segment;
  }

  @Override
  public void beginGroup(StoredRowGroup group) {
    memory.check(counterBytes(group.rows()));
    bytesOfRow = new int[Math.max(0, group.rows())];
    nestedValuesOfRow = new int[bytesOfRow.length];
  }

  private static long counterBytes(int rows) {
    return 2L * Integer.BYTES * rows;
  }

  /** Walks the pages' headers, before any page is unpacked. */
  @Override
  public void beginChunk(StoredChunk chunk) throws IOException {
    ChunkInfo info = chunk.info();
    CountingInputStream in = new CountingInputStream(chunk.stream());
    long held = counterBytes(bytesOfRow.length);
    long levels = 0;
    long unpacked = 0;
    while (in.getCount() < info.storedBytes()) {
      boolean isDictionary = in.getCount() == 0 && info.hasDictionary();
      PageHeader header = nextHeader(chunk, in);
      long plain = Integer.toUnsignedLong(header.getUncompressed_page_size());
      unpacked += plain;
      if (isDictionary) {
        held += plain + Long.BYTES * Integer.toUnsignedLong(info.dictionarySize());
        memory.check(
            held
                + (info.column().type().isByteString()
                    ? 0
                    : 2L * header.getCompressed_page_size()));
        require(chunk, in.getCount() == info.dictionaryBytes());
      } else {
        require(chunk, header.isSetData_page_header());
        long values = Integer.toUnsignedLong(header.getData_page_header().getNum_values());
        memory.check(
            held + header.getCompressed_page_size() + 3 * plain + BYTES_PER_VALUE * values);
        levels += values;
      }
    }
    require(chunk, levels == info.levels() && unpacked <= info.pageBytes());
    require(
        chunk,
        info.nulls() >= 0
            && info.nulls() <= (info.column().multiValue() ? levels : bytesOfRow.length));
    require(chunk, info.dictionarySize() >= 0 && info.dictionarySize() <= levels);
    nextRow = 0;
    stringBytes = 0;
  }

  /** Leaves the stream after the page. */
  private static PageHeader nextHeader(StoredChunk chunk, CountingInputStream in)
      throws CorruptSegmentException {
    try {
      PageHeader header = Thrift.read(in, MAX_PAGE_HEADER_BYTES, new PageHeader());
      ByteStreams.skipFully(in, Integer.toUnsignedLong(header.getCompressed_page_size()));
      return header;
    } catch (IOException e) {
      throw chunk.corrupt("has a malformed page", e);
    }
  }

  @Override
  public void page(ColumnVector page) {
    Column column = page.column();
    int rows = Math.min(page.rowCount(), bytesOfRow.length - nextRow);
    for (int row = 0; row < rows; row++, nextRow++) {
      int values = page.slotCount(row);
      long bytes = page.rowBytes(row);
      long text = bytes - (long) Long.BYTES * values;
      stringBytes += text;
      if (text > limits.cellChars().max()) {
        limits.cellChars().check(column.type() == DataType.BYTES ? text : chars(page, row));
      }
      long total = bytesOfRow[nextRow] + bytes;
      limits.rowBytes().check(total);
      bytesOfRow[nextRow] = (int) Math.min(total, Integer.MAX_VALUE);
      if (column.multiValue()) {
        limits.nestedValues().check((long) nestedValuesOfRow[nextRow] + values);
        nestedValuesOfRow[nextRow] += values;
      }
    }
  }

  /** The characters in a row's text. A decimal is stored as bytes, but is not text. */
  private long chars(ColumnVector page, int row) {
    limits.rowBytes().check(page.rowBytes(row));
    return page.column().type() == DataType.BIG_DECIMAL
        ? 0
        : IntStream.range(page.firstValue(row), page.firstValue(row + 1))
            .mapToLong(index -> page.getString(index).length())
            .sum();
  }

  @Override
  public void endChunk(StoredChunk chunk) throws CorruptSegmentException {
    require(chunk, stringBytes == chunk.info().stringBytes());
  }

  private static void require(StoredChunk chunk, boolean isAsDescribed)
      throws CorruptSegmentException {
    if (!isAsDescribed) {
      throw chunk.corrupt("is not of the size that the footer gives", null);
    }
  }
}
