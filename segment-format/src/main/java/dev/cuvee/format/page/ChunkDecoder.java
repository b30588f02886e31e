package dev.cuvee.format.page;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import com.google.common.io.ByteStreams;
import com.google.common.io.LittleEndianDataInputStream;
import dev.cuvee.format.column.ByteStrings;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.time.Micros;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.Util;
import org.jspecify.annotations.Nullable;

/**
 * Decodes a whole column chunk of a segment, and appends its values to a vector. {@link
 * ChunkStream} reads other writers' chunks with the same page decoders.
 */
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
  private final LeafLayout leaf;
  private final ColumnVector vector;
  private final Workspace work;

  private ChunkDecoder(ChunkInfo info, ColumnVector vector, Workspace work) {
    this.info = info;
    this.type = info.column().type();
    this.leaf = info.form().leaf();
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
      new ChunkDecoder(info, vector, work).decode(work.stored.cursor(), part);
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
      decodeDictionary(header, fetch(stored, header), numbers);
    }
    for (long levels = 0; levels < info.levels(); ) {
      PageHeader header = Util.readPageHeader(stored);
      vector.clear();
      if (strings != null) {
        vector.shareStrings(strings);
      }
      decodePage(header, fetch(stored, header), numbers);
      levels += header.getData_page_header().getNum_values();
      convert(0);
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
        int length = leaf.valueBytes() > 0 ? leaf.valueBytes() : page.readInt();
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
      PageHeader header = Util.readPageHeader(pages);
      decodeDictionary(header, pages.slice(header.getCompressed_page_size()), dictionary);
    } else {
      pages.take(info.dictionaryBytes());
    }
    if (part == Part.DICTIONARY) {
      int first = vector.extend(info.dictionarySize());
      System.arraycopy(dictionary, 0, vector.values(), first, info.dictionarySize());
      convert(first);
      return;
    }
    if (type.isByteString() && !info.hasDictionary()) {
      vector.strings().reserve(Math.toIntExact(info.values()), info.stringBytes());
    }
    int firstValue = vector.valueCount();
    while (pages.available() > 0) {
      PageHeader header = Util.readPageHeader(pages);
      decodePage(header, pages.slice(header.getCompressed_page_size()), lookUp ? dictionary : null);
    }
    convert(firstValue);
  }

  /** Brings the new values to the vector's type and unit. */
  private void convert(int firstValue) {
    long[] values = vector.values();
    if (vector.column().type().isFloating() && !type.isFloating()) {
      for (int i = firstValue; i < vector.valueCount(); i++) {
        values[i] = Double.doubleToRawLongBits((double) values[i]);
      }
    } else if (info.form().isInMillis()) {
      for (int i = firstValue; i < vector.valueCount(); i++) {
        values[i] = Micros.ofMillis(values[i]);
      }
    }
  }

  /** The engine relies on a segment's one encoding for each chunk, so no other is let through. */
  private void decodePage(PageHeader header, PageCursor stored, long @Nullable [] dictionary)
      throws IOException {
    DataPage page = DataPage.open(header, stored, CompressionCodec.ZSTD, leaf, work.page, work);
    if (page.encoding() != info.valueEncoding()) {
      throw new IllegalStateException("a page has the encoding " + page.encoding());
    }
    if (info.column().multiValue()) {
      page.readValues(readLists(page), vector, dictionary);
    } else if (info.nulls() == 0) {
      page.readValues(page.slots(), vector, dictionary);
    } else {
      page.readSlots(page.slots(), work.levels.of(page.slots()), vector, dictionary);
    }
  }

  private void decodeDictionary(PageHeader header, PageCursor stored, long[] entries)
      throws IOException {
    work.page.truncate(0);
    int bytes = header.getUncompressed_page_size();
    Codecs.unpack(CompressionCodec.ZSTD, stored, bytes, work.page, work);
    if (type.isByteString()) {
      vector.strings().reserve(info.dictionarySize(), bytes);
    }
    new PlainValues(leaf, work.page.cursor())
        .read(entries, 0, info.dictionarySize(), vector.strings());
  }

  private PageCursor fetch(InputStream stored, PageHeader header) throws IOException {
    work.stored.truncate(0);
    work.stored.extend(header.getCompressed_page_size());
    ByteStreams.readFully(stored, work.stored.bytes(), 0, work.stored.size());
    return work.stored.cursor();
  }

  /** Adds the page's rows to the vector, and returns the count of their values. */
  private int readLists(DataPage page) {
    int levels = page.slots();
    long[] repetitions = work.repetitions.of(levels);
    long[] definitions = work.levels.of(levels);
    page.repetitions().read(repetitions, 0, levels);
    page.definitions().read(definitions, 0, levels);
    int count = 0;
    for (int start = 0, end = 1; start < levels; start = end++) {
      int length = definitions[start] == leaf.maxDefinition() ? 1 : 0;
      for (; end < levels && repetitions[end] != 0; end++) {
        length += definitions[end] == leaf.maxDefinition() ? 1 : 0;
      }
      vector.addList(length);
      vector.setLevels(vector.rowCount() - 1, leaf.levelsOf(repetitions, definitions, start, end));
      count += length;
    }
    return count;
  }
}
