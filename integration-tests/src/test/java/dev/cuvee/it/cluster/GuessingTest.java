package dev.cuvee.it.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cuvee.cli.Shell;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code table create} and then {@code ingest}: what has two readings is settled or refused. */
class GuessingTest {
  @RegisterExtension static final SharedCluster CLUSTER = new SharedCluster();
  private static final AtomicInteger TABLES = new AtomicInteger();
  private static final HttpClient HTTP = HttpClient.newHttpClient();
  private static final int ROWS_IN_SAMPLE = 50_000;

  private final Shell cuvee = new Shell("--controller", CLUSTER.url());
  private final String table = "t" + TABLES.incrementAndGet();
  @TempDir Path folder;

  @Test
  void theGuessSeesTheColumnsOfEveryFile() throws IOException {
    Shell.write(folder.resolve("in/a.csv"), "time,hits", "2024-05-01 08:00,1");
    Shell.write(folder.resolve("in/b.csv"), "Time,zone,hits", "2024-05-02 08:00,north,2.5");
    Shell.write(folder.resolve("in/c.json"), "{\"time\":\"2024-05-03\",\"hits\":3,\"rack\":\"r\"}");
    load(folder.resolve("in"), "--rollup", "1h");
    assertThat(rows("zone, rack, hits"))
        .containsExactly("north null 2.5", "null null 1.0", "null r 3.0");
  }

  @Test
  void aNewColumnIsRefusedUnlessItIsOmitted() throws Exception {
    load(file("time,trace,hits", "2024-05-01,x,1"), "--omit", "trace");
    Path later = file("time,Trace,zone,hits", "2024-05-02,y,north,2");
    assertThat(cuvee.refused("ingest", table, later))
        .contains("'zone'", "omittedColumns")
        .doesNotContain("Trace");
    Path json = file("{\"time\":\"2024-05-03\"}", "{\"time\":\"2024-05-04\",\"zone\":\"west\"}");
    assertThat(cuvee.refused("ingest", table, json)).contains("'zone'");

    ObjectNode configs = proposal(later, "--omit", "Trace");
    assertThat(send("PUT", "/schemas/" + table, configs.get("schema")).statusCode()).isEqualTo(200);
    cuvee.ok("ingest", table, later);
    assertThat(rows("zone, hits")).containsExactly("north 2", "null 1");
  }

  @Test
  void aPinotConfigLeavesANewColumnOutWithANote() throws Exception {
    createPlain(file("time,hits", "2024-05-01,1"));
    assertThat(cuvee.ok("ingest", table, file("time,zone,hits", "2024-05-02,north,2")))
        .contains("left out", "'zone'");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      textBlock =
          """
          2.400;7~9;3.100,25      # 2400 7.0~9 3100.25
          9;0,5~2.400;7           # 2400 7.0~9 0.5
          2,400;7~9;0.5           # 2400 7.0~9 0.5
          2,400;7~9;0,5           # 2.4 7.0~9.0 0.5
          (3);2,5-~1 200;(7,25 €) # -3 -2.5~1200 -7.25
          1;2 400,125~2;1,500E+03 # 1 2400.125~2 1500.0
          """)
  void theRestOfTheFileSettlesANumber(String cells, String expected) throws IOException {
    load(file("time;units;cost", "2024-05-01;" + cells.replace("~", "\n2024-05-02;")));
    assertThat(rows("units, cost")).containsExactly(expected.split("~"));
  }

  @Test
  void eachLoadedFileSettlesItsOwnNumbers() throws Exception {
    createPlain(file("time,units,cost", "2024-05-01,0.5,0.5"));
    Path open = file("time;units;cost", "2024-05-01;2.400;7");
    assertThat(cuvee.refused("ingest", table, open)).contains("line 2", "--decimal-separator");
    Path mixed = file("time;units;cost", "2024-05-01;2.400;7,5", "2024-05-01;2.5;7");
    assertThat(cuvee.refused("ingest", table, mixed)).contains("line 3", "--decimal-separator");
    cuvee.ok("ingest", table, file("time;units;cost", "2024-05-01;2.400;7", "2024-05-01;1;0,5"));
    cuvee.ok("ingest", table, file("time,units,cost", "2024-05-02,3.125,1"));
    assertThat(rows("units")).containsExactly("1.0", "2400.0", "3.125");
  }

