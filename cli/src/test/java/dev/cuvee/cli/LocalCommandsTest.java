package dev.cuvee.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The commands that need no cluster: a proposal's dry run, and {@code merge}. */
class LocalCommandsTest {
  private final Shell cuvee = new Shell();
  @TempDir Path folder;

  @Test
  void onlyQuantitiesBecomeMetrics() throws IOException {
    Path file =
        csv(
            "Order Date,userId,area,paid,price,year,ok,card,note,born",
            "2024-03-01,17,01234,3,7.0,2024,true,12345678901234567890,5,1950-01-01",
            "2024/3/2 10:00,18,98765,-4,8.0,2024,FALSE,2,many,");
    assertThat(propose(file))
        .contains(
            "Order Date time column TIMESTAMP",
            "userId dimension STRING",
            "area dimension STRING",
            "paid metric LONG",
            "price metric DOUBLE",
            "year dimension LONG",
            "ok dimension BOOLEAN",
            "card dimension STRING",
            "note dimension STRING",
            "born dateTime TIMESTAMP",
            "daily.mergeType concat");
    assertThat(propose(file, "--dimension", "paid", "--type", "userId=long", "--metric", "year"))
        .contains("paid dimension LONG", "userId dimension LONG", "year metric LONG");
    assertThat(refusal(file, "--metric", "cost")).contains("no column 'cost'");
    assertThat(refusal(file, "--type", "note=LONG")).contains("'note'");
  }

  @Test
  void aNumberedTimeGetsItsUnit() throws IOException {
    assertThat(propose(csv("ts,n", "1709251200,1")))
        .contains("ts time column LONG as 1:SECONDS:EPOCH");
    assertThat(propose(csv("ts,n", "1709251200000,1")))
        .contains("ts time column LONG as 1:MILLISECONDS:EPOCH");
    assertThat(propose(csv("day,n", "20240301,1")))
        .contains("day time column INT as 1:DAYS:SIMPLE_DATE_FORMAT:yyyyMMdd");
    assertThat(refusal(csv("bytes,n", "1709251200,1"))).contains("--time");
  }

  @Test
  void aNumberWithAnExponentIsNotTakenForMilliseconds() throws IOException {
    assertThat(propose(csv("day,mass,mobile", "2024-03-01,1.5E+12,+491701234567")))
        .contains("mass metric DOUBLE", "mobile dimension STRING");
    Path json =
        Shell.write(
            folder.resolve("a.json"),
            "{\"ts\": 1709251200.5, \"size\": 1.5e12, \"tags\": [\"x\"], \"user\": {}}");
    assertThat(propose(json))
        .contains(
            "ts time column DOUBLE as 1:SECONDS:EPOCH",
            "size metric DOUBLE",
            "tags dimension list of STRING",
            "user dimension JSON");
  }

  @Test
  void anAmbiguityNamesItsFlag() throws IOException {
    assertThat(refusal(csv("day,n", "03/04/2024,1"))).contains("'day'", "--time-pattern");
    assertThat(refusal(csv("day,n", "2024-03-04,\"1,234\""))).contains("--decimal-separator");
  }

  @Test
  void aStrayCellAmongNumbersIsNamed() throws IOException {
    Path gaps = csv("day,paid", "2024-03-01,$1.50", "2024-03-02,n/a", "2024-03-03,n/a");
    assertThat(refusal(gaps)).contains("'paid'", "--set 'nullStringValue=n/a'");
    assertThat(propose(gaps, "--set", "nullStringValue=n/a")).contains("paid metric DOUBLE");
    assertThat(propose(gaps, "--type", "paid=STRING")).contains("paid dimension STRING");
    assertThat(refusal(csv("day,n\n" + "2024-03-01,1\n".repeat(9) + "2024-03-01,2 kg")))
        .contains("'n' has numbers and also '2 kg'");
    Path json =
        Shell.write(
            folder.resolve("a.json"),
            "{\"day\": \"2024-03-01\", \"n\": 1}",
            "{\"day\": \"2024-03-02\", \"n\": \"NA\"}");
    assertThat(refusal(json)).contains("nullStringValue=NA");
    assertThat(propose(json, "--set", "nullStringValue=NA")).contains("n metric LONG");
  }

  @Test
  void aSpoiltTimeColumnNamesTheCause() throws IOException {
    for (String time : List.of("2024-03-01", "13.03.2024 10:00", "1709251200")) {
      assertThat(refusal(csv("n,time", "1," + time, "2," + time, "3,Total")))
          .contains("'time' has times and also 'Total'");
    }
    assertThat(refusal(csv("date,n", "45352.5,1"))).contains("'date'", "day numbers");
  }

