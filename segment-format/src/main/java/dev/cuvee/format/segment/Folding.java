package dev.cuvee.format.segment;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.cuvee.format.schema.DataType;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How a segment's metrics were made from the loaded rows. The footer records it.
 *
 * @param rolledUp whether a row may stand for several loaded rows
 * @param metrics by name, the metrics that were rolled up or filled from another column
 */
public record Folding(
    @JsonProperty("rolledUp") boolean rolledUp,
    @JsonProperty("metrics") Map<String, Entry> metrics) {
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
  }
}
