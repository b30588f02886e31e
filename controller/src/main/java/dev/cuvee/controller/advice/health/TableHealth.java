package dev.cuvee.controller.advice.health;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cuvee.controller.state.catalog.SegmentMarks;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.format.merge.OutputLayout;
import dev.cuvee.format.table.MergeRollupConfig;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.proto.SegmentRecord;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * How well a table's segments are sized, as REST shows it.
 *
 * @param youngSegments those that were not judged, as their time is still filling up
 * @param quarantinedSegments those that were not judged, as their files cannot be read
 * @param configProblems the stored settings that this release cannot use
 * @param addedKeys what {@code config} has under MergeRollupTask and the table has not
 * @param config the whole table config with the added keys; null if there are none
 */
public record TableHealth(
    String table,
    boolean healthy,
    long targetRows,
    long segments,
    long youngSegments,
    long quarantinedSegments,
    List<String> configProblems,
    List<Range> ranges,
    String advice,
    Map<String, String> addedKeys,
    @Nullable JsonNode config) {

  /** The counts are of the ill-sized segments alone. */
  public record Range(
      @Nullable String interval, String problem, long segments, long rows, long bytes) {}

  /** Takes time in proportion to the live segments. The default target is the table's own. */
  public static TableHealth of(TableSnapshot table, OptionalLong wantedRows, Instant now) {
    if (!table.hasUsableConfig()) {
      long targetRows = wantedRows.orElse(OutputLayout.DEFAULT_ROWS);
      return report(table, targetRows, new SizeSurvey(targetRows), "", Map.of());
    }
    TableConfig config = table.config();
    long targetRows = wantedRows.orElse(SuggestedLevels.targetRowsOf(config));
    SizeSurvey survey = new SizeSurvey(targetRows);
    if (config.timeColumnName() == null || config.ingestion().refresh()) {
      survey.visit(null, List.copyOf(table.liveSegments()));
      String advice =
          "Only an APPEND table with a time column is merged, so load files of about %d rows."
              .formatted(targetRows);
      return report(table, targetRows, survey, advice, Map.of());
    }
    List<SegmentRecord> segments = mergeable(table, now);
    SuggestedLevels suggested = new SuggestedLevels(config, segments, targetRows);
    TableConfig suggestedConfig = suggested.config();
    survey.walk(segments, suggestedConfig.mergeRollup().orElseThrow().levels(), now);
    Map<String, String> added =
        new LinkedHashMap<>(survey.findings().isEmpty() ? Map.of() : suggested.addedKeys());
    String advice =
        added.isEmpty()
            ? "The table's config mends these once a MergeRollupTask is scheduled."
            : "Add the keys to the table's MergeRollupTask, and schedule it.";
    if (AnswersSwitch.isOfferedTo(table)) {
      added.put(AnswersSwitch.KEY, "true");
    }
    return report(table, targetRows, survey, advice, added);
  }

  /** Puts the table's {@link ConfigProblems} before the advice on sizes. */
  public TableHealth with(List<String> problems) {
    if (problems.isEmpty()) {
      return this;
    }
    String steps =
        String.join(" ", problems) + (healthy && addedKeys.isEmpty() ? "" : " " + advice);
    return new TableHealth(
        table,
        false,
        targetRows,
        segments,
        youngSegments,
        quarantinedSegments,
        problems,
        ranges,
        steps,
        addedKeys,
        config);
  }

  /**
   * Leaves out the segments that are quarantined or opted out of merging, and those about to
   * expire.
   */
  private static List<SegmentRecord> mergeable(TableSnapshot table, Instant now) {
    Instant soon =
        table
            .config()
            .mergeRollup()
            .map(MergeRollupConfig::expiryBuffer)
            .map(now::plus)
            .orElse(now);
    return table.liveSegments().stream()
        .filter(segment -> !segment.hasQuarantine())
        .filter(segment -> segment.hasStartMs() && !table.isPastRetention(segment, soon))
        .filter(segment -> !SegmentMarks.isOptedOut(segment))
        .toList();
  }

  private static TableHealth report(
      TableSnapshot table,
      long targetRows,
      SizeSurvey survey,
      String advice,
      Map<String, String> addedKeys) {
    List<Range> ranges = survey.findings().stream().map(TableHealth::range).toList();
    int quarantined = table.quarantined().size();
    List<String> steps = new ArrayList<>();
    if (quarantined > 0) {
      steps.add(
          "Quarantined segments: %d; 'cuvee quarantine %s' names them."
              .formatted(quarantined, table.name()));
    }
    if (!ranges.isEmpty()) {
      steps.add(advice);
    }
    if (addedKeys.containsKey(AnswersSwitch.KEY)) {
      steps.add(AnswersSwitch.advice(table));
    }
    return new TableHealth(
        table.name(),
        ranges.isEmpty() && quarantined == 0,
        targetRows,
        table.liveSegments().size(),
        survey.youngSegments(),
        quarantined,
        List.of(),
        ranges,
        steps.isEmpty() ? "Nothing needs mending." : String.join(" ", steps),
        addedKeys,
        addedKeys.isEmpty() ? null : SuggestedLevels.withKeys(table.config(), addedKeys));
  }

  private static Range range(Finding found) {
    return new Range(
        Objects.toString(found.interval(), null),
        found.problem().name(),
        found.segments(),
        found.rows(),
        found.bytes());
  }
}
