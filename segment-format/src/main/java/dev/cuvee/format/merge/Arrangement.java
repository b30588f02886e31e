package dev.cuvee.format.merge;

import com.google.common.base.Splitter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How a merge chose and ordered a segment's rows, which its footer keeps so that queries can skip
 * it.
 *
 * @param sortedBy the column that orders its rows first
 * @param shardedBy the columns that decided which rows it got
 * @param shard set only for hash sharding
 */
public record Arrangement(
    @Nullable String sortedBy, List<String> shardedBy, @Nullable HashShard shard) {

  private static final String SORTED_BY = "sortedBy";
  private static final String SHARDED_BY = "shardedBy";
  private static final String SHARD = "shard";

  /** A field's name cannot contain this. */
  private static final String SEPARATOR = "$";

  /** One of {@code count} shards, counting from 0. */
  public record HashShard(int index, int count) {}

  public static Arrangement fromProperties(Map<String, String> properties) {
    List<String> shard = split(properties.get(SHARD), "/");
    return new Arrangement(
        properties.get(SORTED_BY),
        split(properties.get(SHARDED_BY), SEPARATOR),
        shard.isEmpty()
            ? null
            : new HashShard(Integer.parseInt(shard.get(0)), Integer.parseInt(shard.get(1))));
  }

  private static List<String> split(@Nullable String text, String separator) {
    return text == null ? List.of() : Splitter.on(separator).splitToList(text);
  }

  public Map<String, String> properties() {
    Map<String, String> properties = new HashMap<>();
    if (sortedBy != null) {
      properties.put(SORTED_BY, sortedBy);
    }
    if (!shardedBy.isEmpty()) {
      properties.put(SHARDED_BY, String.join(SEPARATOR, shardedBy));
    }
    if (shard != null) {
      properties.put(SHARD, shard.index + "/" + shard.count);
    }
    return properties;
  }
}
