package dev.cuvee.format.page;

import static com.google.common.base.Preconditions.checkArgument;

import dev.cuvee.format.column.ByteStrings;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.column.Words;
import dev.cuvee.format.schema.DataType;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.zip.CRC32;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DictionaryPageHeader;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.Util;
import org.jspecify.annotations.Nullable;

/**
 * Turns a vector into the pages of one column chunk: either all pages use a dictionary, or none
 * does.
 */
public final class ChunkEncoder {
  /** On columnar pages, level 1 is faster than zstd's default and no larger. */
  public static final int ZSTD_LEVEL = 1;

  public static final int PAGE_ROWS = 1 << 16;
  private static final int PAGE_BYTES = 1 << 20;

  private final ColumnVector vector;
  private final DataType type;
  private final ChunkForm form;
  private final LeafLayout leaf;
  private final Workspace work;

  /** The vector's values without the nulls. */
  private final long[] values;

  private final int valueCount;
  private long pageBytes;
  private long slots;

  private ChunkEncoder(ColumnVector vector, ChunkForm form, Workspace work) {
    this.form = form;
    this.leaf = form.leaf();
    this.vector = vector;
    this.type = vector.column().type();
    this.work = work;
    boolean gaps = vector.nullCount() > 0 && !vector.column().multiValue();
    this.valueCount = vector.valueCount() - (gaps ? vector.nullCount() : 0);
    this.values =
        gaps && valueCount > 0
            ? withoutNulls(vector, work.present.of(valueCount + 1))
            : vector.values();
  }

  /** Without {@code allowDictionary}, the pages can be spliced to others. */
  public static Pages encode(ColumnVector vector, ChunkForm form, boolean allowDictionary)
      throws IOException {
    try (Workspace work = Workspace.borrow()) {
      return new ChunkEncoder(vector, form, work).encode(allowDictionary);
    }
  }

  private static long[] withoutNulls(ColumnVector vector, long[] present) {
    long[] all = vector.values();
    byte[] nulls = vector.nullFlags();
    for (int row = 0, rows = vector.rowCount(), count = 0; row < rows; row++) {
      present[count] = all[row];
      count += 1 - nulls[row];
    }
    return present;
  }

  private Pages encode(boolean allowDictionary) throws IOException {
    work.stored.truncate(0);
    long[] codes = work.codes.of(valueCount);
    ChunkDictionary dictionary =
        allowDictionary
            ? ChunkDictionary.build(form, values, valueCount, vector.strings(), codes)
            : null;
    if (dictionary != null) {
      writeDictionaryPage(dictionary);
    }
    int dictionaryBytes = work.stored.size();
    for (int row = 0, value = 0; row < vector.rowCount(); ) {
      int endRow = endOfPage(row, dictionary == null && type.isByteString());
      value = writeDataPage(row, endRow, value, dictionary, codes);
      row = endRow;
    }
    ChunkInfo info =
        new ChunkInfo(
            form,
            slots,
            slots - valueCount,
            work.stored.size(),
            pageBytes,
            dictionary == null
                ? stringBytes(vector.strings(), values)
                : stringBytes(dictionary.strings, codes),
            dictionaryBytes,
            dictionary == null ? 0 : dictionary.size,
            dictionary == null
                ? Bounds.of(type, values, valueCount, vector.strings())
                : Bounds.of(type, dictionary.entries, dictionary.size, dictionary.strings));
    return new Pages(info, List.of(Arrays.copyOf(work.stored.bytes(), work.stored.size())));
  }

  private long stringBytes(ByteStrings strings, long[] indexes) {
    long total = 0;
    for (int i = 0, count = type.isByteString() ? valueCount : 0; i < count; i++) {
      total += strings.length((int) indexes[i]);
    }
    return total;
  }

  private int endOfPage(int firstRow, boolean holdsStrings) {
    int limit = Math.min(vector.rowCount(), firstRow + PAGE_ROWS);
    if (!vector.column().multiValue() && (valueCount == 0 || !holdsStrings)) {
      return limit;
    }
    long bytes = 0;
    int row = firstRow;
    for (; row < limit && bytes < PAGE_BYTES; row++) {
      bytes +=
          holdsStrings
              ? vector.rowBytes(row) - (vector.column().multiValue() ? 0 : Long.BYTES)
              : (long) Long.BYTES * vector.slotCount(row);
    }
    return row;
  }

  private void writeDictionaryPage(ChunkDictionary dictionary) throws IOException {
    work.page.truncate(0);
    PlainValues.encode(
        leaf.type(), dictionary.entries, 0, dictionary.size, dictionary.strings, work.page);
    store(
        new PageHeader()
            .setType(PageType.DICTIONARY_PAGE)
            .setDictionary_page_header(new DictionaryPageHeader(dictionary.size, Encoding.PLAIN)));
  }

