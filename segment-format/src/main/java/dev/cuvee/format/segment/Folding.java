package dev.cuvee.format.segment;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonInclude.Include;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.google.common.collect.ImmutableSortedSet;
import com.google.common.collect.Sets;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.time.Rounding;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * How a segment's rows were made from the loaded rows. The footer records it.
 *
 * @param rolledUp whether a row may stand for several loaded rows
 * @param metrics by name, the metrics that were rolled up or filled from another column
 * @param erased the columns whose loaded values some rows no longer have
 * @param helpers the helper columns that keep answers
 */
public record Folding(
    @JsonProperty("rolledUp") boolean rolledUp,
    @JsonProperty("metrics") Map<String, Entry> metrics,
    @JsonProperty("rounding") Rounding rounding,
    @JsonProperty("erased") @JsonInclude(Include.NON_EMPTY) Set<String> erased,
    @JsonProperty("helpers") @JsonInclude(Include.NON_EMPTY) Set<String> helpers) {
  /** The rows are as they were loaded. */
  public static final Folding NONE = new Folding(false, Map.of());

  /**
   * One metric.
   *
   * @param aggregation its {@code aggregationType}
   * @param source the column that it was filled from, if any
   * @param hashedAs for a distinct-count sketch, the type as which the source's values were hashed
   */
  public record Entry(
      @JsonProperty("aggregation") String aggregation,
      @JsonProperty("source") @Nullable String source,
      @JsonProperty("hashedAs") @Nullable DataType hashedAs) {}

  public Folding {
    metrics = Map.copyOf(metrics);
    rounding = requireNonNullElse(rounding, Rounding.NONE);
    erased = ImmutableSortedSet.copyOf(requireNonNullElse(erased, Set.<String>of()));
    helpers = ImmutableSortedSet.copyOf(requireNonNullElse(helpers, Set.<String>of()));
  }

  public Folding(boolean rolledUp, Map<String, Entry> metrics) {
    this(rolledUp, metrics, Rounding.NONE, Set.of(), Set.of());
  }

  public Folding with(boolean otherRolledUp, Map<String, Entry> otherMetrics) {
    return new Folding(otherRolledUp, otherMetrics, rounding, erased, helpers);
  }

  public Folding with(Rounding other) {
    return new Folding(rolledUp, metrics, other, erased, helpers);
  }

  /** This folding, for rows of which some went through the other one first. */
  public Folding after(Folding earlier) {
    return new Folding(
        rolledUp || earlier.rolledUp,
        metrics,
        earlier.rounding.then(rounding),
        Sets.union(earlier.erased, erased),
        helpers);
  }

  /** What this one's rows and the other's have been through together, without their metrics. */
  public Folding or(Folding other) {
    return new Folding(
        rolledUp || other.rolledUp,
        Map.of(),
        rounding.or(other.rounding),
        Sets.union(erased, other.erased),
        Sets.union(helpers, other.helpers));
  }
}
