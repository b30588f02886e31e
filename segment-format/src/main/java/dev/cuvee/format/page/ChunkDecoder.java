package dev.cuvee.format.page;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import com.google.common.io.ByteStreams;
import com.google.common.io.LittleEndianDataInputStream;
import dev.cuvee.format.column.ByteStrings;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.column.Decimals;
import dev.cuvee.format.schema.DataType;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.Util;
import org.jspecify.annotations.Nullable;

/** Turns the pages of one column chunk back into values, and appends them to a vector. */
public final class ChunkDecoder {
  /** Supplies a chunk's stored bytes, having checked them. */
  public interface StoredBytes {
    void read(byte[] target) throws IOException;
  }

  /** Takes the rows of one page. The vector is valid only during the call. */
  public interface PageSink {
    void accept(ColumnVector rows) throws IOException;
  }

  /** How much of a chunk to decode. */
  public enum Part {
    ALL,
    /** Only the dictionary, whose entries become the vector's rows. */
    DICTIONARY,
    /** Each value's place in the dictionary, which is not read. */
    CODES
  }

  private final ChunkInfo info;
  private final DataType type;
  private final ColumnVector vector;
  private final Workspace work;

  private ChunkDecoder(ChunkInfo info, ColumnVector vector, Workspace work) {
    this.info = info;
    this.type = info.column().type();
    this.vector = vector;
    this.work = work;
  }

  /** The vector's column must be one that {@code canRead} the chunk's. */
  public static void decode(ChunkInfo info, StoredBytes stored, Part part, ColumnVector vector)
      throws IOException {
    try (Workspace work = Workspace.borrow()) {
      work.stored.truncate(0);
      work.stored.extend(info.storedBytes());
      stored.read(work.stored.bytes());
      PageCursor pages = new PageCursor(work.stored.bytes(), 0, work.stored.size());
      new ChunkDecoder(info, vector, work).decode(pages, part);
    }
  }

  /** Holds only the dictionary and one page at a time, so the chunk may be of any size. */
  public static void decodePages(ChunkInfo info, InputStream stored, PageSink sink)
      throws IOException {
    try (Workspace work = Workspace.borrow()) {
      new ChunkDecoder(info, new ColumnVector(info.column()), work).decodePages(stored, sink);
    }
  }

  private void decodePages(InputStream stored, PageSink sink) throws IOException {
    boolean hasStringCodes = info.hasDictionary() && type.isByteString();
    ByteStrings strings = hasStringCodes ? streamDictionary(stored) : null;
    long[] numbers = null;
    if (info.hasDictionary() && !hasStringCodes) {
      numbers = new long[info.dictionarySize()];
      PageHeader header = Util.readPageHeader(stored);
      PlainValues.decode(type, fetch(stored, header), numbers, 0, numbers.length, vector.strings());
    }
    for (long levels = 0; levels < info.levels(); ) {
      PageHeader header = Util.readPageHeader(stored);
      vector.clear();
      if (strings != null) {
        vector.shareStrings(strings);
      }
      decodePage(header, fetch(stored, header), numbers);
      levels += header.getData_page_header().getNum_values();
      sink.accept(vector);
    }
  }

  /** A dictionary of strings is one page of any size, so its bytes are held only once. */
  private ByteStrings streamDictionary(InputStream stored) throws IOException {
    PageHeader header = Util.readPageHeader(stored);
    ByteStrings strings =
        new ByteStrings(info.dictionarySize(), header.getUncompressed_page_size());
    InputStream compressed = ByteStreams.limit(stored, header.getCompressed_page_size());
    try (var page =
        new LittleEndianDataInputStream(
            new BufferedInputStream(new ZstdInputStreamNoFinalizer(compressed)))) {
      for (int entry = 0; entry < info.dictionarySize(); entry++) {
        int length = type == DataType.BIG_DECIMAL ? Decimals.BYTES : page.readInt();
        page.readFully(strings.data(), strings.byteCount(), length);
        strings.addWritten(length);
      }
      ByteStreams.exhaust(page);
    }
    return strings;
  }

