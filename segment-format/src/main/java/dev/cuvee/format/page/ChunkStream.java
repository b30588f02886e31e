package dev.cuvee.format.page;

import com.google.common.io.ByteStreams;
import com.google.common.io.CountingInputStream;
import com.google.common.primitives.Ints;
import dev.cuvee.format.column.ByteStrings;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.limits.Limit;
import dev.cuvee.format.limits.RowLimits;
import java.io.IOException;
import java.io.InputStream;
import java.util.zip.CRC32;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.PageHeader;
import org.jspecify.annotations.Nullable;

/**
 * Reads a column chunk of any writer's Parquet file, a small block of slots at a time. A slot is a
 * value, a null or an empty list. It holds the dictionary, one page and one block, and trusts
 * neither the footer's statistics nor its list of encodings.
 */
public final class ChunkStream {
  /** The file's bytes from a position on. */
  public interface Source {
    InputStream at(long position) throws IOException;
  }

  private static final Limit PAGE = Limit.fixed("a page", 256 << 20, "bytes");

  /** A block of this many slots stays in a core's cache. */
  private static final int MOST_SLOTS = 4096;

  /**
   * A value, two levels and a string's offset. Also about what a load keeps for a dictionary entry.
   */
  private static final int SLOT_BYTES = 28;

  private final Source source;
  private final ColumnMetaData chunk;
  private final LeafLayout leaf;
  private final PageMemory memory;
  private final long blockBytes;
  private final ColumnVector block;
  private final Workspace.Longs repetitions = new Workspace.Longs();
  private final Workspace.Longs definitions = new Workspace.Longs();
  private PageBuffer buffer = new PageBuffer();
  private long heldBytes;
  private long filePosition;
  private long leftInChunk;
  private @Nullable ColumnVector dictionary;
  private long longestEntry;
  private @Nullable DataPage page;
  private long longest;
  private int leftInPage;
  private int position;

  /**
   * A block takes about {@code blockBytes} with its strings spelt out, unless one value is larger.
   */
  public ChunkStream(
      Source source, ColumnMetaData chunk, LeafLayout leaf, PageMemory memory, long blockBytes) {
    if (chunk.getType() != leaf.type()) {
      throw new IllegalStateException("a column chunk has another type than its column");
    }
    this.source = source;
    this.chunk = chunk;
    this.leaf = leaf;
    this.memory = memory;
    this.blockBytes = blockBytes;
    block = new ColumnVector(leaf.physicalColumn());
    long dictionaryAt = chunk.getDictionary_page_offset();
    long dataAt = chunk.getData_page_offset();
    filePosition = dictionaryAt > 0 && dictionaryAt < dataAt ? dictionaryAt : dataAt;
    leftInChunk = chunk.getNum_values();
  }

  public boolean hasMore() {
    return position < block.rowCount() || leftInPage > 0 || leftInChunk > 0;
  }

  /** Decodes the next block if this one is used up. Returns the slots that are left in it. */
  public int available() throws IOException {
    if (position == block.rowCount()) {
      while (page == null || leftInPage == 0) {
        readPage();
      }
      decodeBlock(page);
    }
    return block.rowCount() - position;
  }

  /** The block: its values as they are stored, or their codes if there is a {@link #dictionary}. */
  public ColumnVector block() {
    return block;
  }

  /** Null for a block that holds its values. A writer may give up its dictionary midway. */
  public @Nullable ColumnVector dictionary() {
    return page != null && page.isCoded() ? dictionary : null;
  }

  /** No byte string of the block is longer than this. */
  public long longest() {
    return longest;
  }

  /** The place in the block of the next slot. */
  public int position() {
    return position;
  }

  public void skip(int slots) {
    position += slots;
  }

  /** Of the next slot. */
  public int repetition() throws IOException {
    var unused = available();
    return leaf.maxRepetition() == 0 ? 0 : (int) repetitions.of(0)[position];
  }

  /** Of the next slot. */
  public int definition() throws IOException {
    var unused = available();
    return (int) definitions.of(0)[position];
  }

