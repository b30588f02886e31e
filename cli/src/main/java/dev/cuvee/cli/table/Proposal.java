package dev.cuvee.cli.table;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cuvee.cli.input.ReadOptions;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.schema.Schema;
import dev.cuvee.format.table.MergeRollupConfig;
import dev.cuvee.format.table.SchemaJson;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.format.table.TableNames;
import dev.cuvee.format.text.DecimalMark;
import dev.cuvee.format.text.Settings;
import dev.cuvee.format.text.TextOptions;
import dev.cuvee.ingest.FileSample;
import dev.cuvee.ingest.rows.ColumnMatcher;
import dev.cuvee.ingest.rows.InputFile;
import dev.cuvee.ingest.rows.Partition;
import dev.cuvee.ingest.rows.SampledColumn;
import java.io.IOException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** A schema and a table config that suit a sample of some files. */
final class Proposal {
  private static final int SAMPLE_ROWS = 50_000;

  /** With fewer rows a day, over months, a segment for each day would be no compaction. */
  private static final int SPARSE_ROWS_PER_DAY = 1_000;

  private static final int SPARSE_DAYS = 62;

  /** Fewer rows may all differ by chance. */
  private static final int ROWS_TO_JUDGE_IDS = 200;

  /** An id that a few rows repeat or lack is still an id. */
  private static final double SHARE_OF_IDS = 0.95;

  private final ReadOptions reading;
  private final ColumnOptions flags;
  private final int rows;
  private final List<ColumnGuess> columns;
  private final Schema schema;
  private final ColumnGuess time;

  Proposal(String table, List<InputFile> files, ColumnOptions flags, ReadOptions reading)
      throws IOException {
    this.reading = reading;
    this.flags = flags;
    FileSample sample = FileSample.of(files, reading.format(), reading.settings(), SAMPLE_ROWS);
    this.rows = sample.rows();
    flags.check(sample.columns().stream().map(SampledColumn::name).toList());
    flags.addFolders(files.stream().map(InputFile::partition).toList());
    String nullText = spelling().nullText();
    List<SampledCells> kept =
        sample.columns().stream()
            .filter(each -> !flags.omitted.contains(each.name()))
            .map(each -> new SampledCells(each, nullText))
            .toList();
    refuseEqualFieldNames(kept);
    settleTimePattern(kept);
    DecimalMark mark = settleDecimalMark(kept, sample.usesOtherDelimiter());
    TextOptions options = spelling();
    List<ColumnGuess> all =
        kept.stream().map(each -> ColumnGuess.of(each, flags, options, mark)).toList();
    ColumnGuess chosen = timeColumn(all);
    // The folders' joined time only repeats their columns, so it is kept only as the time column.
    this.columns = all.stream().filter(each -> each.equals(chosen) || !isJoinedTime(each)).toList();
    this.schema =
        new Schema(TableNames.raw(table), columns.stream().map(ColumnGuess::field).toList());
    this.time = chosen;
  }

  private boolean isJoinedTime(ColumnGuess column) {
    return !flags.folderKeys.isEmpty() && column.cells().name().equals(Partition.TIME);
  }

  private TextOptions spelling() {
    return TextOptions.parse(new Settings("reader setting", reading.settings()));
  }

  private static void refuseEqualFieldNames(List<SampledCells> columns) {
    Map<String, String> byField = new HashMap<>();
    for (SampledCells each : columns) {
      String other = byField.put(each.fieldName().toLowerCase(Locale.ROOT), each.name());
      if (other != null) {
        throw new InvalidInputException(ColumnMatcher.clash(other, each.name()));
      }
    }
  }

  /** The order of day and month that one column shows holds for all, and for later loads. */
  private void settleTimePattern(List<SampledCells> kept) {
    TextOptions options = spelling();
    if (options.timePattern() == null) {
      kept.stream()
          .filter(each -> !flags.deniesTimes(each.name()))
          .flatMap(each -> new TimeGuess(each, options).evidentPattern().stream())
          .findFirst()
          .ifPresent(reading::useTimePattern);
    }
  }

  /** A decimal comma is kept for later loads, whose files may have nothing but 1.500 to go by. */
  private DecimalMark settleDecimalMark(List<SampledCells> kept, boolean usesOtherDelimiter) {
    List<SampledCells> candidates =
        kept.stream()
            .filter(each -> each.typeInFile() == null && !ColumnGuess.isCode(each))
            .filter(each -> flags.types.getOrDefault(each.name(), DataType.DOUBLE).isNumeric())
            .toList();
    DecimalMark mark = NumberGuess.markOf(candidates, spelling(), usesOtherDelimiter);
    if (mark == DecimalMark.COMMA && spelling().decimalMark() == null) {
      reading.useDecimalComma();
    }
    return mark;
  }

