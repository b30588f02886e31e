package dev.cuvee.cli.table;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cuvee.cli.input.ReadOptions;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.ingest.FileSample;
import dev.cuvee.format.ingest.rows.InputFile;
import dev.cuvee.format.ingest.rows.SampledColumn;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.schema.FieldRole;
import dev.cuvee.format.schema.FieldSpec;
import dev.cuvee.format.schema.Schema;
import dev.cuvee.format.table.MergeRollupConfig;
import dev.cuvee.format.table.SchemaJson;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.format.table.TableNames;
import dev.cuvee.format.text.Settings;
import dev.cuvee.format.text.TextOptions;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A schema and a table config that suit the first rows of a file. */
final class Proposal {
  private static final int SAMPLE_ROWS = 50_000;

  /** With fewer rows a day, over months, a segment for each day would be no compaction. */
  private static final int SPARSE_ROWS_PER_DAY = 1_000;

  private static final int SPARSE_DAYS = 62;

  /** Fewer rows may all differ by chance. */
  private static final int ROWS_TO_JUDGE_IDS = 200;

  /** An id that a few rows repeat or lack is still an id. */
  private static final double SHARE_OF_IDS = 0.95;

  private record Guessed(ColumnGuess column, FieldSpec field, boolean hasGaps) {
    boolean isMetric() {
      return field.role() == FieldRole.METRIC;
    }
  }

  private final ReadOptions reading;
  private final Schema schema;
  private final List<Guessed> columns = new ArrayList<>();
  private final ColumnOptions flags;
  private final Guessed time;
  private final int rows;

  /** The columns that are numbers by a guess alone, which a later file may prove wrong. */
  private final List<String> guessedNumbers;

  Proposal(String table, InputFile file, ColumnOptions flags, ReadOptions reading)
      throws IOException {
    this.reading = reading;
    this.flags = flags;
    List<SampledColumn> sample =
        FileSample.of(file, reading.format(), reading.settings(), SAMPLE_ROWS).columns();
    this.rows =
        sample.stream()
            .filter(each -> !each.multiValue())
            .mapToInt(each -> each.values().size())
            .max()
            .orElse(0);
    if (rows == 0) {
      throw new InvalidInputException(file.name() + " has no rows to guess the types from");
    }
    flags.check(sample.stream().map(SampledColumn::name).toList());
    List<SampledColumn> kept =
        sample.stream().filter(each -> !flags.omitted.contains(each.name())).toList();
    if (spelling(reading).timePattern() == null) {
      kept.stream()
          .filter(each -> !flags.deniesTimes(each.name()))
          .flatMap(each -> new ColumnGuess(each, spelling(reading)).evidentTimePattern().stream())
          .findFirst()
          .ifPresent(reading::useTimePattern);
    }
    TextOptions options = spelling(reading);
    for (SampledColumn sampled : kept) {
      ColumnGuess column = new ColumnGuess(sampled, options);
      columns.add(new Guessed(column, column.field(flags), sampled.values().size() < rows));
    }
    this.schema = new Schema(TableNames.raw(table), columns.stream().map(Guessed::field).toList());
    this.time = timeColumn(columns, flags.time);
    this.guessedNumbers =
        schema.fields().stream()
            .filter(field -> field.dataType().isNumeric() && field.format() == null)
            .map(FieldSpec::name)
            .filter(name -> !flags.types.containsKey(name) && !flags.metrics.contains(name))
            .toList();
  }

  private static TextOptions spelling(ReadOptions reading) {
    return TextOptions.parse(new Settings("reader setting", reading.settings()));
  }

  /** Of the date-time fields, the first that is complete, recent and named as a time. */
  private static Guessed timeColumn(List<Guessed> columns, @Nullable String chosen) {
    return columns.stream()
        .filter(each -> each.field().format() != null)
        .filter(each -> chosen == null || chosen.equals(each.field().name()))
        .min(
            Comparator.comparing(Guessed::hasGaps)
                .thenComparing(each -> !each.column().hasUsualTimes(each.field()))
                .thenComparing(each -> !each.column().wording().isTime()))
        .orElseThrow(() -> noTimeColumn(columns));
  }

  private static InvalidInputException noTimeColumn(List<Guessed> columns) {
    return columns.stream()
        .flatMap(each -> each.column().spoiltTimes(false).stream())
        .findFirst()
        .orElseGet(
            () ->
                new InvalidInputException(
                    "none of the columns %s looks like a time; name one with --time, and if need be its spelling with --time-pattern"
                        .formatted(columns.stream().map(each -> each.field().name()).toList())));
  }

  /** The document that {@code POST /tableConfigs} takes, checked as the controller would. */
  ObjectNode configs(MergeOptions merging) {
    if (merging.rollup != null) {
      refuseRowIds();
      refuseDecimalGauges(merging);
    }
    ObjectNode configs = JsonNodeFactory.instance.objectNode().put("tableName", schema.name());
    configs.set("schema", SchemaJson.toTree(schema));
    ObjectNode table =
        configs.putObject("offline").put("tableName", schema.name()).put("tableType", "OFFLINE");
    table.putObject("segmentsConfig").put("timeColumnName", time.field().name());
    if (!time.column().hasUsualTimes(time.field())) {
      // They are written as dates, so their unit cannot be mistaken.
      table.putObject("ingestionConfig").put("segmentTimeValueCheck", false);
    }
    guessedNumbers.forEach(
        name -> table.withArray("/ingestionConfig/refuseLeadingZeros").add(name));
    long days = time.column().days(time.field());
    merging.putIn(
        table.withObject("/task/taskTypeConfigsMap/" + MergeRollupConfig.TASK_TYPE),
        days > SPARSE_DAYS && rows / days < SPARSE_ROWS_PER_DAY,
        aggregations());
    reading.storeIn(table);
    var unused = TableConfig.parse(table.toString(), schema);
    return configs;
  }

  /** To leave a column out cannot be undone, so that is for the user to say. */
  private void refuseRowIds() {
    List<String> ids =
        columns.stream()
            .filter(each -> !each.isMetric())
            .filter(
                each ->
                    rows >= ROWS_TO_JUDGE_IDS
                        && each.column().distinctValues() >= rows * SHARE_OF_IDS)
            .map(each -> each.field().name())
            .filter(name -> !name.equals(time.field().name()))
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
    for (Guessed each : columns) {
      String name = each.field().name();
      if (each.isMetric()
          && each.field().dataType() == DataType.BIG_DECIMAL
          && merging.aggregationOf(name, each.column().wording().aggregation()).equals("avg")) {
        throw new InvalidInputException(
            "column '%1$s' would be averaged, which a BIG_DECIMAL cannot be; add --type '%1$s=DOUBLE', or choose as in --aggregate '%1$s=sum'"
                .formatted(name));
      }
    }
  }

  private Map<String, String> aggregations() {
    Map<String, String> metrics = new LinkedHashMap<>();
    for (Guessed each : columns) {
      if (each.isMetric()) {
        metrics.put(each.field().name(), each.column().wording().aggregation());
      }
    }
    return metrics;
  }
}
