package dev.cuvee.format.segment;

import static com.google.common.base.Preconditions.checkArgument;

import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.page.ChunkDecoder.Part;
import dev.cuvee.format.page.ChunkEncoder;
import dev.cuvee.format.page.Pages;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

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
    Pages pages =
        ChunkEncoder.encode(vector, schema.layout().formOf(vector.column()), allowDictionary);
    boolean hasNaN =
        vector.column().type().isFloating()
            && pages.info().values() > 0
            && pages.info().bounds() == null;
    checkArgument(!hasNaN || schema.layout() instanceof ForeignLayout, "A segment cannot hold NaN");
    return new EncodedChunk(pages, ChunkFacts.of(schema, vector), vector.rowCount());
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

  private String name() {
    return pages.info().column().name();
  }

  /** This chunk with its totals, if it is a helper column. The reader has the same rows. */
  public EncodedChunk withHelperTotals(HelperValues.RowReader reader) throws IOException {
    return HelperColumn.isTotalled(name())
        ? new EncodedChunk(pages, ChunkFacts.ofHelper(name(), reader), rows)
        : this;
  }

  /** Whether it is a helper that stores no value, so that other columns imply them all. */
  public boolean isEmptyHelper() {
    return pages.info().values() == 0 && HelperColumn.isTotalled(name());
  }

  /**
   * As {@link #withHelperTotals}, for an empty helper. If it only repeats another column of its row
   * group, it has that one's totals, and nothing needs to be read.
   */
  public EncodedChunk withImpliedTotals(
      Function<String, @Nullable EncodedChunk> group, HelperValues.RowReader reader)
      throws IOException {
    EncodedChunk owner = group.apply(HelperColumn.ownerOf(name()));
    EncodedChunk same =
        switch (HelperColumn.of(name()).orElseThrow()) {
          case SUM, MIN, MAX -> owner;
          case COUNT ->
              owner != null && owner.pages.info().nulls() == 0
                  ? group.apply(HelperColumn.TABLE_ROWS.name())
                  : null;
          default -> null;
        };
    MetricTotals totals = same == null ? null : same.facts.totals().get(same.name());
    return totals == null
        ? withHelperTotals(reader)
        : new EncodedChunk(pages, ChunkFacts.ofTotals(Map.of(name(), totals)), rows);
  }

  /** Splices another chunk's pages after these. Neither may have a dictionary. */
  public EncodedChunk followedBy(EncodedChunk next) {
    return new EncodedChunk(
        pages.followedBy(next.pages), ChunkFacts.sum(List.of(facts, next.facts)), rows + next.rows);
  }
}