  /**
   * Of the date-time fields, the first that is complete, recent, finest and named as a time. The
   * files' own times are taken to be finer than those of several folders, and those than one's.
   */
  private ColumnGuess timeColumn(List<ColumnGuess> columns) {
    String chosen = flags.time;
    return columns.stream()
        .filter(each -> each.field().format() != null)
        .filter(each -> chosen == null || chosen.equals(each.cells().name()))
        .min(
            Comparator.comparing((ColumnGuess each) -> each.cells().hasGaps())
                .thenComparing(each -> !each.hasUsualTimes())
                .thenComparing(each -> flags.folderKeys.contains(each.cells().name()))
                .thenComparing(this::isJoinedTime)
                .thenComparing(each -> !each.cells().wording().isOnlyTime())
                .thenComparing(each -> !each.cells().wording().isTime()))
        .orElseThrow(() -> noTimeColumn(columns));
  }

  private static InvalidInputException noTimeColumn(List<ColumnGuess> columns) {
    return columns.stream()
        .flatMap(each -> each.times().spoiltTimes(false).stream())
        .findFirst()
        .orElseGet(
            () ->
                new InvalidInputException(
                    "none of the columns %s looks like a time; name one with --time, and if need be its spelling with --time-pattern"
                        .formatted(columns.stream().map(each -> each.cells().name()).toList())));
  }

  /** The document that {@code POST /tableConfigs} takes, checked as the controller would. */
  ObjectNode configs(MergeOptions merging) {
    if (merging.rollup != null) {
      columns.forEach(each -> each.refuseAmountsAsText(flags));
      refuseRowIds();
      refuseDecimalGauges(merging);
    }
    ObjectNode configs = JsonNodeFactory.instance.objectNode().put("tableName", schema.name());
    configs.set("schema", SchemaJson.toTree(schema));
    ObjectNode table =
        configs.putObject("offline").put("tableName", schema.name()).put("tableType", "OFFLINE");
    table.putObject("segmentsConfig").put("timeColumnName", time.field().name());
    putLoadChecks(table.putObject("ingestionConfig"));
    long days = time.times().days(time.field());
    merging.putIn(
        table.withObject("/task/taskTypeConfigsMap/" + MergeRollupConfig.TASK_TYPE),
        days > SPARSE_DAYS && rows / days < SPARSE_ROWS_PER_DAY,
        aggregations());
    reading.storeIn(table);
    var unused = TableConfig.parse(table.toString(), schema);
    return configs;
  }

  /** A later file may prove a guess wrong. These settings refuse it, so that nothing is lost. */
  private void putLoadChecks(ObjectNode ingestion) {
    if (!time.hasUsualTimes()) {
      // They are written as dates, or their unit was given, so it cannot be mistaken.
      ingestion.put("segmentTimeValueCheck", false);
    }
    ingestion.put("refuseUnknownColumns", true);
    flags.omitted.forEach(name -> ingestion.withArrayProperty("omittedColumns").add(name));
    ObjectNode currencies = ingestion.putObject("currencies");
    for (ColumnGuess each : columns.stream().filter(ColumnGuess::isNumber).toList()) {
      String name = each.cells().name();
      each.numbers().currency().ifPresent(sign -> currencies.put(each.field().name(), sign));
      if (!flags.types.containsKey(name) && !flags.metrics.contains(name)) {
        ingestion.withArrayProperty("refuseLeadingZeros").add(each.field().name());
      }
    }
  }

  /** To leave a column out cannot be undone, so that is for the user to say. */
  private void refuseRowIds() {
    List<String> ids =
        columns.stream()
            .filter(each -> !each.isMetric() && !each.equals(time))
            .map(ColumnGuess::cells)
            .filter(
                each ->
                    rows >= ROWS_TO_JUDGE_IDS
                        && Set.copyOf(each.ofFirstRows()).size() >= rows * SHARE_OF_IDS)
            .map(SampledCells::name)
            .filter(name -> !flags.dimensions.contains(name) && !flags.types.containsKey(name))
            .toList();
    if (!ids.isEmpty()) {
      throw new InvalidInputException(
          "the rollup would fold nothing, or next to it, as all or most of %d sampled rows have their own '%2$s'; leave that out of the table with --omit '%2$s', or keep it with --dimension '%2$s'"
              .formatted(rows, String.join(",", ids)));
    }
  }

  /** A BIG_DECIMAL cannot be averaged, and a sum in its place would mean nothing. */
  private void refuseDecimalGauges(MergeOptions merging) {
    for (ColumnGuess each : columns) {
      String name = each.field().name();
      if (each.isMetric()
          && each.field().dataType() == DataType.BIG_DECIMAL
          && merging.aggregationOf(name, each.cells().wording().aggregation()).equals("avg")) {
        throw new InvalidInputException(
            "column '%1$s' would be averaged, which a BIG_DECIMAL cannot be; add --type '%1$s=DOUBLE', or choose as in --aggregate '%1$s=sum'"
                .formatted(name));
      }
    }
  }

  private Map<String, String> aggregations() {
    Map<String, String> metrics = new LinkedHashMap<>();
    for (ColumnGuess each : columns) {
      if (each.isMetric()) {
        metrics.put(each.field().name(), each.cells().wording().aggregation());
      }
    }
    return metrics;
  }
}
