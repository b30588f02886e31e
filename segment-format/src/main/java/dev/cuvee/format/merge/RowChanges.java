package dev.cuvee.format.merge;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.cuvee.format.time.TimeGrain;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a merge does to each row, before it compares rows with each other.
 *
 * @param rounding what the time is rounded down to
 * @param erased the columns that become null
 * @param filter a {@link dev.cuvee.format.filter.RowFilter} for the rows to keep. It sees the
 *     stored values, before they are rounded or erased
 * @param keepsInputsIfEmpty if the filter keeps no row, the outputs are copies of the input files
 */
public record RowChanges(
    @JsonProperty("rounding") @Nullable TimeGrain rounding,
    @JsonProperty("erased") List<String> erased,
    @JsonProperty("filter") @Nullable String filter,
    @JsonProperty("keepsInputsIfEmpty") boolean keepsInputsIfEmpty) {
  public static final RowChanges NONE = new RowChanges(null, List.of(), null, false);

  public RowChanges {
    erased = erased.stream().distinct().toList();
  }

  public RowChanges withRounding(@Nullable TimeGrain rounding) {
    return new RowChanges(rounding, erased, filter, keepsInputsIfEmpty);
  }

  public RowChanges withErased(List<String> erased) {
    return new RowChanges(rounding, erased, filter, keepsInputsIfEmpty);
  }

  public RowChanges withFilter(@Nullable String filter) {
    return new RowChanges(rounding, erased, filter, keepsInputsIfEmpty);
  }

  public RowChanges keepingInputsIfEmpty(boolean keep) {
    return new RowChanges(rounding, erased, filter, keep);
  }
}
