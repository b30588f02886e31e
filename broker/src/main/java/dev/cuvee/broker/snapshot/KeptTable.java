package dev.cuvee.broker.snapshot;

import static dev.cuvee.broker.syntax.SqlText.identifier;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.cuvee.broker.view.Helper;
import dev.cuvee.broker.view.Rollups;
import dev.cuvee.broker.view.Rollups.Tier;
import dev.cuvee.broker.view.TableTime;
import dev.cuvee.format.Json;
import dev.cuvee.format.column.Column;
import dev.cuvee.format.merge.Aggregation;
import dev.cuvee.format.merge.KeptColumns;
import dev.cuvee.format.merge.Loss;
import dev.cuvee.format.merge.Metrics;
import dev.cuvee.format.segment.HelperColumn;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.format.time.Rounding;
import dev.cuvee.format.time.TimeRange;
import dev.cuvee.proto.SegmentRecord;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** A table that keeps answers, at one version: its helpers, and what each segment has lost. */
public final class KeptTable {
  private final TableTime time;
  private final Map<String, Aggregation> aggregations;
  private final List<Helper> helpers;
  private final boolean alignsTimeBounds;
  private final Map<String, Loss> lossByFile = new HashMap<>();
  private final long rawFromMs;

  KeptTable(
      TableConfig table,
      Metrics metrics,
      List<SegmentRecord> segments,
      Map<String, String> lossJsonByFile) {
    time = requireNonNull(VisibleColumns.time(table));
    aggregations =
        Maps.toMap(table.segmentSchema().metrics(), name -> metrics.get(name).aggregation());
    helpers =
        new KeptColumns(table.schema(), metrics).offered().stream().map(this::helper).toList();
    alignsTimeBounds = table.mergeRollup().orElseThrow().alignsTimeBounds();
    Map<String, Loss> parsed = new HashMap<>();
    lossJsonByFile.forEach(
        (file, json) ->
            lossByFile.put(
                file, parsed.computeIfAbsent(json, text -> Json.read(text, Loss.class))));
    lossByFile.values().removeIf(Loss.NONE::equals);
    rawFromMs =
        segments.stream()
            .filter(segment -> lossByFile.containsKey(segment.getFile()))
            .mapToLong(segment -> lossOf(segment).rounding().endOf(segment.getEndMs()))
            .max()
            .orElse(0);
  }

  /** What {@link dev.cuvee.format.segment.HelperValues} does in a merge, in SQL. */
  private Helper helper(Column column) {
    HelperColumn kind = HelperColumn.of(column.name()).orElseThrow();
    String owner = HelperColumn.ownerOf(column.name());
    String implied =
        switch (kind) {
          case ROWS -> "1";
          case COUNT ->
              "if(%s IS NULL, 0, coalesce(%s, 1))"
                  .formatted(identifier(owner), identifier(HelperColumn.TABLE_ROWS.name()));
          case SUM, MIN, MAX -> identifier(owner);
          case TIME -> time.preciseMillis(identifier(time.column()));
          case PERCENTILES, DISTINCT -> "NULL";
        };
    boolean isOwnColumn =
        Optional.ofNullable(aggregations.get(owner))
            .flatMap(Aggregation::heldInColumn)
            .equals(Optional.of(kind));
    return new Helper(column.name(), VisibleColumns.valueType(column), !isOwnColumn, implied);
  }

  List<Helper> helpers() {
    return helpers;
  }

  /** For a view of these segments. */
  Rollups rollups(List<SegmentRecord> segments, boolean queryAlignsTimeBounds) {
    Map<Loss, Tier> tiers = new LinkedHashMap<>();
    for (int position = 0; position < segments.size(); position++) {
      SegmentRecord segment = segments.get(position);
      if (lossByFile.containsKey(segment.getFile())) {
        Tier tier =
            tiers.computeIfAbsent(
                lossOf(segment),
                loss ->
                    new Tier(
                        loss.folded(),
                        loss.rounding(),
                        loss.columns(),
                        new ArrayList<>(),
                        new ArrayList<>()));
        tier.segments().add(position);
        tier.times().add(new TimeRange(segment.getStartMs(), segment.getEndMs()));
      }
    }
    return new Rollups(
        aggregations,
        List.copyOf(tiers.values()),
        rawFromMs,
        alignsTimeBounds || queryAlignsTimeBounds);
  }

  /**
   * The record with bounds and a shard that hold for the loaded rows. A query that skipped the
   * segment by its stored values would escape the refusal that it is due.
   */
  SegmentRecord forPruning(SegmentRecord segment) {
    Loss loss = lossOf(segment);
    if (loss.equals(Loss.NONE)) {
      return segment;
    }
    Predicate<String> changed =
        column ->
            loss.columns().contains(column)
                || (loss.folded() && aggregations.containsKey(column))
                || (column.equals(time.column()) && !loss.rounding().equals(Rounding.NONE));
    SegmentRecord.Builder record = segment.toBuilder();
    segment.getBoundsMap().keySet().stream().filter(changed).forEach(record::removeBounds);
    if (segment.getShard().getColumnsList().stream().anyMatch(changed)) {
      record.clearShard();
    }
    if (segment.containsBounds(time.column()) && time.sortsByTime()) {
      long lastMs = loss.rounding().endOf(segment.getEndMs()) - 1;
      record.putBounds(
          time.column(),
          segment.getBoundsOrThrow(time.column()).toBuilder()
              .setMax(time.upperBound(lastMs))
              .build());
    }
    return record.build();
  }

  private Loss lossOf(SegmentRecord segment) {
    return lossByFile.getOrDefault(segment.getFile(), Loss.NONE);
  }
}
