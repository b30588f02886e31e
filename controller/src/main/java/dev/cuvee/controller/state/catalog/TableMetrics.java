package dev.cuvee.controller.state.catalog;

import static dev.cuvee.controller.state.catalog.StoredRecords.recordOf;

import com.google.common.collect.Maps;
import dev.cuvee.controller.state.segments.SegmentRecords;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.Json;
import dev.cuvee.format.merge.KeptColumns;
import dev.cuvee.format.merge.Loss;
import dev.cuvee.format.merge.Metric;
import dev.cuvee.format.merge.Metrics;
import dev.cuvee.format.merge.SegmentMetrics;
import dev.cuvee.format.schema.FieldSpec;
import dev.cuvee.format.schema.Schema;
import dev.cuvee.format.segment.Folding;
import dev.cuvee.format.segment.Ledger;
import dev.cuvee.format.segment.SegmentSummary;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.proto.SegmentRecord;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Keeps a table's {@link Metrics} true to its segments. A config, a compaction or a new segment may
 * define a metric, but none may give it a meaning that the live rows do not have.
 */
public final class TableMetrics {
  private TableMetrics() {}

  /** What the metrics of a table with a usable config mean. */
  public static Metrics of(TableSnapshot table) {
    String stored = table.record().getMetricsJson();
    return table
        .config()
        .metricsAfter(
            stored.isEmpty() ? TableMigration.metrics(table) : Json.read(stored, Metrics.class));
  }

  /**
   * The metrics that the table would have with this config. If no live segment was rolled up or
   * compacted, the earlier aggregations no longer bind, and only derived metrics are kept.
   */
  public static Metrics under(TableSnapshot table, TableConfig config) {
    List<Metric> earlier = of(table).defined();
    boolean shaped =
        table.liveSegments().stream().anyMatch(segment -> isFolded(segment, table.config()));
    return config.metricsAfter(
        new Metrics(earlier.stream().filter(m -> shaped || m.source() != null).toList()));
  }

  /** What the table's record holds once the config is saved. */
  static String jsonAfterSaving(Optional<TableSnapshot> before, TableConfig config) {
    return Json.write(
        before
            .map(table -> table.hasUsableConfig() ? table : table.withConfig(config))
            .map(table -> under(table, config))
            .orElseGet(() -> config.metricsAfter(Metrics.NONE)));
  }

  /** Whether the segment's metrics may differ from those that were loaded. */
  static boolean isFolded(SegmentRecord segment, TableConfig table) {
    return segment.hasCompaction() || isRolledUp(segment, table);
  }

  /** Whether a row of the segment may stand for several that were loaded. */
  public static boolean isRolledUp(SegmentRecord segment, TableConfig table) {
    return isKnownRolledUp(segment) || TableMigration.mayBeRolledUp(segment, table);
  }

  /**
   * As {@link #isRolledUp}, but without guessing from the config for an older release's segments.
   */
  public static boolean isKnownRolledUp(SegmentRecord segment) {
    return segment.getRolledUp() || TableMigration.isMarkedRolledUp(segment);
  }

  /** How each of these segments holds the metrics. */
  public static List<SegmentMetrics> heldBy(TableSnapshot table, List<SegmentRecord> segments) {
    Metrics metrics = of(table);
    return segments.stream().map(segment -> heldBy(segment, table.config(), metrics)).toList();
  }

  static SegmentMetrics heldBy(SegmentRecord segment, TableConfig config, Metrics metrics) {
    SegmentMetrics held = TableMigration.completed(recordedBy(segment), segment, config, metrics);
    return new SegmentMetrics(
        held.segment(), held.ledger(), held.folding().after(unrecorded(segment, config)));
  }

  /** The metrics for a merge of these segments, without the answers that one of them has lost. */
  public static Metrics keptBy(TableSnapshot table, Metrics metrics, List<SegmentRecord> inputs) {
    return metrics.answers() == null
        ? metrics
        : metrics.keptBy(
            altered(table, metrics, inputs).values().stream().toList(), table.schema());
  }

  /** By file, what the live segments of a table that keeps answers have lost, if anything. */
  public static Map<String, Loss> losses(TableSnapshot table) {
    return losses(table, table.liveSegments());
  }

  /** The same, for some of its segments. */
  public static Map<String, Loss> losses(TableSnapshot table, Collection<SegmentRecord> segments) {
    Metrics metrics = of(table);
    return metrics.answers() == null
        ? Map.of()
        : Maps.transformValues(
            altered(table, metrics, segments), new KeptColumns(table.schema(), metrics)::lossOf);
  }

