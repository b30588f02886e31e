package dev.cuvee.format.merge;

import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.column.Column;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.schema.FieldRole;
import dev.cuvee.format.schema.FieldSpec;
import dev.cuvee.format.schema.Schema;
import dev.cuvee.format.segment.Folding;
import dev.cuvee.format.segment.HelperColumn;
import dev.cuvee.format.segment.Ledger;
import dev.cuvee.format.segment.MetricTotals;
import dev.cuvee.format.segment.SegmentReader;
import dev.cuvee.format.segment.SegmentSchema;
import dev.cuvee.format.time.Rounding;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** What one segment holds of its metrics, and so what can still be made of its rows. */
public record SegmentMetrics(String segment, Ledger ledger, Folding folding) {
  /** These give the same result however often a value is repeated. */
  private static final Set<Aggregation> IGNORE_REPEATS =
      EnumSet.of(Aggregation.MIN, Aggregation.MAX, Aggregation.THETA_SKETCH, Aggregation.HLL);

  /**
   * Older releases recorded no folding, so their counts and averages are recognised by their helper
   * columns.
   */
  public static SegmentMetrics of(SegmentReader reader) {
    Ledger ledger = reader.summary().ledger();
    Folding recorded = reader.summary().folding();
    Map<String, Folding.Entry> entries = new HashMap<>();
    for (String name : ledger.metrics().keySet()) {
      boolean counted = ledger.metrics().containsKey(HelperColumn.ROWS.nameBeside(name));
      if (counted || ledger.metrics().containsKey(HelperColumn.SUM.nameBeside(name))) {
        Aggregation aggregation = counted ? Aggregation.COUNT : Aggregation.AVG;
        entries.put(name, new Folding.Entry(aggregation.pinotName(), null, null));
      }
    }
    boolean rolledUp = recorded.rolledUp() || !entries.isEmpty();
    entries.putAll(recorded.metrics());
    return new SegmentMetrics(reader.name(), ledger, recorded.with(rolledUp, entries));
  }

  /**
   * The folding of what a merge makes of these inputs.
   *
   * @throws InvalidInputException if the inputs disagree with the spec, or with each other
   */
  public static Folding afterMerge(MergeSpec spec, List<SegmentMetrics> inputs) {
    boolean rollup = spec.type() == MergeType.ROLLUP;
    SegmentSchema stored = spec.storedSchema();
    List<String> kept = stored.metrics().stream().filter(m -> !spec.erases(m)).toList();
    Metrics made =
        new Metrics(
            kept.stream()
                .filter(name -> rollup || spec.metrics().find(name).isPresent())
                .map(spec.metrics()::get)
                .toList());
    List<SegmentMetrics> folded =
        inputs.stream().filter(input -> !input.folding.equals(Folding.NONE)).toList();
    for (SegmentMetrics input : folded) {
      made = made.admitting(input.only(kept));
    }
    Map<String, Folding.Entry> entries = new HashMap<>();
    for (Metric metric : made.defined()) {
      String name = metric.name();
      if (!metric.aggregation().helpers(stored.column(name)).isEmpty()) {
        // The merge keeps helper columns only for the aggregations that its spec names.
        folded.forEach(input -> input.checkHolds(spec.metrics().get(name)));
      }
      if (rollup || metric.source() != null) {
        entries.put(name, metric.toEntry());
      } else {
        // The values are only copied, so they keep their source.
        folded.stream()
            .flatMap(input -> input.find(name).stream())
            .findFirst()
            .ifPresent(
                earlier ->
                    entries.put(name, new Metric(name, metric.rule(), earlier.source()).toEntry()));
      }
    }
    Folding before = folded.stream().map(SegmentMetrics::folding).reduce(Folding.NONE, Folding::or);
    Set<String> erased = new HashSet<>(spec.changes().erased());
    folded.forEach(input -> erased.addAll(input.erased(spec.schema())));
    Set<String> helpers =
        KeptColumns.writtenBy(spec.keptBy(folded), before.helpers()).stream()
            .map(Column::name)
            .collect(Collectors.toSet());
    return new Folding(rollup, entries, Rounding.to(spec.changes().rounding()), erased, helpers)
        .after(before);
  }

