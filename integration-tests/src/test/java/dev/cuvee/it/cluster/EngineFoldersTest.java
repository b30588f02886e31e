package dev.cuvee.it.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cuvee.cli.Shell;
import dev.cuvee.cli.client.ControllerClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Folders as Hive, Spark and DuckDB write them, through the commands and an upload. */
class EngineFoldersTest {
  @RegisterExtension static final SharedCluster CLUSTER = new SharedCluster();

  private final Shell cuvee = new Shell("--controller", CLUSTER.url());
  private final ControllerClient rest = new ControllerClient(CLUSTER.url());
  @TempDir Path base;
  private Path folder;
  private String table;

  @BeforeEach
  void nameTheTable(TestInfo test) {
    table = test.getTestMethod().orElseThrow().getName();
    folder = base.resolve("export");
  }

  @Test
  void partitionsThatDuckDbWroteStayApartInARollup() throws Exception {
    duckDb(
        """
        copy (select timestamp '2024-05-01 10:00' as ts, town, 3 as bottles
              from unnest(['Köln', 'a/b=c', '50%% + tax']) towns(town))
        to '%s' (format parquet, partition_by (town))"""
            .formatted(folder));
    cuvee.ok("table", "create", table, "--from", folder, "--rollup", "1h");
    cuvee.ok("ingest", table, folder);
    cuvee.ok("schedule", table, "--wait");

    assertThat(rows("sum(bottles), count(*)")).containsExactly("[9,3]");
    assertThat(rows("distinct town"))
        .containsExactly("[\"50% + tax\"]", "[\"Köln\"]", "[\"a/b=c\"]");
  }

  @Test
  void aFolderHoldsTheTimeAndNullsInEveryFormat() throws Exception {
    write("dt=2024-05-01/town=Lyon/a.csv", "bottles", "1");
    write("dt=2024-05-02/town=__HIVE_DEFAULT_PARTITION__/b.json", "{\"bottles\": 2}");
    write("dt=2024-05-03 06%3A30%3A00/town=/c.csv", "bottles", "4");
    write("dt=2024-05-04/town=Lyon/d.json", "{\"bottles\": 8, \"town\": \"Dijon\"}");
    write("dt=2024-05-05/town=Lyon/e.csv", "Town,bottles", "Reims,16");
    cuvee.ok("table", "create", table, "--from", folder.resolve("dt=2024-05-01"));
    cuvee.ok("ingest", table, folder);

    assertThat(rows("strftime(dt, '%d %H:%M'), town, bottles"))
        .containsExactly(
            "[\"01 00:00\",\"Lyon\",1]",
            "[\"02 00:00\",null,2]",
            "[\"03 06:30\",null,4]",
            "[\"04 00:00\",\"Dijon\",8]",
            "[\"05 00:00\",\"Reims\",16]");

    Path stray = write("dt=2024-05-06/town=Lyon/manifest.json", "{\"entries\": 1}");
    assertThat(cuvee.refused("ingest", table, stray)).contains("manifest.json");
  }

  @Test
  void aTimeMaySpanSeveralFolders() throws IOException {
    write("year=2024/month=02/day=29/hour=7/a.csv", "bottles", "1");
    write("year=2024/month=11/day=3/hour=23/a.csv", "bottles", "1");
    cuvee.ok("table", "create", table, "--from", folder);
    cuvee.ok("ingest", table, folder);

    assertThat(rows("strftime(folderTime, '%Y-%m-%d %H')"))
        .containsExactly("[\"2024-02-29 07\"]", "[\"2024-11-03 23\"]");
  }

  @Test
  void aFoldersNumbersAreGroupedByAndItsTimeYieldsToTheFiles() throws IOException {
    write("year=2024/month=11/shelf=7/a.csv", "ts,bottles", "2024-11-05 10:10,1");
    write("year=2024/month=11/shelf=8/a.csv", "ts,bottles", "2024-11-05 10:20,2");
    cuvee.ok("table", "create", table, "--from", folder, "--rollup", "1h");
    write("year=2025/month=03/shelf=7/a.csv", "ts,bottles", "2025-03-05 10:30,4");
    cuvee.ok("ingest", table, folder);
    cuvee.ok("schedule", table, "--wait");

    assertThat(rows("sum(bottles), hour(ts), \"month\", shelf", "group by all"))
        .containsExactly("[1,10,11,7]", "[2,10,11,8]", "[4,10,3,7]");
    assertThat(cuvee.ok("table", "show", table)).doesNotContain("folderTime");
  }

  @Test
  void aDateAndAnHourMakeOneTime() throws IOException {
    write("dt=2024-02-29/hour=07/a.csv", "bottles", "1");
    cuvee.ok("table", "create", table, "--from", folder);
    cuvee.ok("ingest", table, folder);

    assertThat(rows("strftime(folderTime, '%m-%d %H')")).containsExactly("[\"02-29 07\"]");
  }

  @Test
  void mergeReadsFoldersWithoutACluster() throws Exception {
    sale("town=Lyon/a.csv", 1);
    sale("town=Reims/a.csv", 1);
    JsonNode configs =
        cuvee.json("table", "create", table, "--from", folder, "--rollup", "1h", "--dry-run");
    Path schema = Shell.write(base.resolve("schema.json"), configs.path("schema").toString());
    Path config = Shell.write(base.resolve("table.json"), configs.path("offline").toString());

    assertThat(
            new Shell()
                .ok(
                    "merge",
                    "--schema",
                    schema,
                    "--table",
                    config,
                    "--out",
                    base.resolve("out"),
                    folder))
        .contains("rows out: 2");
  }