  @Test
  void numbersThatNothingSettlesAreRefused() throws IOException {
    for (String delimiter : List.of(";", "\t", ",")) {
      Path open = file("time,units~2024-05-01,2.400~2024-05-02,7".replace(",", delimiter));
      assertThat(refusal(open)).contains("'units'", "--decimal-separator");
    }
    assertThat(refusal(file("time;cost", "2024-05-01;2.5", "2024-05-01;2,5"))).contains("mixes");
  }

  @Test
  void aValuePastTheSampleDecidesToo() throws IOException {
    String early = "03/04/2024;2.400;1;5\n".repeat(ROWS_IN_SAMPLE);
    load(file("day;units;cost;room", early + "25/04/2024;1;0,5;007"));
    assertThat(rows("distinct month(day), units, cost, room"))
        .containsExactly("4 1 0.5 007", "4 2400 1.0 5");
  }

  @Test
  void aJsonKeyPastTheSampleIsAColumn() throws IOException {
    String early = "{\"day\":\"2024-05-01\",\"n\":1}\n".repeat(ROWS_IN_SAMPLE);
    load(file(early + "{\"day\":\"2024-05-01\",\"n\":0.5,\"zone\":\"north\"}"));
    assertThat(rows("distinct n, zone")).containsExactly("0.5 north", "1.0 null");
  }

  @Test
  void oneOrderOfDayAndMonthHoldsForAllDates() throws IOException {
    load(file("time,due", "25/04/2024 09:30,03/05/2024", "02/04/2024,04/05/2024"));
    assertThat(rows("month(time), month(due)")).containsExactly("4 5", "4 5");
  }

  @Test
  void digitsThatMayBeADateOrACountAreRefused() throws IOException {
    assertThat(refusal(file("time,n", "202405011030,1"))).contains("--time-pattern yyyyMMddHHmm");
    Path hours = file("time,n", "2024050110,1");
    assertThat(refusal(hours)).contains("--time-pattern yyyyMMddHH ", "--epoch 'time=SECONDS'");
    assertThat(proposal(hours, "--epoch", "time=seconds").toString()).contains("1:SECONDS:EPOCH");
    load(hours, "--time-pattern", "yyyyMMddHH");
    assertThat(rows("year(time), hour(time)")).containsExactly("2024 10");
  }

  @Test
  void aColumnHasOneEpochUnit() throws IOException {
    String header = "time,updated,n";
    String millis = "2024-05-01,1714521600123,1";
    String seconds = "2024-05-01,1714521607,1";
    assertThat(refusal(file(header, millis, seconds))).contains("'updated'", "SECONDS");
    create(file(header, millis));
    assertThat(cuvee.refused("ingest", table, file(header, millis, seconds))).contains("line 3");
  }

  @Test
  void numbersInJsonTextAreMetrics() throws IOException {
    String row = "{\"time\":\"2024-05-01T0%d:00:00Z\",\"till\":\"07\",\"paid\":\"%s\"}";
    load(
        file(row.formatted(1, "4.25"), row.formatted(2, "4.25"), row.formatted(3, "1")),
        "--rollup",
        "1d");
    cuvee.ok("schedule", table, "--wait");
    assertThat(rows("min(till), sum(paid)")).containsExactly("07 9.5");
  }

  @Test
  void oneWordAmongNumbersDoesNotMakeThemText() throws IOException {
    Path file = file("time,paid", "2024-05-01,1.5", "2024-05-01,2", "2024-05-01,nearly 3");
    assertThat(refusal(file)).contains("'paid'", "'nearly 3'");
  }

  @Test
  void theOrderOfColumnsDoesNotChooseBetweenADayAndTheTime() throws IOException {
    assertThat(proposal(file("day,ts", "2024-05-01,1714525200")).findValuesAsText("timeColumnName"))
        .containsExactly("ts");
  }

