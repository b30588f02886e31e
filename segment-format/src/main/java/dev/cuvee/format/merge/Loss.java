package dev.cuvee.format.merge;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.google.common.collect.ImmutableSortedSet;
import dev.cuvee.format.time.Rounding;
import java.util.Set;

/**
 * What a segment's rows no longer tell of the loaded rows.
 *
 * @param folded whether a row may stand for several
 * @param columns the columns and helpers that do not hold what they would of the loaded rows
 */
public record Loss(
    @JsonProperty("folded") boolean folded,
    @JsonProperty("rounding") Rounding rounding,
    @JsonProperty("columns") Set<String> columns) {
  public static final Loss NONE = new Loss(false, Rounding.NONE, Set.of());

  public Loss {
    columns = ImmutableSortedSet.copyOf(columns);
  }
}