  /** By file, the segments whose rows are not as they were loaded. No other summary is parsed. */
  private static Map<String, SegmentMetrics> altered(
      TableSnapshot table, Metrics metrics, Collection<SegmentRecord> segments) {
    Map<String, SegmentMetrics> altered = new HashMap<>();
    for (SegmentRecord segment : segments) {
      if (segment.getAltered() || !unrecorded(segment, table.config()).equals(Folding.NONE)) {
        altered.put(segment.getFile(), heldBy(segment, table.config(), metrics));
      }
    }
    return altered;
  }

  /** What an older release may have done to some of the segment's rows, which no footer says. */
  public static Folding unrecorded(SegmentRecord segment, TableConfig config) {
    if (!segment.hasUnrecordedJson()) {
      return TableMigration.folding(segment, config);
    }
    String json = segment.getUnrecordedJson();
    return json.isEmpty() ? Folding.NONE : Json.read(json, Folding.class);
  }

  /** The rules under which a segment is copied with all its helper columns. */
  public static Metrics rulesToCopy(Metrics metrics, SegmentRecord segment) {
    return metrics.withRules(new Metrics(TableMigration.marked(segment))).withoutSources();
  }

  /** What the segment's footer says. */
  public static SegmentMetrics recordedBy(SegmentRecord segment) {
    if (segment.getSummaryJson().isEmpty()) {
      return new SegmentMetrics(segment.getName(), Ledger.EMPTY, Folding.NONE);
    }
    SegmentSummary summary = SegmentRecords.summary(segment);
    return new SegmentMetrics(segment.getName(), summary.ledger(), summary.folding());
  }

  /**
   * Refuses metrics that contradict what the live segments hold.
   *
   * @param schema the one that would be saved with them
   */
  public static void checkChange(TableSnapshot table, Metrics wanted, Schema schema) {
    checkNoNewDefaults(table.schema(), wanted, schema);
    Metrics before = of(table);
    List<Metric> changed =
        Stream.concat(
                wanted.defined().stream(),
                before.defined().stream().filter(m -> m.aggregation().needsSetting()))
            .map(Metric::name)
            .filter(name -> !before.find(name).equals(wanted.find(name)))
            .map(wanted::get)
            .toList();
    if (changed.isEmpty()) {
      return;
    }
    for (SegmentMetrics segment : heldBy(table, List.copyOf(table.liveSegments()))) {
      for (Metric metric : changed) {
        segment.checkHolds(metric);
        // A derived metric may be null in older rows. But a count or an average would show a wrong
        // number there, so it must be derivable.
        if (metric.aggregation().needsSetting()) {
          segment.checkCanDerive(metric, schema);
        }
      }
    }
  }

  /** A metric is derived only where it is null, and a default would leave no such row. */
  private static void checkNoNewDefaults(Schema before, Metrics metrics, Schema after) {
    for (Metric metric : metrics.defined()) {
      if (metric.source() != null && hasDefault(after, metric) && !hasDefault(before, metric)) {
        throw new InvalidInputException(
            "'%s' is derived by a compaction, so it cannot have a defaultNullValue"
                .formatted(metric.name()));
      }
    }
  }

  private static boolean hasDefault(Schema schema, Metric metric) {
    return schema.field(metric.name()).map(FieldSpec::defaultNullValue).isPresent();
  }

  /** Stores metrics that have passed {@link #checkChange}. */
  public static void put(Transaction tx, String tableName, Metrics metrics) {
    TableSnapshot table = tx.table(tableName);
    String json = Json.write(metrics);
    if (!json.equals(table.record().getMetricsJson())) {
      tx.put(recordOf(table).setTableConfig(table.record().toBuilder().setMetricsJson(json)));
      tx.raiseVersion(table.name(), WatermarkSource.EVERYTHING);
    }
  }

  /**
   * Refuses new segments that hold a metric in another way than the table, and adds to the table
   * the metrics that only they define. They may have been made for an earlier config, or for
   * another table.
   */
  static void admit(Transaction tx, TableSnapshot table, List<SegmentRecord> segments) {
    if (segments.isEmpty() || !table.hasUsableConfig()) {
      return;
    }
    Metrics metrics = of(table);
    for (SegmentRecord record : segments) {
      SegmentMetrics segment = recordedBy(record);
      // An older table may hold one metric in two ways, and must still be able to purge both.
      if (!segment.folding().equals(Folding.NONE) && !TableMigration.hasMarkedMetrics(record)) {
        metrics = metrics.admitting(segment);
      }
    }
    put(tx, table.name(), metrics);
  }
}