  private void decodeBlock(DataPage from) throws IOException {
    int slots =
        Math.min(
            leftInPage,
            Ints.constrainToRange(
                Ints.saturatedCast(blockBytes / (SLOT_BYTES + longest)), 1, MOST_SLOTS));
    ColumnVector empty = block.retainedBytes() > 2 * blockBytes ? block.release() : block.clear();
    position = 0;
    if (leaf.maxRepetition() > 0) {
      from.repetitions().read(repetitions.of(slots), 0, slots);
    }
    from.readSlots(slots, definitions.of(slots), empty, null);
    leftInPage -= slots;
    if (from.isCoded() && block.nullCount() < slots) {
      checkCodes();
    }
  }

  private void checkCodes() throws IOException {
    long last = dictionary == null ? -1 : dictionary.rowCount() - 1;
    long[] codes = block.values();
    long signs = 0;
    for (int i = 0, count = block.rowCount(); i < count; i++) {
      signs |= codes[i] | (last - codes[i]);
    }
    if (signs < 0) {
      throw new IOException("a value is not in its dictionary");
    }
  }

  private void readPage() throws IOException {
    if (leftInChunk <= 0) {
      throw new IOException("a column has fewer values than its row group has rows");
    }
    CountingInputStream in = new CountingInputStream(source.at(filePosition));
    // Some writers put a page's least and greatest value in its header, however long they are.
    PageHeader header =
        Thrift.read(in, Ints.saturatedCast(RowLimits.LARGEST.rowBytes().max()), new PageHeader());
    int storedBytes = header.getCompressed_page_size();
    int plainBytes = header.getUncompressed_page_size();
    if (storedBytes < 0 || plainBytes < 0) {
      throw new IOException("a page has a negative size");
    }
    PAGE.check(Math.max(storedBytes, plainBytes));
    page = null;
    resizeBuffer(plainBytes);
    memory.hold(storedBytes);
    try (Workspace work = Workspace.borrow()) {
      work.stored.truncate(0);
      work.stored.extend(storedBytes);
      ByteStreams.readFully(in, work.stored.bytes(), 0, storedBytes);
      filePosition += in.getCount();
      checkCrc(header, work.stored);
      if (header.isSetDictionary_page_header()) {
        readDictionary(header, work);
      } else if (header.isSetData_page_header() || header.isSetData_page_header_v2()) {
        start(DataPage.open(header, work.stored.cursor(), chunk.getCodec(), leaf, buffer, work));
      }
    }
    memory.release(storedBytes);
  }

  /** The last page's buffer serves again if it is about the right size. */
  private void resizeBuffer(int bytes) {
    if (bytes > heldBytes || bytes < heldBytes / 2) {
      memory.release(heldBytes);
      memory.hold(bytes);
      heldBytes = bytes;
      buffer = new PageBuffer();
    }
    buffer.truncate(0);
  }

  private static void checkCrc(PageHeader header, PageBuffer stored) throws IOException {
    if (header.isSetCrc()) {
      CRC32 crc = new CRC32();
      crc.update(stored.bytes(), 0, stored.size());
      if ((int) crc.getValue() != header.getCrc()) {
        throw new IOException("a page fails its checksum");
      }
    }
  }

  private void readDictionary(PageHeader header, Workspace work) throws IOException {
    int size = header.getDictionary_page_header().getNum_values();
    int bytes = header.getUncompressed_page_size();
    if (dictionary != null || size < 0 || size > (long) bytes * Byte.SIZE) {
      throw new IOException("a column has an impossible dictionary");
    }
    Codecs.unpack(chunk.getCodec(), work.stored.cursor(), bytes, buffer, work);
    ColumnVector entries = new ColumnVector(leaf.physicalColumn());
    ByteStrings strings = entries.strings();
    boolean hasStrings = entries.column().type().isByteString();
    memory.hold((long) size * SLOT_BYTES + (hasStrings ? bytes : 0));
    if (hasStrings) {
      strings.reserve(size, bytes);
    }
    entries.extend(size);
    new PlainValues(leaf, buffer.cursor()).read(entries.values(), 0, size, strings);
    for (int entry = 0; entry < strings.size(); entry++) {
      longestEntry = Math.max(longestEntry, strings.length(entry));
    }
    dictionary = entries;
  }

  private void start(DataPage next) throws IOException {
    if (next.slots() < 0 || next.slots() > leftInChunk) {
      throw new IOException("a page has more values than its column");
    }
    page = next;
    leftInPage = next.slots();
    leftInChunk -= next.slots();
    longest = next.isCoded() ? longestEntry : next.values().longest(next.slots());
  }
}
