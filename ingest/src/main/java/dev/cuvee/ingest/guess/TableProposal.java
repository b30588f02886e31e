package dev.cuvee.ingest.guess;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.schema.FieldRole;
import dev.cuvee.format.schema.Schema;
import dev.cuvee.format.table.SchemaJson;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.format.table.TableNames;
import dev.cuvee.format.text.DecimalMark;
import dev.cuvee.format.text.TextOptions;
import dev.cuvee.ingest.FileReaders;
import dev.cuvee.ingest.InputFormat;
import dev.cuvee.ingest.rows.ColumnMatcher;
import dev.cuvee.ingest.rows.HivePartition;
import dev.cuvee.ingest.rows.InputFile;
import java.io.IOException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;

/** A schema and a table config that suit a sample of some files. */
public final class TableProposal {
  private static final int SAMPLE_ROWS = 50_000;

  /** With fewer rows a day, over more than SPARSE_DAYS, daily segments would be too small. */
  private static final int SPARSE_ROWS_PER_DAY = 1_000;

  private static final int SPARSE_DAYS = 62;

  /** Fewer rows may all differ by chance. */
  private static final int ROWS_TO_JUDGE_IDS = 200;

  /** An id that a few rows repeat or lack is still an id. */
  private static final double SHARE_OF_IDS = 0.95;

  private final ColumnChoices choices;
  private final List<HivePartition> partitions;
  private final Map<String, String> readerSettings;
  private final int rows;
  private final List<ColumnGuess> columns;
  private final Schema schema;
  private final ColumnGuess time;

  /** Reads the files. The format and the settings are as for a {@code SegmentBuilder}. */
  public TableProposal(
      String table,
      List<InputFile> files,
      String format,
      Map<String, String> givenSettings,
      ColumnChoices choices)
      throws IOException {
    this.choices = choices;
    this.partitions = files.stream().map(InputFile::partition).toList();
    this.readerSettings = new TreeMap<>(givenSettings);
    Sampler sample =
        Sampler.read(files, new FileReaders(format, givenSettings, Map.of()), choices, SAMPLE_ROWS);
    this.rows = sample.firstRows();
    List<SampledColumn> sampled = sample.columns(textOptions(givenSettings).nullText());
    choices.check(sampled.stream().map(SampledColumn::name).toList());
    List<SampledColumn> kept =
        sampled.stream().filter(each -> !choices.omitted().contains(each.name())).toList();
    refuseEqualFieldNames(kept);
    settleTimePattern(kept);
    DecimalMark mark = settleDecimalMark(kept, sample.usesOtherDelimiter());
    TextOptions options = textOptions(readerSettings);
    List<ColumnGuess> all =
        kept.stream().map(each -> new ColumnGuess(each, hintsFor(each), options, mark)).toList();
    this.time = timeColumn(all);
    // The folders' joined time only repeats their columns, so it is kept only as the time column.
    this.columns = all.stream().filter(each -> each.equals(time) || !isJoinedTime(each)).toList();
    this.schema =
        new Schema(TableNames.raw(table), columns.stream().map(each -> each.field).toList());
  }

  /** The given settings, with the time pattern and the decimal comma that the files show. */
  public Map<String, String> readerSettings() {
    return Map.copyOf(readerSettings);
  }

  private ColumnChoices.Hints hintsFor(SampledColumn column) {
    return choices.hintsFor(column.name(), partitions);
  }

  private boolean isJoinedTime(ColumnGuess guess) {
    return guess.column.name().equals(HivePartition.TIME)
        && !partitions.stream().allMatch(HivePartition::isEmpty);
  }

  /** Times that are too fine are still times. It is the load that asks whether to cut them. */
  static TextOptions textOptions(Map<String, String> settings) {
    Map<String, String> cutting = new HashMap<>(settings);
    cutting.put(TextOptions.TRUNCATE_TIMES, "true");
    return new FileReaders(InputFormat.AUTO, cutting, Map.of()).textOptions();
  }

  private static void refuseEqualFieldNames(List<SampledColumn> columns) {
    Map<String, String> byField = new HashMap<>();
    for (SampledColumn each : columns) {
      String other = byField.put(each.fieldName().toLowerCase(Locale.ROOT), each.name());
      if (other != null) {
        throw new InvalidInputException(ColumnMatcher.clash(other, each.name()));
      }
    }
  }

  /** The order of day and month that one column shows holds for all, and for later loads. */
  private void settleTimePattern(List<SampledColumn> kept) {
    TextOptions options = textOptions(readerSettings);
    if (options.timePattern() == null) {
      kept.stream()
          .filter(each -> hintsFor(each).mayBeTime())
          .flatMap(each -> new TimeGuess(each, options).evidentPattern().stream())
          .findFirst()
          .ifPresent(pattern -> readerSettings.put("timePattern", pattern));
    }
  }