  @Test
  void equalFilesInTwoPartitionsBothLoadOnce() throws IOException {
    Path lyon = sale("town=Lyon/part.csv", 1);
    Path reims = sale("town=Reims/part.csv", 1);
    cuvee.ok("table", "create", table, "--from", folder);
    cuvee.ok("ingest", table, lyon);
    assertThat(cuvee.ok("ingest", table, reims)).contains("1 added");
    assertThat(upload("C:\\out\\town=Dijon\\part.csv", lyon)).isEqualTo("added");

    Path moved = Files.move(folder, base.resolve("archive"));
    Path same = moved.resolve("town=Lyon/part.csv");
    assertThat(upload("part.csv", same)).isEqualTo("unchanged");
    assertThat(cuvee.ok("ingest", table, moved)).contains("0 added");
    assertThat(upload("town=Dijon/part.csv", same)).isEqualTo("unchanged");
    assertThat(rows("town")).containsExactly("[\"Dijon\"]", "[\"Lyon\"]", "[\"Reims\"]");
  }

  /** Earlier releases recorded an upload by its last step alone. */
  @Test
  void anUploadThatWasRecordedWithoutItsFoldersIsNotDoubled() throws IOException {
    Path file = sale("town=Lyon/part.csv", 1);
    cuvee.ok("table", "create", table, "--from", folder);
    upload("part.csv", file);

    assertThat(upload("town=Lyon/part.csv", file)).isNotEqualTo("added");
    assertThat(upload("town=Reims/part.csv", file)).isEqualTo("added");
    assertThat(rows("count(*)")).containsExactly("[2]");
  }

  @Test
  void anEnginesLeftoversArePassedOver() throws IOException {
    sale("part-0.csv", 1);
    sale("_temporary/0/part-1.csv", 2);
    sale(".staging/part-2.csv", 4);
    sale("part-3.csv._COPYING_", 8);
    write("_common_metadata", "PAR1");
    cuvee.ok("table", "create", table, "--from", folder);
    cuvee.ok("ingest", table, folder);

    assertThat(rows("bottles")).containsExactly("[1]");
  }

  @Test
  void aLakeTableIsRefusedFromAboveAndFromInside() throws IOException {
    cuvee.ok("table", "create", table, "--from", sale("plain/part.csv", 1));
    write("plain/metadata/_notes.txt", "not a log");
    for (List<String> format :
        List.of(
            List.of("Delta", "_delta_log/00000000000000000000.json"),
            List.of("Iceberg", "metadata/v1.metadata.json"),
            List.of("Hudi", ".hoodie/hoodie.properties"))) {
      String name = format.get(0);
      Path lake = folder.resolve("lake" + name.length());
      Shell.write(lake.resolve("t").resolve(format.get(1)), "{}");
      Path file = sale(lake.resolve("t/data/part.csv").toString(), 2);
      Path link = Files.createSymbolicLink(base.resolve("link" + name.length()), file);
      for (Path path : List.of(lake, lake.resolve("t"), lake.resolve("t/data"), file, link)) {
        assertThat(cuvee.refused("ingest", table, path)).contains(name + " table");
      }
      assertThat(cuvee.refused("table", "create", "other", "--from", lake)).contains(name);
    }
    assertThat(cuvee.ok("ingest", table, folder.resolve("plain"))).contains("1 added");
  }

  @Test
  void aLoadPrintsOneSummary() throws IOException {
    Path sample = Shell.write(base.resolve("a.csv"), "ts,town,bottles", "2024-05-01,Lyon,1");
    cuvee.ok("table", "create", table, "--from", sample);
    for (int file = 10; file < 40; file++) {
      sale(file + ".csv", file);
    }

    assertThat(cuvee.ok("ingest", table, folder))
        .hasLineCount(3)
        .containsOnlyOnce("no values for")
        .contains("29 other files", "30 added");
  }

  private Path sale(String path, int bottles) throws IOException {
    return write(path, "ts,bottles", "2024-05-01 10:00," + bottles);
  }

  private Path write(String path, String... lines) throws IOException {
    return Shell.write(folder.resolve(path), lines);
  }

  private String upload(String name, Path file) throws IOException {
    String form =
        "--b\r\nContent-Disposition: form-data; name=\"file\"; filename=\"%s\"\r\n\r\n%s\r\n--b--\r\n"
            .formatted(name, Files.readString(file));
    return rest.send(
            "POST",
            "/ingestFromFile?tableNameWithType=" + table,
            "multipart/form-data; boundary=b",
            body -> body.write(form.getBytes(UTF_8)))
        .at("/segments/0/outcome")
        .asText();
  }

  private List<String> rows(String columns) throws IOException {
    return rows(columns, "");
  }

  private List<String> rows(String columns, String grouping) throws IOException {
    return cuvee
        .json("sql", "select %s from %s %s order by 1".formatted(columns, table, grouping))
        .at("/resultTable/rows")
        .valueStream()
        .map(JsonNode::toString)
        .toList();
  }

  private static void duckDb(String sql) throws SQLException {
    try (Connection connection = DriverManager.getConnection("jdbc:duckdb:");
        Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }
}
