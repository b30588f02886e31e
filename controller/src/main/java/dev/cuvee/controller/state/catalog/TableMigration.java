package dev.cuvee.controller.state.catalog;

import dev.cuvee.format.Json;
import dev.cuvee.format.merge.Aggregation;
import dev.cuvee.format.merge.MergeType;
import dev.cuvee.format.merge.Metric;
import dev.cuvee.format.merge.MetricRule;
import dev.cuvee.format.merge.Metrics;
import dev.cuvee.format.merge.SegmentMetrics;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.schema.FieldRole;
import dev.cuvee.format.schema.FieldSpec;
import dev.cuvee.format.segment.Folding;
import dev.cuvee.format.table.MergeLevel;
import dev.cuvee.format.table.MergeRollupConfig;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.format.time.Rounding;
import dev.cuvee.proto.CompactionMark;
import dev.cuvee.proto.SegmentRecord;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Older releases stored neither a table's metrics nor a segment's folding. Both are worked out here
 * from the config and from the marks that levels and compactions left.
 */
final class TableMigration {
  private TableMigration() {}

  /** This reads every live segment, but only until the table's next change stores the result. */
  static Metrics metrics(TableSnapshot table) {
    TableConfig config = table.config();
    Map<String, Metric> found = new HashMap<>();
    if (!levels(config).isEmpty()) {
      config.segmentSchema().metrics().stream()
          .filter(name -> config.segmentSchema().column(name).type().isNumeric())
          .forEach(name -> found.put(name, Metric.summed(name)));
    }
    for (SegmentRecord segment : table.liveSegments()) {
      for (Metric metric : marked(segment)) {
        Metric earlier = found.get(metric.name());
        if (metric.source() != null) {
          found.put(metric.name(), withHashing(metric, config));
        } else if (earlier == null || earlier.source() == null) {
          found.put(metric.name(), metric);
        }
      }
    }
    return new Metrics(List.copyOf(found.values()));
  }

  /**
   * Older releases hashed an INT or a BOOLEAN as text in a theta sketch. The metric goes on doing
   * so, since a value that is hashed in two ways counts twice.
   */
  private static Metric withHashing(Metric metric, TableConfig config) {
    DataType type =
        config
            .schema()
            .field(String.valueOf(metric.source()))
            .map(FieldSpec::dataType)
            .orElse(DataType.LONG);
    boolean asText =
        metric.aggregation() == Aggregation.THETA_SKETCH
            && (type == DataType.INT || type == DataType.BOOLEAN);
    return new Metric(
        metric.name(), metric.rule().forSource(asText ? DataType.STRING : type), metric.source());
  }

  /**
   * Adds what the segment's footer does not say. A level can only have rolled it up by the table's
   * metrics, and a compaction's mark lists its own.
   */
  static SegmentMetrics completed(
      SegmentMetrics recorded, SegmentRecord segment, TableConfig config, Metrics metrics) {
    if (recorded.folding().rolledUp()) {
      return recorded;
    }
    boolean rolledUp = TableMetrics.isRolledUp(segment, config);
    Map<String, Folding.Entry> entries = new HashMap<>();
    if (rolledUp) {
      metrics
          .defined()
          .forEach(m -> entries.put(m.name(), new Metric(m.name(), m.rule(), null).toEntry()));
    }
    for (Metric metric : marked(segment)) {
      if (rolledUp || metric.source() != null) {
        MetricRule rule = metrics.get(metric.name()).withRule(metric.rule()).rule();
        entries.put(metric.name(), new Metric(metric.name(), rule, metric.source()).toEntry());
      }
    }
    entries.putAll(recorded.folding().metrics());
    return new SegmentMetrics(
        recorded.segment(), recorded.ledger(), recorded.folding().with(rolledUp, entries));
  }

  /**
   * The most that an older release can have done to the segment's rows: what its level and those
   * below do. A compaction's mark does not say which columns it dropped, so any may be one.
   */
  static Folding folding(SegmentRecord segment, TableConfig config) {
    if (!segment.hasMerge() && !segment.hasCompaction()) {
      return Folding.NONE;
    }
    List<Recipe> recipes = new ArrayList<>();
    for (MergeLevel level :
        segment.getMerge().getLevel().isEmpty() ? List.<MergeLevel>of() : levels(config)) {
      if (level.name().equals(segment.getMerge().getLevel())) {
        break;
      }
      recipes.add(Recipe.of(level));
    }
    recipes.add(Recipe.of(segment));
    recipes.removeIf(recipe -> recipe.type() == null);
    Rounding rounding = new Rounding(List.of(), segment.getCompaction().getMaxShiftMs());
    Set<String> erased = new HashSet<>();
    for (Recipe recipe : recipes) {
      rounding = rounding.then(Rounding.to(recipe.rounding()));
      erased.addAll(recipe.erased());
    }
    if (segment.getCompaction().getMadeAlike()) {
      SegmentMetrics recorded = TableMetrics.recordedBy(segment);
      config.schema().fields().stream()
          .filter(field -> field.role() != FieldRole.METRIC || !recorded.hasValues(field.name()))
          .forEach(field -> erased.add(field.name()));
      erased.remove(config.timeColumnName());
    }
    return new Folding(
        TableMetrics.isRolledUp(segment, config), Map.of(), rounding, erased, Set.of());
  }

  static boolean hasMarkedMetrics(SegmentRecord segment) {
    return segment.getCompaction().getMetricsCount() > 0;
  }

  static List<Metric> marked(SegmentRecord segment) {
    return segment.getCompaction().getMetricsMap().entrySet().stream()
        .map(entry -> metric(entry.getKey(), entry.getValue()))
        .toList();
  }

  private static Metric metric(String name, CompactionMark.Metric mark) {
    String source = mark.getSource();
    return new Metric(
        name, Json.read(mark.getRuleJson(), MetricRule.class), source.isEmpty() ? null : source);
  }

  static boolean isMarkedRolledUp(SegmentRecord segment) {
    return segment.getCompaction().getRolledUp() || Recipe.of(segment).type() == MergeType.ROLLUP;
  }

  /** A level's mark does not say whether a lower level had rolled the rows up. */
  static boolean mayBeRolledUp(SegmentRecord segment, TableConfig config) {
    return !segment.hasCompaction()
        && levels(config).stream()
            .dropWhile(level -> level.spec().type() != MergeType.ROLLUP)
            .skip(1)
            .anyMatch(level -> level.name().equals(segment.getMerge().getLevel()));
  }

  private static List<MergeLevel> levels(TableConfig config) {
    return config.mergeRollup().map(MergeRollupConfig::levels).orElse(List.of());
  }
}
