package dev.cuvee.controller.planning;

import com.google.common.collect.Iterables;
import dev.cuvee.controller.catalog.TableSnapshot;
import dev.cuvee.controller.store.SegmentRecords;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.Json;
import dev.cuvee.format.merge.Aggregation;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.merge.MergeType;
import dev.cuvee.format.merge.MetricRule;
import dev.cuvee.format.merge.Reshaping;
import dev.cuvee.format.schema.FieldRole;
import dev.cuvee.format.segment.MetricTotals;
import dev.cuvee.format.table.MergeLevel;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.proto.CompactionMark.Metric;
import dev.cuvee.proto.SegmentRecord;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * How a table's metrics have been aggregated, so that each merge goes on in the same way. A metric
 * that a compaction <i>derived</i> from another column, or as a count, is derived in the same way
 * from the ingested rows of any later merge.
 */
public final class MetricHistory {
  /** These give the same result however often a value is repeated. */
  private static final Set<Aggregation> IGNORE_REPEATS =
      EnumSet.of(Aggregation.MIN, Aggregation.MAX, Aggregation.THETA_SKETCH, Aggregation.HLL);

  private final TableConfig table;
  private final Map<String, Metric> derived = new HashMap<>();

  public MetricHistory(TableSnapshot snapshot) {
    table = snapshot.config();
    for (SegmentRecord segment : snapshot.liveSegments()) {
      segment
          .getCompaction()
          .getMetricsMap()
          .forEach(
              (name, metric) -> {
                if (!metric.getSource().isEmpty()) {
                  derived.put(name, metric);
                }
              });
    }
  }

  /** The rules that the table's config spells out. */
  public static Map<String, MetricRule> configured(TableConfig table) {
    List<MergeLevel> levels = Provenance.levels(table);
    return levels.isEmpty() ? Map.of() : levels.get(0).spec().metrics();
  }

  /** Refuses a config whose levels would aggregate a compacted metric in another way. */
  public static void checkEdit(TableSnapshot snapshot, TableConfig edited) {
    snapshot.liveSegments().stream()
        .flatMap(segment -> segment.getCompaction().getMetricsMap().entrySet().stream())
        .distinct()
        .forEach(
            entry ->
                checkAgreement(
                    edited,
                    entry.getKey(),
                    rule(entry.getValue()).aggregation(),
                    !entry.getValue().getSource().isEmpty()));
  }

  /** Refuses an aggregation that the table's levels, or its other segments, would contradict. */
  public void checkRequest(String metric, Aggregation wanted, boolean hasSource) {
    Metric before = derived.get(metric);
    if (before != null && rule(before).aggregation() != wanted) {
      throw new InvalidInputException(
          "metricsSpec: segments hold '%s' as a %s, so it cannot become a %s; use another name"
              .formatted(metric, rule(before).aggregation().pinotName(), wanted.pinotName()));
    }
    checkAgreement(table, metric, wanted, hasSource || before != null);
  }

  private static void checkAgreement(
      TableConfig table, String metric, Aggregation compacted, boolean isDerived) {
    MetricRule rule = configured(table).get(metric);
    if (rule == null
        && !isDerived
        && Provenance.levels(table).stream().anyMatch(l -> l.spec().type() == MergeType.ROLLUP)) {
      rule = MetricRule.SUM;
    }
    if (rule != null && rule.aggregation() != compacted) {
      throw new InvalidInputException(
          ("MergeRollupTask takes the %2$s of '%1$s', and a compaction its %3$s; set"
                  + " %1$s.aggregationType to %3$s, or compact into a metric of another name")
              .formatted(metric, rule.aggregation().pinotName(), compacted.pinotName()));
    }
  }

  /** Whether a level's spec needs {@link #continuing} for these inputs. */
  boolean bearsOn(MergeSpec spec, List<SegmentRecord> inputs) {
    return (spec.type() == MergeType.ROLLUP && !derived.isEmpty())
        || inputs.stream().anyMatch(SegmentRecord::hasCompaction);
  }

  /** The rules for a merge of these inputs: the given ones, and the earlier ones for the rest. */
  public Map<String, MetricRule> rules(Map<String, MetricRule> given, List<SegmentRecord> inputs) {
    Map<String, Metric> earlier = new HashMap<>(derived);
    inputs.forEach(input -> earlier.putAll(input.getCompaction().getMetricsMap()));
    for (SegmentRecord input : Iterables.filter(inputs, i -> i.getCompaction().getRolledUp())) {
      earlier.putAll(input.getCompaction().getMetricsMap());
    }
    Map<String, MetricRule> rules = new HashMap<>();
    earlier.forEach((name, metric) -> rules.put(name, rule(metric)));
    rules.putAll(given);
    return rules;
  }