  /** A decimal comma is stored for later loads, whose files may only have numbers like 1.500. */
  private DecimalMark settleDecimalMark(List<SampledColumn> kept, boolean usesOtherDelimiter) {
    List<SampledColumn> candidates =
        kept.stream()
            .filter(each -> each.typeInFile() == null && !ColumnGuess.isCode(each))
            .filter(
                each ->
                    Objects.requireNonNullElse(hintsFor(each).type(), DataType.DOUBLE).isNumeric())
            .toList();
    DecimalMark mark =
        NumberGuess.markOf(candidates, textOptions(readerSettings), usesOtherDelimiter);
    if (mark == DecimalMark.COMMA) {
      readerSettings.putIfAbsent("decimalSeparator", ",");
    }
    return mark;
  }

  /**
   * Picks among the date-time fields. In order of weight, it prefers one that has no gaps, whose
   * times are in the usual years, that comes from the files and not from one folder or several, and
   * that is named as a time.
   */
  private ColumnGuess timeColumn(List<ColumnGuess> columns) {

    return columns.stream()
        .filter(each -> each.field.format() != null)
        .filter(each -> choices.time() == null || each.hints.role() == FieldRole.DATE_TIME)
        .min(
            Comparator.comparing((ColumnGuess each) -> each.column.hasGaps())
                .thenComparing(each -> !each.hasUsualTimes())
                .thenComparing(each -> each.hints.isFolderKey())
                .thenComparing(this::isJoinedTime)
                .thenComparing(each -> !each.column.wording().isOnlyTime())
                .thenComparing(each -> !each.column.wording().isTime()))
        .orElseThrow(() -> noTimeColumn(columns));
  }

  private static InvalidInputException noTimeColumn(List<ColumnGuess> columns) {
    return columns.stream()
        .flatMap(each -> each.times.strayCells(false).stream())
        .findFirst()
        .orElseGet(
            () ->
                new InvalidInputException(
                    "none of the columns %s looks like a time; name one with --time, and if need be its spelling with --time-pattern"
                        .formatted(columns.stream().map(each -> each.column.name()).toList())));
  }

  /** The document that {@code POST /tableConfigs} takes, checked as the controller would. */
  public ObjectNode configs(MergeChoices merging) {
    if (merging.ladder() != null) {
      columns.forEach(ColumnGuess::refuseAmountsAsText);
      refuseRowIds();
    }
    ObjectNode configs = JsonNodeFactory.instance.objectNode().put("tableName", schema.name());
    configs.set("schema", SchemaJson.toTree(schema));
    ObjectNode table =
        configs.putObject("offline").put("tableName", schema.name()).put("tableType", "OFFLINE");
    table.putObject("segmentsConfig").put("timeColumnName", time.field.name());
    putLoadChecks(table.putObject("ingestionConfig"));
    long days = time.times.days(time.field);
    merging.putIn(
        table,
        days > SPARSE_DAYS && rows / days < SPARSE_ROWS_PER_DAY,
        columns.stream().filter(ColumnGuess::isMetric).map(each -> each.field.name()).toList());
    readerSettings.forEach(
        (key, value) ->
            table.withObject(FileReaders.STORED_AT).put(FileReaders.SETTING_PREFIX + key, value));
    var unused = TableConfig.parse(table.toString(), schema);
    return configs;
  }

  /** A later file may prove a guess wrong. These settings refuse it, so that nothing is lost. */
  private void putLoadChecks(ObjectNode ingestion) {
    if (!time.hasUsualTimes()) {
      // The times are written as dates, or their unit was given, so the unit cannot be wrong.
      ingestion.put("segmentTimeValueCheck", false);
    }
    ingestion.put("refuseUnknownColumns", true);
    choices.omitted().forEach(name -> ingestion.withArrayProperty("omittedColumns").add(name));
    ObjectNode currencies = ingestion.putObject("currencies");
    for (ColumnGuess each : columns.stream().filter(ColumnGuess::isNumber).toList()) {

      each.numbers.currency().ifPresent(sign -> currencies.put(each.field.name(), sign));
      if (each.hints.type() == null && !each.isChosenAsMetric()) {
        ingestion.withArrayProperty("refuseLeadingZeros").add(each.field.name());
      }
    }
  }

  /**
   * Refuses a column of row ids, which would keep a rollup from folding. Leaving a column out
   * cannot be undone, so the user must ask for that.
   */
  private void refuseRowIds() {
    List<String> ids =
        columns.stream()
            .filter(each -> !each.isMetric() && !each.equals(time))
            .filter(each -> each.hints.role() != FieldRole.DIMENSION && each.hints.type() == null)
            .filter(each -> Set.copyOf(each.column.firstCells()).size() >= rows * SHARE_OF_IDS)
            .map(each -> each.column.name())
            .toList();
    if (rows >= ROWS_TO_JUDGE_IDS && !ids.isEmpty()) {
      throw new InvalidInputException(
          "the rollup would fold nothing, or next to it, as all or most of %d sampled rows have their own '%2$s'; leave that out of the table with --omit '%2$s', keep only its distinct count with --distinct '%2$s', or keep it with --dimension '%2$s'"
              .formatted(rows, String.join(",", ids)));
    }
  }
}