  private void decode(PageCursor pages, Part part) throws IOException {
    long[] dictionary = work.codes.of(info.dictionarySize());
    boolean lookUp = info.hasDictionary() && part != Part.CODES;
    if (lookUp) {
      PageCursor page = open(pages, Util.readPageHeader(pages));
      PlainValues.decode(type, page, dictionary, 0, info.dictionarySize(), vector.strings());
    } else {
      pages.take(info.dictionaryBytes());
    }
    if (part == Part.DICTIONARY) {
      int first = vector.extend(info.dictionarySize());
      System.arraycopy(dictionary, 0, vector.values(), first, info.dictionarySize());
      return;
    }
    if (type.isByteString() && !info.hasDictionary()) {
      vector.strings().reserve(Math.toIntExact(info.values()), info.stringBytes());
    }
    int firstValue = vector.valueCount();
    while (pages.available() > 0) {
      PageHeader header = Util.readPageHeader(pages);
      decodePage(header, open(pages, header), lookUp ? dictionary : null);
    }
    if (vector.column().type().isFloating() && !type.isFloating()) {
      long[] values = vector.values();
      for (int i = firstValue; i < vector.valueCount(); i++) {
        values[i] = Double.doubleToRawLongBits((double) values[i]);
      }
    }
  }

  /** Without a dictionary to look them up in, codes stay codes. */
  private void decodePage(PageHeader header, PageCursor page, long @Nullable [] dictionary) {
    int levels = header.getData_page_header().getNum_values();
    int count =
        info.column().multiValue() ? readListLevels(page, levels) : readNullLevels(page, levels);
    int slots = info.column().multiValue() ? count : levels;
    int first = vector.extend(slots);
    readValues(page, first, first + count, vector.strings());
    if (dictionary != null) {
      lookUp(dictionary, first, first + count);
    }
    if (count < slots) {
      spreadAroundNulls(first, count, slots);
    }
  }

  private PageCursor fetch(InputStream stored, PageHeader header) throws IOException {
    work.stored.truncate(0);
    work.stored.extend(header.getCompressed_page_size());
    ByteStreams.readFully(stored, work.stored.bytes(), 0, work.stored.size());
    return open(new PageCursor(work.stored.bytes(), 0, work.stored.size()), header);
  }

  private PageCursor open(PageCursor pages, PageHeader header) {
    return work.decompress(
        pages, header.getCompressed_page_size(), header.getUncompressed_page_size());
  }

  private void readValues(PageCursor page, int from, int to, ByteStrings strings) {
    if (info.hasDictionary()) {
      RunLengths.decode(page, page.read(), vector.values(), from, to);
    } else {
      DirectValues.decode(type, page, vector.values(), from, to, strings);
    }
  }

  private void lookUp(long[] dictionary, int from, int to) {
    long[] values = vector.values();
    for (int i = from; i < to; i++) {
      values[i] = dictionary[(int) values[i]];
    }
  }

  /** Returns the count of values, and leaves the levels in the workspace if there are nulls. */
  private int readNullLevels(PageCursor page, int rows) {
    PageCursor encoded = levelsOf(page);
    if (info.nulls() == 0) {
      return rows;
    }
    long[] levels = work.levels.of(rows);
    RunLengths.decode(encoded, 1, levels, 0, rows);
    long count = 0;
    for (int i = 0; i < rows; i++) {
      count += levels[i];
    }
    return (int) count;
  }

  private void spreadAroundNulls(int first, int count, int rows) {
    long[] levels = work.levels.of(rows);
    long[] values = vector.values();
    byte[] nulls = vector.nullFlags();
    // Backwards, so that no value is overwritten before it has moved.
    for (int row = rows - 1, value = first + count; row >= 0; row--) {
      long present = levels[row];
      value -= (int) present;
      values[first + row] = values[value] & -present;
      nulls[first + row] = (byte) (1 - present);
    }
    vector.addToNullCount(rows - count);
  }

  /** Adds the page's rows to the vector, and returns the count of their values. */
  private int readListLevels(PageCursor page, int levels) {
    long[] repetitions = work.repetitions.of(levels);
    long[] definitions = work.levels.of(levels);
    RunLengths.decode(levelsOf(page), 1, repetitions, 0, levels);
    RunLengths.decode(levelsOf(page), 2, definitions, 0, levels);
    int count = 0;
    for (int start = 0, end = 1; start < levels; start = end++) {
      while (end < levels && repetitions[end] == 1) {
        end++;
      }
      int length = definitions[start] == 0 ? 0 : end - start;
      vector.addList(length);
      count += length;
    }
    return count;
  }

  private static PageCursor levelsOf(PageCursor page) {
    int length = (int) page.readFixed(Integer.BYTES);
    int start = page.take(length);
    return new PageCursor(page.bytes(), start, start + length);
  }
}