  /**
   * The spec with the earlier rules and sources, for the metrics of which it says nothing.
   *
   * @throws InvalidInputException if a total could not come out right
   */
  public MergeSpec continuing(MergeSpec spec, List<SegmentRecord> inputs) {
    Map<String, MetricRule> rules = rules(spec.metrics(), inputs);
    List<RolledUp> rolledUp =
        inputs.stream()
            .filter(input -> Provenance.isRolledUp(input, table))
            .map(RolledUp::new)
            .toList();
    Map<String, String> sources = new HashMap<>(spec.reshaping().sources());
    for (String metric : spec.storedSchema().metrics()) {
      if (spec.erased().contains(metric)) {
        continue;
      }
      Aggregation wanted = rules.getOrDefault(metric, MetricRule.SUM).aggregation();
      rolledUp.forEach(input -> input.check(metric, wanted, spec.metrics().containsKey(metric)));
      String asked = sources.get(metric);
      Metric before = derived.get(metric);
      if (asked != null) {
        rolledUp.forEach(input -> input.checkSource(metric, asked, wanted));
      } else if (before != null
          && spec.type() != MergeType.DEDUP
          && rule(before).aggregation() == wanted
          && rolledUp.stream().allMatch(in -> in.mayDerive(metric, before.getSource(), wanted))) {
        sources.put(metric, before.getSource());
      }
    }
    return new MergeSpec(
        spec.schema(),
        spec.timeColumn(),
        spec.type(),
        spec.bucket(),
        spec.rounding(),
        rules,
        spec.erased(),
        spec.sortedBy(),
        spec.partitions(),
        spec.maxRowsPerSegment(),
        spec.reshaping().filling(sources));
  }

  private static MetricRule rule(Metric metric) {
    return Json.read(metric.getRuleJson(), MetricRule.class);
  }

  /** An input whose rows are aggregates. */
  private final class RolledUp {
    private final SegmentRecord segment;
    private final Map<String, MetricTotals> totals;

    RolledUp(SegmentRecord segment) {
      this.segment = segment;
      this.totals = SegmentRecords.summary(segment).ledger().metrics();
    }

    private long nulls(String metric) {
      return totals.getOrDefault(metric, MetricTotals.ofNulls(segment.getRows())).nulls();
    }

    /** Empty if a level rolled it up, and the table's config no longer has one. */
    private Optional<Aggregation> aggregation(String metric) {
      Metric marked = segment.getCompaction().getMetricsMap().get(metric);
      if (marked != null) {
        return Optional.of(rule(marked).aggregation());
      }
      return Optional.of(configured(table).getOrDefault(metric, MetricRule.SUM).aggregation())
          .filter(unused -> !Provenance.levels(table).isEmpty());
    }

    void check(String metric, Aggregation wanted, boolean named) {
      if (nulls(metric) == segment.getRows()) {
        return;
      }
      Optional<Aggregation> held = aggregation(metric);
      if (held.isEmpty() && !named) {
        throw new InvalidInputException(
            "Segment %s does not say how '%s' was rolled up; name the metric in metricsSpec"
                .formatted(segment.getName(), metric));
      }
      if (held.filter(Predicate.not(wanted::equals)).isPresent()) {
        throw new InvalidInputException(
            "Segment %s holds '%s' as a %s, which cannot be combined into a %s"
                .formatted(segment.getName(), metric, held.get().pinotName(), wanted.pinotName()));
      }
    }

    boolean mayDerive(String metric, String source, Aggregation wanted) {
      Metric marked =
          segment.getCompaction().getMetricsOrDefault(metric, Metric.getDefaultInstance());
      if (nulls(metric) == 0 || marked.getSource().equals(source)) {
        return true;
      }
      return !source.equals(Reshaping.ONE)
          && (table.schema().field(source).orElseThrow().role() == FieldRole.METRIC
              ? nulls(source) == segment.getRows() || aggregation(source).orElse(wanted) == wanted
              : IGNORE_REPEATS.contains(wanted));
    }

    void checkSource(String metric, String source, Aggregation wanted) {
      if (!mayDerive(metric, source, wanted)) {
        throw new InvalidInputException(
            "Segment %s was rolled up without '%s', so the %s of its ingested rows is lost"
                .formatted(
                    segment.getName(),
                    metric,
                    source.equals(Reshaping.ONE)
                        ? "count"
                        : wanted.pinotName() + " of '" + source + "'"));
      }
    }
  }
}
