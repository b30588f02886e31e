package dev.cuvee.format.segment;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Some rows of a segment file, stored column by column. */
public final class StoredRowGroup {
  private final int rows;
  private final Map<String, StoredChunk> chunks;

  StoredRowGroup(int rows, Map<String, StoredChunk> chunks) {
    this.rows = rows;
    this.chunks = chunks;
  }

  public int rows() {
    return rows;
  }

  /** Null if the segment was written without the column. */
  public @Nullable StoredChunk chunk(String column) {
    return chunks.get(column);
  }
}
