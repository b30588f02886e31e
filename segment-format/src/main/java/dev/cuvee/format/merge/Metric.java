package dev.cuvee.format.merge;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.cuvee.format.segment.Folding;
import org.jspecify.annotations.Nullable;

/**
 * What one metric column means.
 *
 * @param rule what a rollup keeps of it
 * @param source the column, or {@link #ONE}, that gives it a value in a loaded row that has none. A
 *     metric with a source is <i>derived</i>
 */
public record Metric(
    @JsonProperty("name") String name,
    @JsonProperty("rule") MetricRule rule,
    @JsonProperty("source") @Nullable String source) {
  /** The source that is 1 in every loaded row. Its sum is the number of loaded rows. */
  public static final String ONE = "$one";

  public static Metric summed(String name) {
    return new Metric(name, MetricRule.SUM, null);
  }

  static Metric of(String name, Folding.Entry entry) {
    MetricRule rule = MetricRule.of(Aggregation.parse(entry.aggregation()));
    return new Metric(name, rule.hashingAs(entry.hashedAs()), entry.source());
  }

  public Folding.Entry toEntry() {
    return new Folding.Entry(aggregation().pinotName(), source, rule.hashedAs());
  }

  public Aggregation aggregation() {
    return rule.aggregation();
  }

  /**
   * Whether it is the number of loaded rows: Pinot's {@code count}, or Druid's. In both, a loaded
   * row that has no count yet counts as 1.
   */
  public boolean countsRows() {
    return aggregation() == Aggregation.COUNT || ONE.equals(source);
  }

  /**
   * This metric with another rule. If the aggregation stays the same, so do the source and the way
   * in which its values are hashed.
   */
  public Metric withRule(MetricRule other) {
    return other.aggregation() == aggregation()
        ? new Metric(name, other.hashingAs(rule.hashedAs()), source)
        : new Metric(name, other, null);
  }
}
