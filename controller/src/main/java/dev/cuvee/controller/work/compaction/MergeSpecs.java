package dev.cuvee.controller.work.compaction;

import static java.util.Objects.requireNonNullElse;

import dev.cuvee.controller.state.catalog.TableMetrics;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.controller.work.compaction.CompactionSpec.Shape;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.merge.Aggregation;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.merge.MergeType;
import dev.cuvee.format.merge.Metric;
import dev.cuvee.format.merge.Metrics;
import dev.cuvee.format.merge.OutputLayout;
import dev.cuvee.format.merge.RowChanges;
import dev.cuvee.format.merge.SegmentMetrics;
import dev.cuvee.format.merge.Sharding;
import dev.cuvee.format.schema.FieldSpec;
import dev.cuvee.format.schema.Schema;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.format.time.Interval;
import dev.cuvee.format.time.TimeGrain;
import dev.cuvee.proto.SegmentRecord;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Compiles a compaction spec into what the engine does with one table's segments. */
final class MergeSpecs {
  private static final long LONGEST_STEP_MS = Duration.ofDays(365_000).toMillis();

  private final Shape shape;
  private final TableConfig table;
  private final TableSnapshot snapshot;
  private final String timeColumn;
  private final Schema schema;
  private final Metrics metrics;
  private final List<String> erased;

  MergeSpecs(CompactionSpec spec, TableSnapshot snapshot) {
    shape = spec.shape();
    table = snapshot.config();
    this.snapshot = snapshot;
    String time = table.timeColumnName();
    if (time == null) {
      throw new InvalidInputException(
          "Table %s has no segmentsConfig.timeColumnName, so it has no __time to compact by"
              .formatted(table.name()));
    }
    timeColumn = time;

    erased = new ArrayList<>(shape.dimensions().dropped(table.schema(), time));
    List<FieldSpec> fields = new ArrayList<>(table.schema().fields());
    Metrics earlier = TableMetrics.under(snapshot, table);
    List<Metric> requested = new ArrayList<>();
    List<Aggregator> aggregators = shape.metrics();
    if (aggregators != null) {
      erased.addAll(table.segmentSchema().metrics());
      for (Aggregator aggregator : aggregators) {
        erased.remove(aggregator.name());
        requested.add(aggregator.define(table.schema(), earlier));
        if (table.schema().field(aggregator.name()).isEmpty()) {
          fields.add(FieldSpec.metric(aggregator.name(), aggregator.type()));
        }
      }
    }
    schema = table.schema().with(fields);
    metrics = earlier.with(requested);
    checkLevelsAgree(requested);
  }

  private void checkLevelsAgree(List<Metric> requested) {
    Metrics configured = table.metricsAfter(metrics);
    for (Metric metric : requested) {
      Aggregation ofLevels = configured.get(metric.name()).aggregation();
      if (ofLevels != metric.aggregation()) {
        throw new InvalidInputException(
            ("MergeRollupTask takes the %2$s of '%1$s', and a compaction its %3$s; set"
                    + " %1$s.aggregationType to %3$s, or compact into a metric of another name")
                .formatted(metric.name(), ofLevels.pinotName(), metric.aggregation().pinotName()));
      }
    }
  }

  /** The table's metrics, with those that the spec defines. */
  Metrics metrics() {
    return metrics;
  }

  /** Also refuses metrics that the live rows contradict. Returns the schema with the new ones. */
  Schema checkAgainstRows() {
    check();
    TableMetrics.checkChange(snapshot, metrics, schema);
    return schema;
  }

  /** Refuses a spec that does not suit the table, whatever rows it has. */
  void check() {
    Sharding sharding = shape.sharding();
    for (String name : sharding == null ? List.<String>of() : sharding.columns()) {
      if (erased.contains(name)) {
        throw new InvalidInputException(
            "partitionDimensions names '%s', which the spec drops".formatted(name));
      }
    }
    var unused =
        build(MergeType.CONCAT, rounding(new Interval(0, LONGEST_STEP_MS)))
            .with(metrics.keepingSources(metric -> derivedBySpec().contains(metric.name())));
  }

  /** Reshapes all the rows of a chunk. */
  MergeSpec compacting(Chunk chunk) {
    List<SegmentMetrics> inputs = TableMetrics.heldBy(snapshot, chunk.segments());
    boolean rollup =
        requireNonNullElse(
            shape.rollup(), inputs.stream().allMatch(input -> input.folding().rolledUp()));
    MergeSpec spec =
        build(rollup ? MergeType.ROLLUP : MergeType.CONCAT, rounding(chunk.interval()));
    Metrics filled = metrics.forMerge(spec, inputs);
    for (SegmentMetrics input : inputs) {
      derivedBySpec().forEach(name -> input.checkCanDerive(metrics.get(name), schema));
      checkKnown(input);
    }
    return spec.with(filled.keptBy(inputs, schema));
  }

  /** The metrics that the spec itself takes from another column. */
  private List<String> derivedBySpec() {
    return requireNonNullElse(shape.metrics(), List.<Aggregator>of()).stream()
        .filter(
            aggregator -> aggregator.isDerived() && metrics.get(aggregator.name()).source() != null)
        .map(Aggregator::name)
        .toList();
  }

  /** An older release may have rolled a segment up by a level that the table no longer has. */
  private void checkKnown(SegmentMetrics input) {
    for (String name : table.segmentSchema().metrics()) {
      if (input.folding().rolledUp()
          && input.hasValues(name)
          && !erased.contains(name)
          && input.find(name).or(() -> metrics.find(name)).isEmpty()) {
        throw new InvalidInputException(
            "Segment %s does not say how '%s' was rolled up; name the metric in metricsSpec"
                .formatted(input.segment(), name));
      }
    }
  }

  /** Joins segments that have the same marks, cuts them at the borders, and changes no row. */
  MergeSpec copying(List<SegmentRecord> inputs, List<Long> borders) {
    return MergeSpec.concat(schema, timeColumn)
        .with(
            TableMetrics.rulesToCopy(metrics, inputs.get(0))
                .keptBy(TableMetrics.heldBy(snapshot, inputs), schema))
        .with(OutputLayout.ONE_SEGMENT.withBorders(borders));
  }

  private MergeSpec build(MergeType type, @Nullable TimeGrain rounding) {
    RowChanges changes =
        RowChanges.NONE.withRounding(rounding).withErased(erased).withFilter(shape.filter());
    OutputLayout layout =
        OutputLayout.ONE_SEGMENT
            .withBucket(bucket())
            .withPartitions(
                shape.sharding() == null ? table.segmentSchema().partitions() : List.of())
            .withSharding(shape.sharding())
            .withSortedBy(shape.dimensions().order(schema, timeColumn))
            .withMaxRows(shape.maxRowsPerSegment());
    return new MergeSpec(schema, timeColumn, type, metrics.withoutSources(), changes, layout);
  }

  private @Nullable TimeGrain bucket() {
    return requireNonNullElse(shape.segmentGranularity(), Granularity.ALL).grain();
  }

  /** Under {@code all}, a row's time becomes the start of its segment's chunk. */
  private @Nullable TimeGrain rounding(Interval chunk) {
    Granularity query = shape.queryGranularity();
    if (query == null || query.grain() != null) {
      return query == null ? null : query.grain();
    }
    long lengthMs = Math.min(chunk.endMs() - chunk.startMs(), LONGEST_STEP_MS);
    return requireNonNullElse(bucket(), Granularity.steps(lengthMs).withOrigin(chunk.startMs()));
  }
}
