package dev.cuvee.format.merge;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a merge may do beyond MergeRollupTask's own settings.
 *
 * @param borders further times, in epoch milliseconds, that no output segment crosses
 * @param filter a {@link dev.cuvee.format.filter.RowFilter} for the rows to keep, as they are
 *     stored
 * @param keepsInputsIfEmpty whether, if the filter keeps no row, the outputs are copies of the
 *     input files
 * @param sources by metric, the column, or {@link #ONE}, that gives it a value where it is null
 * @param part which of {@code parts} shares of the output to make. All parts read the same inputs,
 *     and no key or shard is in two of them
 */
public record Reshaping(
    List<Long> borders,
    @Nullable String filter,
    boolean keepsInputsIfEmpty,
    Map<String, String> sources,
    @Nullable Sharding sharding,
    int part,
    int parts) {

  public static final Reshaping NONE = new Reshaping(List.of(), null, false, Map.of(), null, 0, 1);

  /** A source that is 1 in every row. Its sum is a count that any later sum keeps right. */
  public static final String ONE = "$one";

  public Reshaping {
    borders = borders.stream().distinct().sorted().toList();
    sources = Map.copyOf(sources);
    if (part < 0 || part >= parts) {
      throw new IllegalArgumentException("There is no part " + part + " of " + parts);
    }
  }

  public Reshaping cutAt(List<Long> times) {
    return new Reshaping(times, filter, keepsInputsIfEmpty, sources, sharding, part, parts);
  }

  public Reshaping keeping(@Nullable String filterJson) {
    return new Reshaping(borders, filterJson, keepsInputsIfEmpty, sources, sharding, part, parts);
  }

  public Reshaping keepingInputsIfEmpty(boolean keep) {
    return new Reshaping(borders, filter, keep, sources, sharding, part, parts);
  }

  public Reshaping filling(Map<String, String> sourcesByMetric) {
    return new Reshaping(
        borders, filter, keepsInputsIfEmpty, sourcesByMetric, sharding, part, parts);
  }

  public Reshaping sharded(@Nullable Sharding by) {
    return new Reshaping(borders, filter, keepsInputsIfEmpty, sources, by, part, parts);
  }

  public Reshaping asPart(int index, int count) {
    return new Reshaping(borders, filter, keepsInputsIfEmpty, sources, sharding, index, count);
  }
}