  /** Returns the index of the next page's first value. */
  private int writeDataPage(
      int firstRow, int endRow, int firstValue, @Nullable ChunkDictionary dictionary, long[] codes)
      throws IOException {
    work.page.truncate(0);
    boolean lists = vector.column().multiValue();
    int nulls = lists ? writeListLevels(firstRow, endRow) : writeNullLevels(firstRow, endRow);
    int count = vector.firstValue(endRow) - vector.firstValue(firstRow) - (lists ? 0 : nulls);
    int endValue = firstValue + count;
    slots += count + nulls;
    if (dictionary == null) {
      DirectValues.encode(form, values, firstValue, endValue, vector.strings(), work);
    } else {
      int width = Math.max(1, BitPacking.widthOf(dictionary.size - 1L));
      work.page.write(width);
      RunLengths.encode(codes, firstValue, endValue, width, work.page);
    }
    Encoding encoding =
        dictionary == null ? DirectValues.encodingOf(form) : Encoding.RLE_DICTIONARY;
    store(
        new PageHeader()
            .setType(PageType.DATA_PAGE)
            .setData_page_header(
                new DataPageHeader(count + nulls, encoding, Encoding.RLE, Encoding.RLE)));
    return endValue;
  }

  /** Returns the count of null rows. */
  private int writeNullLevels(int firstRow, int endRow) {
    int rows = endRow - firstRow;
    if (leaf.maxDefinition() == 0) {
      checkArgument(vector.nullCount() == 0, "%s cannot be null", vector.column().name());
      return 0;
    }
    if (vector.nullCount() == 0 || valueCount == 0) {
      withLength(() -> RunLengths.writeRun(valueCount == 0 ? 0 : 1, rows, 1, work.page));
      return valueCount == 0 ? rows : 0;
    }
    byte[] flags = vector.nullFlags();
    int nulls = 0;
    long[] levels = work.levels.of(rows);
    for (int i = 0; i < rows; i++) {
      levels[i] = 1L - flags[firstRow + i];
      nulls += flags[firstRow + i];
    }
    writeLevels(levels, rows, 1);
    return nulls;
  }

  /** Returns the count of slots that have no value. */
  private int writeListLevels(int firstRow, int endRow) {
    int count =
        IntStream.range(firstRow, endRow).map(row -> Math.max(1, vector.slotCount(row))).sum();
    long[] repetitions = work.repetitions.of(count);
    long[] definitions = work.levels.of(count);
    Arrays.fill(repetitions, 0, count, leaf.maxRepetition());
    Arrays.fill(definitions, 0, count, leaf.maxDefinition());
    for (int row = firstRow, at = 0; row < endRow; at += Math.max(1, vector.slotCount(row++))) {
      repetitions[at] = 0;
      definitions[at] = vector.isNull(row) ? 0 : leaf.maxDefinition();
      byte[] levels = vector.levels(row);
      for (int slot = 0; levels != null && 2 * slot < levels.length; slot++) {
        repetitions[at + slot] = levels[2 * slot];
        definitions[at + slot] = levels[2 * slot + 1];
      }
    }
    writeLevels(repetitions, count, leaf.maxRepetition());
    writeLevels(definitions, count, leaf.maxDefinition());
    return count - (vector.firstValue(endRow) - vector.firstValue(firstRow));
  }

  private void writeLevels(long[] levels, int count, int max) {
    if (max > 0) {
      withLength(() -> RunLengths.encode(levels, 0, count, BitPacking.widthOf(max), work.page));
    }
  }

  private void withLength(Runnable writer) {
    int at = work.page.extend(Integer.BYTES);
    writer.run();
    Words.putInt(work.page.bytes(), at, work.page.size() - at - Integer.BYTES);
  }

  private void store(PageHeader header) throws IOException {
    work.compressed.truncate(0);
    Codecs.pack(form.style(), work.page, work.compressed, work);
    CRC32 checksum = new CRC32();
    checksum.update(work.compressed.bytes(), 0, work.compressed.size());
    header
        .setUncompressed_page_size(work.page.size())
        .setCompressed_page_size(work.compressed.size())
        .setCrc((int) checksum.getValue());
    int before = work.stored.size();
    Util.writePageHeader(header, work.stored);
    pageBytes += work.stored.size() - before + work.page.size();
    work.stored.write(work.compressed.bytes(), 0, work.compressed.size());
  }
}
