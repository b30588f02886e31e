package dev.cuvee.engine;

import static dev.cuvee.engine.Merges.row;
import static dev.cuvee.engine.Merges.select;
import static dev.cuvee.engine.Merges.spec;
import static dev.cuvee.engine.RandomTable.HOUR_MS;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.table.SchemaJson;
import dev.cuvee.format.table.TableConfig;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Merges that other compactors get wrong. */
final class RollupCasesTest {
  private static final String KEY = "'dimensionFieldSpecs':[{'name':'k','dataType':'STRING'}]";
  private static final String HOURLY = "'l.mergeType':'rollup','l.roundBucketTimePeriod':'1h'";
  private static final String DAILY = "'l.mergeType':'rollup','l.roundBucketTimePeriod':'1d'";

  private Merges merges;

  @BeforeEach
  void useFolder(@TempDir Path folder) {
    merges = new Merges(folder);
  }

  private static String keyAndMetric(String type) {
    return KEY + ",'metricFieldSpecs':[{'name':'m','dataType':'" + type + "'}]";
  }

  private List<Path> merge(MergeSpec spec, List<List<Object>> rows) throws Exception {
    return merges.merge(spec, List.of(merges.segment(spec, rows)));
  }

  private static List<Path> with(List<Path> files, Path more) {
    return Stream.concat(files.stream(), Stream.of(more)).toList();
  }

  @Test
  void intSumsHaveRoomAndLongSumsNeverWrap() throws Exception {
    List<List<Object>> ints = List.of(row("a", 2_000_000_000, 0), row("a", 2_000_000_000, 1));
    long huge = 9_000_000_000_000_000_000L;

    assertThat(select("m", merge(spec(keyAndMetric("INT"), HOURLY), ints)))
        .containsExactly(row(4_000_000_000L));
    assertThatThrownBy(
            () ->
                merge(
                    spec(keyAndMetric("LONG"), HOURLY),
                    List.of(row("a", huge, 0), row("a", huge, 1))))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining("'m' overflows");
  }

  @Test
  void aStoredFormatThatMisreadsItsTimesIsNotRounded() {
    String schema =
        """
        {"schemaName": "e", "dateTimeFieldSpecs":
          [{"name": "t", "dataType": "STRING", "format": "SIMPLE_DATE_FORMAT|YYYY-MM-DD"}]}
        """;
    String table =
        """
        {"tableName": "e", "tableType": "OFFLINE", "segmentsConfig": {"timeColumnName": "t"},
         "task": {"taskTypeConfigsMap": {"MergeRollupTask": {"l.bucketTimePeriod": "30d",
           "l.mergeType": "rollup", "l.roundBucketTimePeriod": "1d"}}}}
        """;
    TableConfig stored = TableConfig.parse(table, SchemaJson.parse(schema));
    MergeSpec spec = stored.mergeRollup().orElseThrow().levels().get(0).spec();
    assertThatThrownBy(() -> merge(spec, List.of(row("2023-06-11"), row("2023-07-11"))))
        .hasMessageContaining("yyyy-MM-dd");
  }

  /** Many copies fill batches whose own sums are far out of range. */
  @ParameterizedTest
  @ValueSource(ints = {2, 5_000})
  void onlyTheTotalOfALongSumHasToFit(int copies) throws Exception {
    MergeSpec spec = spec(keyAndMetric("LONG"), HOURLY);
    Path up = merges.segment(spec, Collections.nCopies(copies, row("a", Long.MAX_VALUE, 0)));
    Path down = merges.segment(spec, Collections.nCopies(copies, row("a", Long.MIN_VALUE, 0)));
    Path others = merges.segment(spec, List.of(row("b", null, 0), row("c", Long.MIN_VALUE, 0)));

    assertThat(select("m", merges.merge(spec, List.of(up, down, others))))
        .containsExactly(row((long) -copies), row((Object) null), row(Long.MIN_VALUE));
    assertThatThrownBy(() -> merges.merge(spec, List.of(down, up, down)))
        .hasMessageContaining("'m' overflows");
  }

  @Test
  void segmentsWithOtherColumnsInAnyOrderGiveOneRowForEachKey() throws Exception {
    Function<String, MergeSpec> withColumns =
        names ->
            spec(
                names
                        .chars()
                        .mapToObj("{'name':'%c','dataType':'STRING'}"::formatted)
                        .collect(joining(",", "'dimensionFieldSpecs':[", "],"))
                    + "'metricFieldSpecs':[{'name':'m','dataType':'LONG'}]",
                HOURLY);
    List<Path> inputs =
        List.of(
            merges.segment(withColumns.apply("ab"), List.of(row("A", "B", 1, 0))),
            merges.segment(withColumns.apply("bc"), List.of(row("B", "C", 2, 0))),
            merges.segment(withColumns.apply("cb"), List.of(row("C", "B", 4, 0))));

    assertThat(select("a, b, c, m", merges.merge(withColumns.apply("abc"), inputs)))
        .containsExactlyInAnyOrder(row("A", "B", null, 1L), row(null, "B", "C", 6L));
  }

