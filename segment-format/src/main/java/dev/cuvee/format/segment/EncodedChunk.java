package dev.cuvee.format.segment;

import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.page.ChunkDecoder.Part;
import dev.cuvee.format.page.ChunkEncoder;
import dev.cuvee.format.page.Pages;
import java.io.IOException;
import java.util.List;

/**
 * One column of one row group, ready for a {@link SegmentWriter}, with what its values add to the
 * ledger. Any thread can make one, which is how a merge encodes on all cores.
 */
public final class EncodedChunk {
  final Pages pages;
  final ChunkFacts facts;
  final int rows;

  private EncodedChunk(Pages pages, ChunkFacts facts, int rows) {
    this.pages = pages;
    this.facts = facts;
    this.rows = rows;
  }

  /** The vector has at least one row. Without a dictionary, the chunk can be joined to others. */
  public static EncodedChunk of(SegmentSchema schema, ColumnVector vector, boolean allowDictionary)
      throws IOException {
    return new EncodedChunk(
        ChunkEncoder.encode(vector, allowDictionary),
        ChunkFacts.of(schema, vector),
        vector.rowCount());
  }

  /**
   * Takes a stored chunk's pages as they are. If the summary covers the column, they are decoded
   * too, into {@code scratch}, so that a ledger always comes from values and never from a ledger.
   */
  public static EncodedChunk copyOf(
      SegmentSchema schema, StoredChunk stored, int rows, ColumnVector scratch) throws IOException {
    Pages pages = stored.pages();
    if (!ChunkFacts.covers(schema, stored.info().column().name())) {
      return new EncodedChunk(pages, ChunkFacts.NONE, rows);
    }
    byte[] bytes = pages.parts().get(0);
    stored.decode(
        target -> System.arraycopy(bytes, 0, target, 0, bytes.length),
        Part.ALL,
        scratch.reset(stored.info().column()));
    return new EncodedChunk(pages, ChunkFacts.of(schema, scratch), rows);
  }

  /** This chunk with its totals, if it is a helper column. The reader has the same rows. */
  public EncodedChunk withHelperTotals(HelperValues.RowReader reader) throws IOException {
    String name = pages.info().column().name();
    return HelperColumn.isTotalled(name)
        ? new EncodedChunk(pages, ChunkFacts.ofHelper(name, reader), rows)
        : this;
  }

  /** Splices another chunk's pages after these. Neither may have a dictionary. */
  public EncodedChunk followedBy(EncodedChunk next) {
    return new EncodedChunk(
        pages.followedBy(next.pages), ChunkFacts.sum(List.of(facts, next.facts)), rows + next.rows);
  }
}
