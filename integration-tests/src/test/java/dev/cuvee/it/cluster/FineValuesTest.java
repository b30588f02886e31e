package dev.cuvee.it.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cuvee.cli.Shell;
import dev.cuvee.cli.client.ControllerClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** What a file holds is what a query shows, after a load and after merges and purges. */
class FineValuesTest {
  @RegisterExtension static final SharedCluster CLUSTER = new SharedCluster();

  private final Shell cuvee = new Shell("--controller", CLUSTER.url());
  @TempDir private Path folder;

  @Test
  void rowsWithinOneMillisecondStayApart() throws Exception {
    Path file =
        parquet(
            "select timestamptz '2024-03-01 10:00:00.001Z' + to_microseconds(i) as ts, 'x' as share, 9 - i as price from range(1, 4) r(i) order by i desc");
    load("ticks", file, "--rollup", "1h", "--aggregate", "price=last");
    assertThat(rows("select count(distinct ts) from ticks")).isEqualTo("[[3]]");
    cuvee.ok("purge", "ticks", "--where", "ts = '2024-03-01 10:00:00.001003'", "--yes", "--wait");
    cuvee.ok("schedule", "ticks", "--wait");

    assertThat(rows("select count(*), arg_max(price, ts) from ticks")).isEqualTo("[[2,7]]");
    assertThat(
            cuvee.refused(
                "sql", "select count(*) from ticks where ts <= '2024-03-01 10:59:59.999'"))
        .contains("11:00:00");
  }

  @Test
  void aFinerTimeIsRefusedUntilTheCutIsAllowed() throws Exception {
    Path text = Shell.write(folder.resolve("a.csv"), "ts,n", "2024-03-01T10:00:00.123456789Z,1");
    Path typed = parquet("select '2024-03-01 10:00:00.000001001'::timestamp_ns as ts, 2 as n");
    cuvee.ok("table", "create", "nanos", "--from", text);
    for (Path file : List.of(text, typed)) {
      assertThat(cuvee.refused("ingest", "nanos", file))
          .contains("column 'ts'", "--truncate-times");
      cuvee.ok("ingest", "nanos", file, "--truncate-times");
    }
    assertThat(rows("select ts from nanos order by n"))
        .isEqualTo("[['2024-03-01 10:00:00.123456'],['2024-03-01 10:00:00.000001']]");
  }

  @Test
  void listsKeepTheirNullsAndMayBeEmpty() throws Exception {
    load(
        "lists",
        parquet(
            "select timestamp '2024-03-01' as ts, l, 1 as n from (values ([1, null, 3]), ([1, 3]), ([1, 3, null]), ([]), ([null]), (null)) v(l), range(2)"),
        "--rollup",
        "1h");
    cuvee.ok("schedule", "lists", "--wait");
    String query = "select l, sum(n) from lists group by l order by l nulls last";
    assertThat(rows(query))
        .isEqualTo("[[[],2],[[1,3],2],[[1,3,null],2],[[1,null,3],2],[[null],2],[null,2]]");

    for (String where : List.of("l is null", "not 3 in l")) {
      String kept = rows(query.replace("group by", "where (" + where + ") is not true group by"));
      cuvee.ok("purge", "lists", "--where", where, "--yes", "--wait");
      assertThat(rows(query)).as(where).isEqualTo(kept);
    }
  }

  @Test
  void datesAndDecimalsKeepTheirTypes() throws Exception {
    load(
        "bills",
        parquet(
            "select date '2024-02-28' + i::int as day, date '1969-12-31' as due, (i + 0.5)::decimal(12, 2) as amount from range(4) r(i), range(2)"),
        "--rollup",
        "1d");
    cuvee.ok("purge", "bills", "--where", "day = date '2024-02-29'", "--yes", "--wait");
    cuvee.ok("schedule", "bills", "--wait");

    assertThat(
            rows(
                "select day, due, sum(amount), count(*) from bills where day <= '2024-03-01' group by all order by 1"))
        .isEqualTo("[['2024-02-28','1969-12-31','1.00',2],['2024-03-01','1969-12-31','5.00',2]]");
    assertThat(
            cuvee.refused(
                "ingest",
                "bills",
                Shell.write(folder.resolve("b.csv"), "day,amount", "2024-03-05 10:00,1")))
        .contains("time of day");
  }