  @Test
  void floatSumsAreTakenInSixtyFourBits() throws Exception {
    List<List<Object>> rows = List.of(row("a", 16_777_216.0, 0), row("a", 1.0, 1));

    assertThat(select("m", merge(spec(keyAndMetric("FLOAT"), HOURLY), rows)))
        .containsExactly(row(16_777_217.0));
  }

  @Test
  void aNullIsNeitherItsStandInNorZero() throws Exception {
    MergeSpec spec = spec(keyAndMetric("LONG"), HOURLY + ",'m.aggregationType':'min'");
    List<List<Object>> rows =
        List.of(row(null, 5, 0), row(null, null, 1), row("null", null, 2), row("", 7, 3));

    assertThat(select("k, m", merge(spec, rows)))
        .containsExactly(row(null, 5L), row("", 7L), row("null", null));
  }

  @Test
  void anErasedDimensionIsNullAndItsRowsFold() throws Exception {
    MergeSpec spec = spec(keyAndMetric("LONG"), HOURLY + ",'l.eraseDimensionValues':'k'");

    assertThat(select("k, m", merge(spec, List.of(row("Safari", 2, 0), row("Chrome", 3, 1)))))
        .containsExactly(row(null, 5L));
  }

  @Test
  void anAverageIsNeverOneOfAverages() throws Exception {
    String average = ",'m.aggregationType':'avg'";
    List<Path> hours =
        merge(
            spec(keyAndMetric("INT"), HOURLY + average),
            List.of(
                row("a", 10.0, 0),
                row("a", 1.0, HOUR_MS),
                row("a", 1.0, HOUR_MS),
                row("a", null, HOUR_MS),
                row("a", 1.0, HOUR_MS)));

    assertThat(select("m", hours)).containsExactly(row(10.0), row(1.0));
    assertThat(select("m", merges.merge(spec(keyAndMetric("INT"), DAILY + average), hours)))
        .containsExactly(row(3.25));
  }

  @Test
  void wholeNumbersFromBeforeTheAverageWasSetUpAreAveraged() throws Exception {
    Path old =
        merges.segment(spec(keyAndMetric("INT"), HOURLY), List.of(row("a", 1, 0), row("a", 2, 0)));
    MergeSpec spec = spec(keyAndMetric("INT"), HOURLY + ",'m.aggregationType':'avg'");

    assertThat(select("m", merges.merge(spec, List.of(old)))).containsExactly(row(1.5));
  }