  @ParameterizedTest
  @CsvSource({"12%", "3.5 kg", "USD 12", "R$ 12"})
  void aRollupDoesNotGroupByAmountsWithUnits(String amount) throws IOException {
    Path file = file("time,paid", "2024-05-01," + amount);
    assertThat(refusal(file, "--rollup", "1d")).contains("'paid'", "group by");
    create(file, "--rollup", "1d", "--dimension", "paid");
  }

  @ParameterizedTest
  @CsvSource({
    "DD/MM/YYYY, dd/MM/yyyy",
    "dd/mm/yyyy, dd/MM/yyyy",
    "dd/mm/yyyy HH:MM, dd/MM/yyyy HH:mm",
    "dd/MM/yyyy hh:mm, dd/MM/yyyy HH:mm",
    "dd/MM/yyyy HH:mm a, dd/MM/yyyy hh:mm a",
    "dd/MM/yyyy HH:mm:SS, dd/MM/yyyy HH:mm:ss",
    "dd/MM/xxxx, dd/MM/yyyy",
    "dd/MM, no year"
  })
  void aPatternThatLosesInformationIsRefused(String pattern, String advice) throws IOException {
    Path file = file("day,n", "11/06/2023,1");
    assertThat(refusal(file, "--time-pattern", pattern)).contains("--time-pattern", advice);
  }

  @Test
  void aShortYearIsNotReadAsAnAncientOne() throws IOException {
    Path file = file("day,n", "11/06/23,1");
    assertThat(refusal(file, "--time-pattern", "dd/MM/yyyy")).contains("/yy\"");
  }

  @Test
  void aSchemaOrTransformWithSuchAPatternIsNotSaved() throws Exception {
    ObjectNode configs = proposal(file("day,n", "2024-05-01,1"));
    ObjectNode badSchema = configs.deepCopy();
    ((ObjectNode) badSchema.at("/schema/dateTimeFieldSpecs/0"))
        .put("dataType", "STRING")
        .put("format", "1:DAYS:SIMPLE_DATE_FORMAT:YYYY-MM-DD");
    assertThat(send("POST", "/schemas", badSchema.get("schema")).body()).contains("yyyy-MM-dd");
    assertThat(send("POST", "/tableConfigs", badSchema).statusCode()).isEqualTo(400);
    configs
        .withArray("/offline/ingestionConfig/transformConfigs")
        .addObject()
        .put("columnName", "day")
        .put("transformFunction", "fromDateTime(text, 'yyyy-mm-dd')");
    assertThat(send("POST", "/tableConfigs", configs).body()).contains("yyyy-MM-dd");
  }

  @Test
  void aTimestampThatSqlCannotShowIsRefused() throws IOException {
    create(file("time,shipped", "2024-05-01,2024-05-02"));
    Path far = file("time,shipped", "2024-05-01,1714521600000", "2024-05-01,1714521600000000000");
    assertThat(cuvee.refused("ingest", table, far)).contains("line 3", "'shipped'", "9999");
    cuvee.ok("ingest", table, file("time,shipped", "2024-05-01,9999-12-31 23:59:59-05:00"));
    assertThat(rows("*")).hasSize(1);
  }

  @Test
  void suchATimestampIsNoDefaultEither() throws Exception {
    ObjectNode configs = proposal(file("time,shipped", "2024-05-01,2024-05-02"));
    ((ObjectNode) configs.at("/schema/dateTimeFieldSpecs/1"))
        .put("defaultNullValue", Long.MIN_VALUE);
    assertThat(send("POST", "/tableConfigs", configs).body()).contains("'shipped'", "9999");
  }

  @Test
  void aColumnHasOneCurrency() throws IOException {
    assertThat(refusal(file("time,paid", "2024-05-01,£3", "2024-05-01,¥4"))).contains("not in £");
    load(file("time,paid,tip", "2024-05-01,£3,1"));
    assertThat(cuvee.refused("ingest", table, file("time,paid", "2024-05-02,¥400")))
        .contains("'paid'", "not in £");
    assertThat(cuvee.refused("ingest", table, file("time,tip", "2024-05-02,¥400")))
        .contains("'tip'", "ingestionConfig.currencies");
  }

