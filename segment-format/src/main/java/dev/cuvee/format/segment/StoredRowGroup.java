package dev.cuvee.format.segment;

import com.google.common.collect.Maps;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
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

  /** The chunks of the columns with the wanted names, in no set order. */
  public List<StoredChunk> chunks(Predicate<String> wanted) {
    return List.copyOf(Maps.filterKeys(chunks, wanted::test).values());
  }

  /** Null if the segment was written without the column. */
  public @Nullable StoredChunk chunk(String column) {
    return chunks.get(column);
  }
}
