package dev.cuvee.format.page;

import dev.cuvee.format.column.Column;
import dev.cuvee.format.schema.DataType;

/**
 * How a chunk stores its column. Pages can be copied only between chunks of one form.
 *
 * @param isOlder whether it is a form that only segment format 1 has: a TIMESTAMP in milliseconds,
 *     or a list that cannot hold a null
 */
public record ChunkForm(Column column, LeafLayout leaf, boolean isOlder, PageStyle style) {
  /** As segments are written. */
  public static ChunkForm of(Column column) {
    return new ChunkForm(column, LeafLayout.of(column), false, PageStyle.OWN);
  }

  public static ChunkForm inFormat1(Column column) {
    LeafLayout leaf = LeafLayout.of(column);
    return column.multiValue()
        ? new ChunkForm(
            column, new LeafLayout(leaf.type(), leaf.fixedLength(), 1, 2), true, PageStyle.OWN)
        : new ChunkForm(column, leaf, column.type() == DataType.TIMESTAMP, PageStyle.OWN);
  }

  public boolean isInMillis() {
    return isOlder && column.type() == DataType.TIMESTAMP;
  }
}
