package dev.cuvee.controller.compaction;

import static java.util.Objects.requireNonNullElse;

import dev.cuvee.controller.catalog.TableSnapshot;
import dev.cuvee.controller.compaction.CompactionSpec.Shape;
import dev.cuvee.controller.planning.MetricHistory;
import dev.cuvee.controller.planning.Provenance;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.merge.Aggregation;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.merge.MergeType;
import dev.cuvee.format.merge.MetricRule;
import dev.cuvee.format.merge.Reshaping;
import dev.cuvee.format.merge.Sharding;
import dev.cuvee.format.schema.FieldRole;
import dev.cuvee.format.schema.FieldSpec;
import dev.cuvee.format.schema.Schema;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.format.time.Interval;
import dev.cuvee.format.time.TimeGrain;
import dev.cuvee.proto.SegmentRecord;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Compiles a compaction spec into what the engine does with one table's segments. */
final class MergeSpecs {
  private static final long LONGEST_STEP_MS = Duration.ofDays(365_000).toMillis();

  private final Shape shape;
  private final TableConfig table;
  private final MetricHistory history;
  private final String timeColumn;
  private final Schema schema;
  private final Map<String, MetricRule> rules;
  private final Map<String, String> sources = new HashMap<>();
  private final List<String> erased;

  MergeSpecs(CompactionSpec spec, TableSnapshot snapshot) {
    shape = spec.shape();
    table = snapshot.config();
    history = new MetricHistory(snapshot);
    String time = table.timeColumnName();
    if (time == null) {
      throw new InvalidInputException(
          "Table %s has no segmentsConfig.timeColumnName, so it has no __time to compact by"
              .formatted(table.name()));
    }
    timeColumn = time;
    rules = new HashMap<>(MetricHistory.configured(table));
    erased = new ArrayList<>(shape.dimensions().dropped(table.schema(), time));
    List<FieldSpec> fields = new ArrayList<>(table.schema().fields());
    List<Aggregator> metrics = shape.metrics();
    if (metrics != null) {
      erased.addAll(table.segmentSchema().metrics());
      metrics.forEach(metric -> add(metric, fields));
    }
    schema = new Schema(table.name(), fields);
  }

  private void add(Aggregator metric, List<FieldSpec> fields) {
    String name = metric.name();
    FieldSpec field = table.schema().field(name).orElse(null);
    boolean counts = metric.source().equals(Reshaping.ONE);
    if (!counts && table.schema().field(metric.source()).isEmpty()) {
      throw metric.invalid(
          "has the fieldName '%s', which the table lacks".formatted(metric.source()));
    }
    if (field == null) {
      fields.add(FieldSpec.metric(name, metric.type()));
    } else if (field.role() != FieldRole.METRIC) {
      throw metric.invalid("is a dimension of the table; give the metric another name");
    }
    erased.remove(name);
    boolean countedByLevels =
        rules.getOrDefault(name, MetricRule.SUM).aggregation() == Aggregation.COUNT;
    if (countedByLevels
        && (counts || (!metric.isDerived() && metric.rule().equals(MetricRule.SUM)))) {
      return;
    }
    if (metric.isDerived() && field != null && field.defaultNullValue() != null) {
      throw metric.invalid("has a defaultNullValue, so it cannot be derived; use another name");
    }
    history.checkRequest(name, metric.rule().aggregation(), metric.isDerived());
    rules.put(name, metric.rule());
    if (metric.isDerived()) {
      sources.put(name, metric.source());
    }
  }

  /** Refuses what no segments could make right. Returns the schema with the spec's new metrics. */
  Schema check() {
    Sharding sharding = shape.sharding();
    for (String name : sharding == null ? List.<String>of() : sharding.columns()) {
      if (erased.contains(name)) {
        throw new InvalidInputException(
            "partitionDimensions names '%s', which the spec drops".formatted(name));
      }
    }
    var unused = build(MergeType.CONCAT, rules, rounding(new Interval(0, LONGEST_STEP_MS)));
    return schema;
  }

  /** Reshapes all the rows of a chunk. */
  MergeSpec compacting(Chunk chunk) {
    List<SegmentRecord> inputs = chunk.segments();
    boolean rollup =
        requireNonNullElse(
            shape.rollup(), inputs.stream().allMatch(input -> Provenance.isRolledUp(input, table)));
    MergeSpec spec =
        history.continuing(build(MergeType.CONCAT, rules, rounding(chunk.interval())), inputs);
    return build(rollup ? MergeType.ROLLUP : MergeType.CONCAT, spec.metrics(), spec.rounding())
        .with(spec.reshaping());
  }

  /** Joins segments that have the same marks, cuts them at the borders, and changes no row. */
  MergeSpec copying(List<SegmentRecord> inputs, List<Long> borders) {
    return new MergeSpec(
        schema,
        timeColumn,
        MergeType.CONCAT,
        null,
        null,
        history.rules(MetricHistory.configured(table), inputs),
        List.of(),
        List.of(),
        List.of(),
        Math.max(1, inputs.stream().mapToLong(SegmentRecord::getRows).sum()),
        Reshaping.NONE.cutAt(borders));
  }

  private MergeSpec build(
      MergeType type, Map<String, MetricRule> metrics, @Nullable TimeGrain rounding) {
    return new MergeSpec(
        schema,
        timeColumn,
        type,
        bucket(),
        rounding,
        metrics,
        erased,
        shape.dimensions().order(schema, timeColumn),
        shape.sharding() == null ? table.segmentSchema().partitions() : List.of(),
        shape.maxRowsPerSegment(),
        Reshaping.NONE.keeping(shape.filter()).filling(sources).sharded(shape.sharding()));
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
