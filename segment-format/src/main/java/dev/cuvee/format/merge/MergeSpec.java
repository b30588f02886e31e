package dev.cuvee.format.merge;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import dev.cuvee.format.Json;
import dev.cuvee.format.column.Column;
import dev.cuvee.format.filter.RowFilter;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.schema.Schema;
import dev.cuvee.format.segment.HelperColumn;
import dev.cuvee.format.segment.Partitioning;
import dev.cuvee.format.segment.SegmentSchema;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * All that the engine needs to know to merge some segments. The constructor refuses a spec that
 * could fail on a minion. As JSON, it is the payload of a subtask.
 *
 * @param timeColumn null for a table without one, whose rows can only be filtered and sorted
 * @param metrics how a rollup folds each metric. The merge fills those that have a source
 * @param changes a dedup ignores their rounding, and a rollup also erases the {@link
 *     Metrics#distinct} columns
 */
public record MergeSpec(
    @JsonProperty("schema") Schema schema,
    @JsonProperty("timeColumn") @Nullable String timeColumn,
    @JsonProperty("type") MergeType type,
    @JsonProperty("metrics") Metrics metrics,
    @JsonProperty("changes") RowChanges changes,
    @JsonProperty("layout") OutputLayout layout) {
  public MergeSpec {
    changes = type == MergeType.DEDUP ? changes.withRounding(null) : changes;
    if (type == MergeType.ROLLUP) {
      changes =
          changes.withErased(
              ImmutableList.copyOf(Iterables.concat(changes.erased(), metrics.distinct())));
    }
    SegmentSchema stored = storedSchema(schema, timeColumn, metrics, layout.partitions());
    new SpecCheck(schema, stored, type).verify(metrics, changes, layout);
  }

  /** Joins segments into one, and changes no row. */
  public static MergeSpec concat(Schema schema, @Nullable String timeColumn) {
    return new MergeSpec(
        schema,
        timeColumn,
        MergeType.CONCAT,
        Metrics.NONE,
        RowChanges.NONE,
        OutputLayout.ONE_SEGMENT);
  }

  /** Reads a payload of this release or an earlier one, and refuses a key that it does not know. */
  public static MergeSpec parse(String payload) throws IOException {
    return Json.readStrict(FlatPayloads.upgrade(payload), MergeSpec.class);
  }

  public MergeSpec with(Metrics metrics) {
    return new MergeSpec(schema, timeColumn, type, metrics, changes, layout);
  }

  /** This spec without the answers that one of the inputs has lost. */
  public MergeSpec keptBy(List<SegmentMetrics> inputs) {
    return metrics.answers() == null ? this : with(metrics.keptBy(inputs, schema));
  }

  public MergeSpec with(RowChanges changes) {
    return new MergeSpec(schema, timeColumn, type, metrics, changes, layout);
  }

  public MergeSpec with(OutputLayout layout) {
    return new MergeSpec(schema, timeColumn, type, metrics, changes, layout);
  }

  public boolean erases(String column) {
    return changes.erased().contains(column);
  }

  public Optional<RowFilter> rowFilter() {
    return Optional.ofNullable(changes.filter()).map(json -> RowFilter.parse(json, storedSchema()));
  }

  /** The table's columns, without {@link HelperColumn helpers}. */
  public SegmentSchema storedSchema() {
    return storedSchema(schema, timeColumn, metrics, layout.partitions());
  }

  /** How a table stores its fields. A metric that is averaged is DOUBLE from ingestion on. */
  public static SegmentSchema storedSchema(
      Schema schema, @Nullable String timeColumn, Metrics metrics, List<Partitioning> partitions) {
    SegmentSchema plain = SegmentSchema.of(schema, timeColumn, partitions);
    List<Column> columns =
        plain.columns().stream()
            .map(
                column ->
                    column.type() == DataType.LONG
                            && metrics.get(column.name()).aggregation() == Aggregation.AVG
                        ? Column.of(column.name(), DataType.DOUBLE)
                        : column)
            .toList();
    return plain.with(columns, plain.metrics());
  }
}
