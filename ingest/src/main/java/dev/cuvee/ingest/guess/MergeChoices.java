package dev.cuvee.ingest.guess;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.merge.Aggregation;
import dev.cuvee.format.table.MergeRollupConfig;
import dev.cuvee.format.time.Periods;
import dev.cuvee.format.time.TimeGrain;
import dev.cuvee.ingest.rows.ColumnMatcher;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What the user says of how a new table's rows age.
 *
 * @param buckets a period for each level; none for the usual levels
 * @param ladder null to keep every row
 * @param keep the retention; null to keep rows for ever
 */
public record MergeChoices(
    List<TimeGrain> buckets,
    String buffer,
    @Nullable Ladder ladder,
    @Nullable Age keep,
    Extras extras) {
  /**
   * What a rollup keeps beside the counts, sums, minima and maxima. Columns have their names in the
   * files.
   */
  public record Extras(
      Map<String, String> aggregations, List<String> percentiles, List<String> distinct) {
    public static final Extras NONE = new Extras(Map.of(), List.of(), List.of());
  }

  /** Takes the text of the flags. */
  public static MergeChoices parse(
      List<String> buckets,
      String buffer,
      @Nullable String rollup,
      @Nullable String keep,
      Extras extras) {
    if (rollup == null && !extras.equals(Extras.NONE)) {
      throw new InvalidInputException(
          "%s needs --rollup; without one, every row is kept"
              .formatted(
                  !extras.aggregations().isEmpty()
                      ? "--aggregate"
                      : extras.distinct().isEmpty() ? "--percentiles" : "--distinct"));
    }
    Age retention = keep == null ? null : Age.parse("--keep", keep);
    if (retention != null && retention.length().isZero()) {
      throw new InvalidInputException("--keep " + keep + " would delete every row");
    }
    return new MergeChoices(
        buckets.stream().map(bucket -> Ladder.grain("--bucket", bucket)).toList(),
        buffer,
        rollup == null ? null : Ladder.parse(rollup, Periods.parse(buffer)),
        retention,
        extras);
  }

  /** Writes the retention and the MergeRollupTask's settings into a table config. */
  void putIn(ObjectNode table, boolean isSparse, List<String> metrics) {
    if (keep != null) {
      boolean inDays = keep.isWholeDays();
      table
          .withObjectProperty("segmentsConfig")
          .put("retentionTimeUnit", inDays ? "DAYS" : "HOURS")
          .put(
              "retentionTimeValue",
              Long.toString(inDays ? keep.length().toDays() : keep.length().toHours()));
    }
    ObjectNode task = table.withObject("/task/taskTypeConfigsMap/" + MergeRollupConfig.TASK_TYPE);
    new ProposedLevels(this, isSparse).putIn(task);
    if (ladder != null) {
      task.put("keepAnswers", "true");
    }
    putColumns(task, "percentiles", extras.percentiles());
    putColumns(task, "distinct", extras.distinct());
    extras
        .aggregations()
        .forEach(
            (column, how) -> task.put(metric(column, metrics) + ".aggregationType", typeOf(how)));
  }

  private static void putColumns(ObjectNode task, String key, List<String> columns) {
    if (!columns.isEmpty()) {
      task.put(
          key,
          columns.stream()
              .map(ColumnMatcher::fieldName)
              .distinct()
              .collect(Collectors.joining(",")));
    }
  }

  private static String metric(String column, List<String> metrics) {
    String field = ColumnMatcher.fieldName(column);
    if (!metrics.contains(field)) {
      throw new InvalidInputException(
          "--aggregate: '%s' is not a metric; the metrics are %s, and --metric makes a column one"
              .formatted(column, metrics));
    }
    return field;
  }

  private static String typeOf(String how) {
    return switch (how.toLowerCase(Locale.ROOT)) {
      case "first" -> Aggregation.FIRST_WITH_TIME.pinotName();
      case "last" -> Aggregation.LAST_WITH_TIME.pinotName();
      default -> how;
    };
  }
}