  @Test
  void aDayPastTheTwelfthSettlesTheOrderOfDayAndMonth() throws IOException {
    assertThat(propose(csv("at;n", "06.10.2024 09:58;1", "13.10.2024 23:00;1")))
        .contains("at time column TIMESTAMP", "Dates are read as d.M.yyyy H:mm");
    assertThat(propose(csv("at,n", "1/2/2024 9:58:01 AM,1", "1/13/2024 12:00:00 PM,1")))
        .contains("Dates are read as M/d/yyyy h:mm:ss a");
    Path open = csv("at,n", "06.10.2024 09:58,1");
    assertThat(refusal(open)).contains("mixed up", "d.M.yyyy H:mm", "M.d.yyyy H:mm");
    assertThat(refusal(open, "--time-pattern", "dd/MM/yyyy")).contains("do not all fit");
    assertThat(refusal(csv("at,n", "24/03/01,1"))).contains("mixed up");
    assertThat(refusal(csv("at,n", "13/01/2024,1", "01/13/2024,1"))).contains("mixed up");
  }

  @Test
  void aRollupThatARowIdWouldDefeatIsRefused() throws IOException {
    Stream<String> rows =
        IntStream.range(0, 200).mapToObj(i -> "2024-03-01,%d,a,%d".formatted(i % 198, i));
    Path file = csv(Stream.concat(Stream.of("day,Row ID,shop,n"), rows).toArray(String[]::new));
    assertThat(refusal(file, "--rollup", "1d")).contains("fold nothing", "--omit 'Row ID',");
    assertThat(propose(file, "--rollup", "1d", "--omit", "Row ID"))
        .contains("Loads leave out: Row ID")
        .doesNotContain("Row ID dimension STRING");
    assertThat(propose(file, "--rollup", "1d", "--dimension", "Row ID"))
        .contains("Row ID dimension STRING");
    assertThat(propose(file)).contains("Row ID dimension STRING");
  }

  @Test
  void sparseRowsGetLongBuckets() throws IOException {
    assertThat(propose(csv("day,n", "2020-01-01,1", "2024-01-01,2")))
        .contains("yearly.bucketTimePeriod P1Y")
        .doesNotContain("daily.bucketTimePeriod 1d");
  }

  @Test
  void mergeTakesFilesAndSegmentsAndOverwritesNothing() throws Exception {
    Path first =
        csv("time,shop,n", "2024-03-01 10:00,a,1", "2024-03-01 11:00,a,2", "2024-03-02 10:00,a,4");
    Path second = csv("time,shop,n", "2024-03-02 12:00,a,8", "2024-03-02 12:00,b,16");
    JsonNode configs =
        cuvee.json("table", "create", "t", "--from", first, "--dry-run", "--rollup", "1d");
    Path schema = Shell.write(folder.resolve("schema.json"), configs.get("schema").toString());
    Path table = Shell.write(folder.resolve("table.json"), configs.get("offline").toString());
    Shell merge = new Shell("--schema", schema.toString(), "--table", table.toString());
    Path days = folder.resolve("days");
    Path months = folder.resolve("months");

    assertThat(merge.json("merge", first, "--out", days).get("segments")).hasSize(2);
    assertThat(merge.refused("merge", second, "--out", days)).contains("not an empty folder");
    assertThat(merge.refused("merge", second, "--out", months, "--level", "x")).contains("monthly");
    assertThat(merge.refused("merge", second, csv("time,n", "x,1"), "--out", months))
        .contains("line 2");
    assertThat(months).isEmptyDirectory();
    assertThat(
            merge
                .json("merge", days, second, "--out", months, "--level", "monthly")
                .get("segments"))
        .hasSize(1);
    try (Connection duck = DriverManager.getConnection("jdbc:duckdb:");
        PreparedStatement query =
            duck.prepareStatement(
                "select string_agg(day(time) || shop || n, ' ' order by n) from read_parquet(?)")) {
      query.setString(1, months + "/*.parquet");
      ResultSet rows = query.executeQuery();
      assertThat(rows.next()).isTrue();
      assertThat(rows.getString(1)).isEqualTo("1a3 2a12 2b16");
    }
  }

  private List<String> propose(Path file, String... flags) {
    return cuvee.ok(dryRun(file, flags)).lines().map(l -> l.strip().replaceAll(" +", " ")).toList();
  }

  private String refusal(Path file, String... flags) {
    return cuvee.refused(dryRun(file, flags));
  }

  private static Object[] dryRun(Path file, String... flags) {
    return Stream.concat(
            Stream.of("table", "create", "t", "--dry-run", "--from", file.toString()),
            Stream.of(flags))
        .toArray();
  }

  private Path csv(String... lines) throws IOException {
    return Shell.write(Files.createTempFile(folder, "rows", ".csv"), lines);
  }
}
