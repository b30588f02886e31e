package dev.cuvee.format.merge;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.schema.Schema;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a table's metrics mean. The table holds this one model, and merges, edits, loads and queries
 * all read it.
 *
 * @param defined the metrics whose meaning is settled, by name. Any other is summed
 * @param answers null unless the table keeps answers
 */
public record Metrics(
    @JsonProperty("defined") List<Metric> defined,
    @JsonProperty("answers") @Nullable Answers answers) {
  public static final Metrics NONE = new Metrics(List.of());

  public Metrics {
    defined = ImmutableList.sortedCopyOf(Comparator.comparing(Metric::name), defined);
  }

  public Metrics(List<Metric> defined) {
    this(defined, null);
  }

  public Metrics withAnswers(@Nullable Answers other) {
    return new Metrics(defined, other);
  }

  /** The dimensions that a rollup replaces by a sketch. */
  public List<String> distinct() {
    return answers == null ? List.of() : answers.distinct();
  }

  /** These metrics for a merge of the inputs, without the answers that one of them has lost. */
  public Metrics keptBy(List<SegmentMetrics> inputs, Schema schema) {
    return new KeptColumns(schema, this).keptBy(inputs);
  }

  public Optional<Metric> find(String name) {
    int index = Collections.binarySearch(Lists.transform(defined, Metric::name), name);
    return index < 0 ? Optional.empty() : Optional.of(defined.get(index));
  }

  public Metric get(String name) {
    return find(name).orElseGet(() -> Metric.summed(name));
  }

  /** Adds the metrics, which replace those of the same name. */
  public Metrics with(List<Metric> metrics) {
    Map<String, Metric> byName = new HashMap<>();
    Stream.concat(defined.stream(), metrics.stream()).forEach(m -> byName.put(m.name(), m));
    return new Metrics(List.copyOf(byName.values()), answers);
  }

  /** These metrics, with the rules that the others have. */
  public Metrics withRules(Metrics others) {
    return with(Lists.transform(others.defined, other -> get(other.name()).withRule(other.rule())));
  }

  public boolean hasSources() {
    return defined.stream().anyMatch(metric -> metric.source() != null);
  }

  /** For a merge that fills no metric. */
  public Metrics withoutSources() {
    return keepingSources(metric -> false);
  }

  public Metrics keepingSources(Predicate<Metric> keep) {
    return new Metrics(
        Lists.transform(
            defined,
            m -> m.source() == null || keep.test(m) ? m : new Metric(m.name(), m.rule(), null)),
        answers);
  }

  /** Refuses a segment that would give wrong answers in a table with these metrics. */
  public void checkCanRead(SegmentMetrics segment, Schema schema) {
    for (Metric held : segment.held()) {
      if (held.aggregation().needsSetting() || find(held.name()).isPresent()) {
        segment.checkHolds(get(held.name()));
      }
    }
    defined.stream()
        .filter(metric -> metric.aggregation().needsSetting())
        .forEach(metric -> segment.checkCanDerive(metric, schema));
  }

  /**
   * These metrics, with those that only the segment defines. Its sources are not taken over, since
   * it may come from a table with other columns.
   *
   * @throws dev.cuvee.format.InvalidInputException if it holds a metric in another way
   */
  public Metrics admitting(SegmentMetrics segment) {
    List<Metric> admitted = new ArrayList<>();
    for (Metric held : segment.held()) {
      Metric wanted = find(held.name()).orElse(new Metric(held.name(), held.rule(), null));
      segment.checkHolds(wanted);
      DataType hashedAs = (wanted.rule().hashedAs() == null ? held : wanted).rule().hashedAs();
      admitted.add(new Metric(wanted.name(), wanted.rule().hashingAs(hashedAs), wanted.source()));
    }
    return with(admitted);
  }

  /**
   * These metrics for a merge of the inputs. A metric is not filled if a rollup has already lost
   * the values that it needs.
   *
   * @throws dev.cuvee.format.InvalidInputException if an input holds a metric in another way
   */
  public Metrics forMerge(MergeSpec spec, List<SegmentMetrics> inputs) {
    for (Metric metric : defined) {
      if (!spec.erases(metric.name())) {
        inputs.forEach(input -> input.checkHolds(metric));
      }
    }
    return keepingSources(
        metric ->
            spec.type() != MergeType.DEDUP
                && !spec.erases(metric.name())
                && inputs.stream().allMatch(input -> input.canDerive(metric, spec.schema())));
  }
}