  @Test
  void withoutDeclaredCurrenciesTheFirstFileSetsThem() throws Exception {
    Path pounds = file("time,paid", "2024-05-01,£3");
    createPlain(pounds);
    Path yen = file("time,paid", "2024-05-02,¥400");
    assertThat(cuvee.refused("ingest", table, pounds, yen)).contains("'paid'", "is not in");
    cuvee.ok("ingest", table, pounds);
    cuvee.ok("schedule", table, "--wait");
    assertThat(cuvee.refused("ingest", table, yen)).contains("'paid' is in ¥", "in £");
    cuvee.ok("ingest", table, pounds, file("time,paid", "2024-05-03,4 £"));
    assertThat(rows("sum(paid)")).containsExactly("7.0");
  }

  @Test
  void aRowWithAnotherDelimiterSaysSo() throws IOException {
    Path mixed = file("time,zone,n", "2024-05-01|north|1");
    assertThat(refusal(mixed)).contains("line 2", "'|'", "one delimiter");
    create(file("time,zone,n", "2024-05-01,north,1"));
    assertThat(cuvee.refused("ingest", table, mixed)).contains("line 2", "'|'", "one delimiter");
  }

  @Test
  void yearsAloneAreTimes() throws IOException {
    load(file("year,rain", "1901,7", "1902,8"), "--time", "year", "--time-pattern", "yyyy");
    assertThat(rows("year(\"year\"), rain")).containsExactly("1901 7", "1902 8");
  }

  @Test
  void aNameThatNoFieldMayHaveStillLoads() throws IOException {
    load(
        file("time,Net $,Tax ($),\"Units\nsold\"", "2024-05-01,1,2,3"),
        "--rollup=1d",
        "--aggregate=Net $=max");
    assertThat(rows("Net, Tax, \"Units sold\"")).containsExactly("1 2 3");
  }

  @Test
  void twoValuesForOneKeyAreRefused() throws IOException {
    Path file = file("time,n", "2024-05-01,1");
    assertThat(refusal(file, "--rollup=1d", "--aggregate=n=sum", "--aggregate=n=max"))
        .contains("n=sum", "n=max");
    assertThat(refusal(file, "--type=n=INT", "--type=n=DOUBLE")).contains("n=INT", "n=DOUBLE");
  }

  /** A tilde starts a new line too. */
  private Path file(String... lines) throws IOException {
    Path file = Files.createTempFile(folder, "rows", "");
    return Shell.write(file, String.join("\n", lines).replace('~', '\n'));
  }

  private Object[] createCommand(Path from, String... flags) {
    return Stream.concat(Stream.of("table", "create", table, "--from", from), Stream.of(flags))
        .toArray();
  }

  private void create(Path from, String... flags) {
    cuvee.ok(createCommand(from, flags));
  }

  private void load(Path from, String... flags) {
    create(from, flags);
    cuvee.ok("ingest", table, from);
  }

  private String refusal(Path from, String... flags) {
    return cuvee.refused(createCommand(from, flags));
  }

  private ObjectNode proposal(Path from, String... flags) throws IOException {
    String[] dryRun =
        Stream.concat(Stream.of("--dry-run"), Stream.of(flags)).toArray(String[]::new);
    return (ObjectNode) cuvee.json(createCommand(from, dryRun));
  }

  /** A table as a Pinot config makes it, without the checks that {@code table create} adds. */
  private void createPlain(Path from) throws Exception {
    ObjectNode configs = proposal(from);
    configs.withObjectProperty("offline").remove("ingestionConfig");
    assertThat(send("POST", "/tableConfigs", configs).statusCode()).isEqualTo(200);
  }

  /** Each row's values, sorted as text. */
  private List<String> rows(String columns) throws IOException {
    return cuvee
        .json("sql", "select " + columns + " from " + table)
        .at("/resultTable/rows")
        .valueStream()
        .map(row -> String.join(" ", row.valueStream().map(JsonNode::asText).toList()))
        .sorted()
        .toList();
  }

  private static HttpResponse<String> send(String method, String path, JsonNode body)
      throws Exception {
    return HTTP.send(
        HttpRequest.newBuilder(URI.create(CLUSTER.url() + path))
            .method(method, HttpRequest.BodyPublishers.ofString(body.toString()))
            .build(),
        HttpResponse.BodyHandlers.ofString());
  }
}
