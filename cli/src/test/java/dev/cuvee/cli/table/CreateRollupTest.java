package dev.cuvee.cli.table;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cuvee.cli.Shell;
import dev.cuvee.format.table.SchemaJson;
import dev.cuvee.format.table.TableConfig;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The flags of {@code table create} that say how rows age. */
class CreateRollupTest {
  private final Shell cuvee = new Shell();
  @TempDir Path folder;
  private Path file;

  @BeforeEach
  void writeLogs() throws IOException {
    file =
        Shell.write(
            folder.resolve("logs.csv"),
            "ts,path,status_code,result,visitor,score,level,temperature",
            "2024-03-01 10:00,/a,200,200,17,1.5,200,20",
            "2024-03-01 10:01,/b,500,404,18,2.5,300,21");
  }

  /** A level is its bucket, its buffer in hours and its rounding, in the order that rows meet. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          --rollup 1h                              | 1d 0 1h, P1M 0 1h
          --rollup 1h --keep 30d                   | 1d 0 1h
          --rollup P1Y                             | P1Y 0 P1Y
          --rollup 5m@7d,1h@90d --keep 2y          | 1d 0 null, 1d 168 5m, 1d 2160 1h, P1M 2160 1h
          --rollup 5m@7d,1h@90d --keep 100d        | 1d 0 null, 1d 168 5m, 1d 2160 1h
          --rollup 1m,1h@1w --buffer 2h            | 1d 2 1m, 1d 168 1h, P1M 168 1h
          --rollup 1m@6h,1d@2d                     | 1h 0 null, 1h 6 1m, 1d 48 1d, P1M 48 1d
          --rollup 1d@30d,P1M@1y                   | 1d 0 null, 1d 720 1d, P1M 8784 P1M
          --rollup 5m@7d,1h@90d --bucket 1d,P1W    | 1d 0 null, 1d 168 5m, P1W 2160 1h
          --keep 36h                               | 1d 0 null
          """)
  void aLadderBecomesLevels(String flags, String levels) throws IOException {
    assertThat(
            table(flags).mergeRollup().orElseThrow().levels().stream()
                .map(
                    level ->
                        "%s %d %s"
                            .formatted(
                                level.bucket(),
                                level.buffer().toHours(),
                                level.spec().changes().rounding()))
                .collect(joining(", ")))
        .isEqualTo(levels);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          --rollup 7m@7d,1h@90d                          | steps of 7m do not nest in steps of 1h
          --rollup P1W@7d,P1M@90d                        | do not nest
          --rollup 1h@7d,5m@90d                          | 5m@90d must be coarser than 1h@7d
          --rollup 5m@90d,1h@7d                          | 1h@7d must have a greater age than 5m@90d
          --rollup 5m@7d,1h                              | 1h needs the age
          --rollup 5m@7d,                                | --rollup: '' is not a positive period
          --rollup 5m@3m                                 | '3m' is not an age
          --rollup 5m@1d --buffer 2d                     | less than --buffer
          --rollup 5m@7d,1h@90d --bucket 1d              | one period for each step
          --rollup 5m@7d,1h@90d --bucket P1M,1d          | none shorter
          --rollup 5m@7d,1h@90d --keep 90d               | --keep 90d would delete rows before they are rolled up to 1h
          --keep 6m                                      | --keep: '6m' is not an age
          --keep 0d                                      | every row
          --percentiles score                            | --percentiles needs --rollup
          --distinct visitor                             | --distinct needs --rollup
          --aggregate score=max                          | --aggregate needs --rollup
          --rollup 1h --aggregate level=max              | 'level' is not a metric
          --rollup 1h --aggregate score=median           | 'median' is not an aggregation
          --rollup 1h --percentiles path                 | 'path'
          --rollup 1h --distinct nobody                  | no column 'nobody'
          --rollup 1h --distinct score --percentiles score | 'score' is named twice
          --rollup 1h --distinct score --type score=DOUBLE | INT, LONG or STRING
          """)
  void aMistakeIsNamed(String flags, String message) {
    assertThat(cuvee.refused(dryRun(flags))).contains(message);
  }

  @Test
  void aYearOfRetentionHasRoomForALeapDay() throws IOException {
    assertThat(table("--keep 2y").retention().rows()).isEqualTo(Duration.ofDays(731));
    assertThat(table("--keep 36h").retention().rows()).isEqualTo(Duration.ofHours(36));
  }

  @Test
  void onlyARollupKeepsAnswersAndNoNameChoosesAnAggregation() {
    assertThat(printed("--rollup 1h"))
        .contains("keepAnswers true")
        .doesNotContain("aggregationType");
    assertThat(printed("--bucket 1d")).doesNotContain("keepAnswers");
  }

  @Test
  void aStatusIsANumberThatCanBeFiltered() {
    assertThat(printed("--rollup 1h"))
        .contains("status_code dimension LONG", "result dimension LONG", "visitor metric LONG");
  }

  @Test
  void sketchedColumnsGetTheirRolesAndTheOutputSaysWhatIsKept() {
    assertThat(
            printed(
                "--rollup 5m@7d,1h@90d --percentiles level --distinct visitor,score --aggregate temperature=last"))
        .contains(
            "level metric LONG",
            "visitor dimension LONG",
            "score dimension STRING",
            "temperature.aggregationType lastWithTime",
            "rows older than 90d to one for each 1h")
        .containsSubsequence(
            "Still answered",
            "count, sum, avg, min and max of level, temperature",
            "approx_quantile of level",
            "approx_count_distinct of score, visitor",
            "arg_max(temperature, ts)",
            "filters and groups on path, status_code, result",
            "Refused",
            "any median or percentile of temperature",
            "filters and groups on a metric: level, temperature",
            "the values of score, visitor");
  }

  private TableConfig table(String flags) throws IOException {
    JsonNode configs = cuvee.json(dryRun(flags));
    return TableConfig.parse(
        configs.get("offline").toString(), SchemaJson.parse(configs.get("schema").toString()));
  }

  private String printed(String flags) {
    return cuvee.ok(dryRun(flags)).replaceAll(" +", " ");
  }

  private Object[] dryRun(String flags) {
    return Stream.concat(
            Stream.of("table", "create", "t", "--dry-run", "--from", file),
            Stream.of(flags.split(" ")))
        .toArray();
  }
}