  /**
   * The columns whose loaded values are not known. A metric's default is one, if the rows were
   * folded before the metric was added: it would count once for all the loaded rows behind a row.
   */
  Set<String> erased(Schema schema) {
    Set<String> erased = new HashSet<>(folding.erased());
    for (FieldSpec field : folding.rolledUp() ? schema.fields() : List.<FieldSpec>of()) {
      if (field.role() == FieldRole.METRIC
          && field.defaultNullValue() != null
          && !ledger.metrics().containsKey(field.name())) {
        erased.add(field.name());
      }
    }
    return erased;
  }

  /** The same segment, without its other metrics. */
  public SegmentMetrics only(List<String> metrics) {
    Map<String, Folding.Entry> entries = new HashMap<>(folding.metrics());
    entries.keySet().retainAll(Set.copyOf(metrics));
    return new SegmentMetrics(segment, ledger, folding.with(folding.rolledUp(), entries));
  }

  /**
   * The metrics whose values are no longer the loaded ones. A metric that is all null suits any
   * meaning.
   */
  public List<Metric> held() {
    return folding.metrics().keySet().stream()
        .filter(this::hasValues)
        .sorted()
        .flatMap(name -> find(name).stream())
        .toList();
  }

  public Optional<Metric> find(String name) {
    return Optional.ofNullable(folding.metrics().get(name)).map(entry -> Metric.of(name, entry));
  }

  public boolean hasValues(String metric) {
    return nulls(metric) < ledger.rows();
  }

  private long nulls(String metric) {
    return ledger.metrics().getOrDefault(metric, MetricTotals.ofNulls(ledger.rows())).nulls();
  }

  /** Refuses the metric if the segment's values of it were aggregated or hashed in another way. */
  public void checkHolds(Metric wanted) {
    Metric held = find(wanted.name()).filter(metric -> hasValues(metric.name())).orElse(null);
    if (held == null) {
      return;
    }
    if (held.aggregation() != wanted.aggregation()) {
      throw new InvalidInputException(
          ("Segment %1$s holds '%2$s' as a %3$s, which cannot be combined into a %4$s; set"
                  + " %2$s.aggregationType to %3$s, or use a metric of another name")
              .formatted(
                  segment,
                  held.name(),
                  held.aggregation().pinotName(),
                  wanted.aggregation().pinotName()));
    }
    DataType heldAs = held.rule().hashedAs();
    DataType wantedAs = wanted.rule().hashedAs();
    if (heldAs != null && wantedAs != null && heldAs != wantedAs) {
      throw new InvalidInputException(
          ("The sketches '%s' of segment %s hashed their values as %s, and the table's hash them as"
                  + " %s. United, they would count a value twice; use a metric of another name")
              .formatted(held.name(), segment, heldAs, wantedAs));
    }
  }

  /**
   * Refuses a count, an average or a derived metric that a rollup has made impossible to work out.
   */
  public void checkCanDerive(Metric wanted, Schema schema) {
    if (!canDerive(wanted, schema)) {
      throw new InvalidInputException(
          "Segment %s was rolled up without '%s', so the %s of its ingested rows is lost"
              .formatted(
                  segment,
                  wanted.name(),
                  wanted.countsRows()
                      ? "count"
                      : wanted.aggregation().pinotName()
                          + " of '"
                          + Objects.requireNonNullElse(wanted.source(), wanted.name())
                          + "'"));
    }
  }

  boolean canDerive(Metric wanted, Schema schema) {
    if (!folding.rolledUp()) {
      return true;
    }
    String name = wanted.name();
    if (wanted.aggregation() == Aggregation.COUNT) {
      return hasValues(name);
    }
    if (wanted.aggregation() == Aggregation.AVG) {
      return !hasValues(name) || find(name).isPresent();
    }
    String source = wanted.source();
    if (source == null
        || nulls(name) == 0
        || find(name).map(Metric::source).filter(source::equals).isPresent()) {
      return true;
    }
    if (wanted.countsRows()) {
      return false;
    }
    if (schema.field(source).orElseThrow().role() != FieldRole.METRIC) {
      return IGNORE_REPEATS.contains(wanted.aggregation());
    }
    return !hasValues(source)
        || find(source).stream().allMatch(held -> held.aggregation() == wanted.aggregation());
  }
}