  /** Hourly, then a concat with late rows, then daily with later ones, equals one pass of SQL. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "count count(*)",
        "avg avg(m)",
        "firstWithTime arg_min(m,t)",
        "lastWithTime arg_max(m,t)",
        "min min(m)",
        "sum sum(m)"
      })
  void aggregationsHoldThroughLevelsAndLateData(String pair) throws Exception {
    String rule = ",'m.aggregationType':'" + pair.substring(0, pair.indexOf(' ')) + "'";
    MergeSpec hourly = spec(keyAndMetric("DOUBLE"), HOURLY + rule);
    Random random = new Random(3);
    List<Path> raw = new ArrayList<>();
    for (int batch = 0; batch < 3; batch++) {
      List<List<Object>> rows = new ArrayList<>();
      for (long minute = batch; minute < 3 * 24 * 60; minute += 3L * (1 + random.nextInt(9))) {
        int key = random.nextInt(6);
        Double value = key == 0 || random.nextInt(3) == 0 ? null : random.nextInt(400) / 4.0 - 20;
        rows.add(row("key " + key, value, minute * 60_000));
      }
      raw.add(merges.segment(hourly, rows));
    }

    List<Path> merged = merges.merge(hourly, raw.subList(0, 1));
    merged =
        merges.merge(
            spec(keyAndMetric("DOUBLE"), "'l.mergeType':'concat'" + rule),
            with(merged, raw.get(1)));
    merged = merges.merge(spec(keyAndMetric("DOUBLE"), DAILY + rule), with(merged, raw.get(2)));

    try (Duck duck = new Duck()) {
      duck.assertSameRows(
          "SELECT k, m, t FROM " + Duck.scan(merged),
          "SELECT k, %s, t // 86400000 * 86400000 FROM %s GROUP BY ALL"
              .formatted(pair.substring(pair.indexOf(' ')), Duck.scan(raw)));
    }
  }

  @Test
  void firstAndLastKeepBytes() throws Exception {
    MergeSpec spec = spec(keyAndMetric("BYTES"), HOURLY + ",'m.aggregationType':'lastWithTime'");
    List<List<Object>> rows = List.of(row("a", "02", 2), row("a", null, 3), row("a", "01", 1));

    assertThat(select("m", merge(spec, rows))).containsExactly(row("02"));
  }

  @Test
  void onlyARollupRounds() throws Exception {
    List<List<Object>> rows = List.of(row("a", 1, 5), row("a", 1, 6), row("a", 1, 5));
    String rounding = ",'l.roundBucketTimePeriod':'1h'";

    assertThat(
            select(
                "t", merge(spec(keyAndMetric("LONG"), "'l.mergeType':'dedup'" + rounding), rows)))
        .containsExactly(row(5L), row(6L));
    assertThat(
            select(
                "t", merge(spec(keyAndMetric("LONG"), "'l.mergeType':'concat'" + rounding), rows)))
        .containsExactly(row(5L), row(6L), row(5L));
  }

  @Test
  void erasingNeverMakesEventsLookLikeCopies() throws Exception {
    MergeSpec spec =
        spec(keyAndMetric("LONG"), "'l.mergeType':'dedup','l.eraseDimensionValues':'k'");
    List<Path> first = merge(spec, List.of(row("a", 1, 5), row("b", 1, 5), row("a", 1, 5)));
    Path late = merges.segment(spec, List.of(row("b", 1, 5), row("c", 1, 5)));

    assertThat(select("k", first)).containsExactly(row((Object) null), row((Object) null));
    assertThat(select("k", merges.merge(spec, with(first, late)))).hasSize(3);
  }

  @Test
  void theDayTheClocksGoForwardHasTwentyThreeHours() throws Exception {
    MergeSpec spec = spec(keyAndMetric("LONG"), DAILY + ",'l.timeZone':'America/New_York'");
    long midnight = Instant.parse("2024-03-10T05:00:00Z").toEpochMilli();
    List<List<Object>> hours =
        LongStream.range(-1, 24).mapToObj(hour -> row("a", 1, midnight + hour * HOUR_MS)).toList();

    assertThat(select("t, m", merge(spec, hours)))
        .containsExactly(
            row(midnight - 24 * HOUR_MS, 1L), row(midnight, 23L), row(midnight + 23 * HOUR_MS, 1L));
  }

  @Test
  void segmentsOfOlderSchemasMerge() throws Exception {
    String older =
        "'dimensionFieldSpecs':[{'name':'a','dataType':'INT'},{'name':'f','dataType':'FLOAT'}],"
            + "'metricFieldSpecs':[{'name':'m','dataType':'INT'}]";
    String newer =
        "'dimensionFieldSpecs':[{'name':'c','dataType':'STRING','defaultNullValue':'none'},"
            + "{'name':'f','dataType':'DOUBLE'},{'name':'a','dataType':'LONG'},"
            + "{'name':'tags','dataType':'STRING','singleValueField':false}],"
            + "'metricFieldSpecs':[{'name':'m','dataType':'DOUBLE'},"
            + "{'name':'n','dataType':'LONG','defaultNullValue':10}]";
    List<Path> inputs =
        List.of(
            merges.segment(spec(older, HOURLY), List.of(row(1, 0.5, 2, 0), row(1, 0.5, 3, 0))),
            merges.segment(spec(newer, HOURLY), List.of(row("none", 0.5, 1, null, 0.25, 1, 0))));

    assertThat(select("c, f, a, tags, m, n", merges.merge(spec(newer, HOURLY), inputs)))
        .containsExactly(row("none", 0.5, 1L, null, 5.25, 21L));
    assertThat(select("c, m, n", merges.merge(spec(newer, "'l.mergeType':'concat'"), inputs)))
        .containsExactly(row("none", 2.0, 10L), row("none", 3.0, 10L), row("none", 0.25, 1L));
    assertThatThrownBy(() -> merges.merge(spec(older, HOURLY), inputs))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining("'c' as STRING, which the schema lacks");
  }

  @Test
  void aMergeNeverAppliesIngestionRulesAgain() throws Exception {
    Path old = merges.segment(spec(KEY, HOURLY), List.of(row("long text", 0), row(null, 0)));
    String stricter =
        "'dimensionFieldSpecs':[{'name':'k','dataType':'STRING','maxLength':4,"
            + "'defaultNullValue':'x'}]";

    assertThat(select("k", merges.merge(spec(stricter, HOURLY), List.of(old))))
        .containsExactly(row((Object) null), row("long text"));
  }
}