  @Test
  void aStructsFieldsAreColumns() throws Exception {
    Path file =
        parquet(
            "select {'at': timestamp '2024-03-01'} as event, geo, 1 as n from (values ({'city': 'Oslo', 'box': {'zips': [1, 2]}}), ({'city': 'Lima', 'box': null}), (null)) v(geo)");
    load("places", file);
    cuvee.ok(
        "ingest",
        "places",
        Shell.write(
            folder.resolve("a.json"),
            "{\"event\":{\"at\":\"2024-03-02\"},\"geo\":{\"city\":\"Rome\",\"box\":null}}"));
    cuvee.ok("purge", "places", "--where", "geo.city = 'Lima'", "--yes", "--wait");
    assertThat(
            rows("select day(\"event.at\"), \"geo.city\", \"geo.box.zips\" from places order by 2"))
        .isEqualTo("[[1,'Oslo',[1,2]],[2,'Rome',null],[1,null,null]]");

    load("whole", file, "--type", "geo=JSON");
    assertThat(rows("select geo->>'city' from whole order by 1"))
        .isEqualTo("[['Lima'],['Oslo'],[null]]");
  }

  @Test
  void aFieldKeepsItsIdWhenOthersAreAdded() throws Exception {
    load("ids", Shell.write(folder.resolve("a.csv"), "ts,shop,n", "2024-03-01,a,1"));
    ControllerClient rest = new ControllerClient(CLUSTER.url());
    for (String added : List.of("town", "land")) {
      ObjectNode schema = rest.get("/schemas/ids").deepCopy();
      schema
          .withArrayProperty("dimensionFieldSpecs")
          .insertObject(0)
          .put("name", added)
          .put("dataType", "STRING");
      rest.put("/schemas/ids", schema.without("fieldIds"));
    }
    cuvee.ok("ingest", "ids", Shell.write(folder.resolve("b.csv"), "ts,land,n", "2024-03-01,b,2"));

    assertThat(
            duckDb(
                "select string_agg(distinct name || '=' || field_id, ' ' order by name || '=' || field_id) from parquet_schema('%s/segments/ids/*.parquet')"
                    .formatted(CLUSTER.folder())))
        .isEqualTo("land=5 n=2 shop=1 town=4 ts=3");
    assertThat(cuvee.ok("table", "upgrade", "ids")).contains("have the newest format");
  }

  @Test
  void aMergeWithoutATableJoinsParquetFilesAsTheyAre() throws Exception {
    String rows =
        "select %d - i as n, map {'k': [i, null]} as m, 'nan'::double as x from range(3) r(i)";
    Path first = parquet(rows.formatted(10));
    Path second = parquet(rows.formatted(5));
    Shell local = new Shell();
    local.ok("merge", "--sort-by", "n", "--out", folder.resolve("out"), first, second);

    assertThat(
            duckDb(
                "select string_agg(concat_ws(' ', n, m, x), '; ') from (from '%s/out/*.parquet' limit 2)"
                    .formatted(folder)))
        .isEqualTo("3 {k=[2, NULL]} nan; 4 {k=[1, NULL]} nan");
    assertThat(
            local.refused("merge", "--out", folder.resolve("b"), first, parquet("select 1 as n")))
        .contains("schema is not that of");
    assertThat(local.refused("merge", "--sort-by", "m", "--out", folder.resolve("c"), first))
        .contains("'n', 'x'");
  }

  private void load(String table, Path file, String... flags) {
    cuvee.ok(
        Stream.concat(Stream.of("table", "create", table, "--from", file), Stream.of(flags))
            .toArray());
    cuvee.ok("ingest", table, file);
  }

  /** With single quotes. */
  private String rows(String query) throws IOException {
    return cuvee.json("sql", query).at("/resultTable/rows").toString().replace('"', '\'');
  }

  private Path parquet(String query) throws IOException, SQLException {
    Path file = Files.createTempFile(folder, "in", ".parquet");
    var unused = duckDb("copy (%s) to '%s'".formatted(query, file));
    return file;
  }

  private static String duckDb(String sql) throws SQLException {
    try (Connection connection = DriverManager.getConnection("jdbc:duckdb:");
        Statement statement = connection.createStatement()) {
      ResultSet result = statement.execute(sql) ? statement.getResultSet() : null;
      return result != null && result.next() ? result.getString(1) : "";
    }
  }
}
