package dev.cuvee.it.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cuvee.cli.Cuvee;
import dev.cuvee.cli.client.ControllerClient;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Job specs, run by the command against a real controller. */
class IngestionJobTest {
  private static final String BOTH = "SegmentCreationAndTarPush";
  private static final String SPEC =
      """
      executionFrameworkSpec: {name: standalone}
      jobType: ${type}
      inputDirURI: '${root}/in'
      includeFileNamePattern: 'glob:**/*.csv'
      outputDirURI: '${root}/in/out'
      recordReaderSpec: {dataFormat: csv, className: any.Reader}
      tableSpec: {tableName: '${table}'}
      pinotClusterSpecs:
        - controllerURI: ${controller}
      """;

  @RegisterExtension static final SharedCluster CLUSTER = new SharedCluster();

  private Path root;
  private String table;
  private String printed;

  @BeforeEach
  void createTable(@TempDir Path folder, TestInfo test) throws IOException {
    root = folder.resolve("it's $1 here");
    table = test.getTestMethod().orElseThrow().getName();
    String configs =
        """
        {"tableName": "T",
         "schema": {"schemaName": "T",
           "metricFieldSpecs": [{"name": "n", "dataType": "LONG"}],
           "dateTimeFieldSpecs": [
             {"name": "day", "dataType": "INT", "format": "EPOCH|DAYS", "granularity": "DAYS"}]},
         "offline": {"tableName": "T", "tableType": "OFFLINE",
           "segmentsConfig": {"timeColumnName": "day"}}}
        """
            .replace("\"T\"", '"' + table + '"');
    new ControllerClient(CLUSTER.url())
        .send(
            "POST", "/tableConfigs", "application/json", out -> out.write(configs.getBytes(UTF_8)));
    write("a.csv", "19000,1", "19001,2");
    write("b.csv", "19001,3");
  }

  @Test
  void loadsEachFileOnceUnderPinotsNames() throws Exception {
    write("eu/a.csv", "19005,4");
    write("empty.csv");
    write("notes.txt", "19000,100");
    write(".hidden.csv", "19000,100");
    assertThat(run(BOTH, "")).isZero();
    assertThat(printed).contains("notes.txt", "empty.csv: no rows", "3 added");
    assertThat(snapshot().findValuesAsText("name"))
        .containsExactly(
            table + "_OFFLINE_19000_19001_0",
            table + "_OFFLINE_19001_19001_1",
            table + "_OFFLINE_19005_19005_0");

    assertThat(run(BOTH, "")).isZero();
    assertThat(printed).contains("0 added, 0 replaced, 3 unchanged");
    assertThat(values()).containsExactly(1L, 2L, 3L, 4L);
  }

  @Test
  void pushesACorrectionWhateverTheOutputFolderHolds() throws Exception {
    run(BOTH, "");
    write("b.csv", "19001,30");
    assertThat(run(BOTH, "")).isZero();
    assertThat(printed).contains("1 replaced", "set overwriteOutput");
    assertThat(values()).containsExactly(1L, 2L, 30L);
  }

  @Test
  void oneBadFileLeavesNothingBehind() throws Exception {
    write("c.csv", "19001,4", "19001,five");
    assertThat(run(BOTH, "")).isEqualTo(2);
    assertThat(printed).contains("c.csv, line 3, column 'n': 'five' is not a number");
    assertThat(values()).isEmpty();
    assertThat(outputs()).isEmpty();
  }

  @Test
  void buildsNowAndPushesLater() throws Exception {
    assertThat(run("SegmentCreation", "")).isZero();
    assertThat(values()).isEmpty();

    write("b.csv", "19001,30");
    assertThat(run("SegmentCreation", "")).isEqualTo(2);
    assertThat(run("SegmentCreation", "overwriteOutput: true")).isZero();
    write("0.csv", "19000,0");
    assertThat(run("SegmentCreation", "")).isZero();
    assertThat(outputs()).as("the new first file gave the others new numbers").hasSize(5);

    assertThat(run("SegmentMetadataPush", "")).isZero();
    assertThat(values()).containsExactly(0L, 1L, 2L, 30L);
    assertThat(run(BOTH, "")).isZero();
    assertThat(printed).contains("3 unchanged");
  }

  @Test
  void namesSegmentsFromTheirPathsAndCleansUp() throws Exception {
    String naming =
        """
        cleanUpOutputDir: true
        segmentNameGeneratorSpec:
          type: inputFile
          configs:
            file.path.pattern: '.*/(.+)\\.csv'
            segment.name.template: 'day-${filePathPattern:\\1}'
        """;
    assertThat(run(BOTH, naming)).isZero();
    assertThat(snapshot().findValuesAsText("name")).containsExactly("day-a", "day-b");
    assertThat(outputs()).isEmpty();
  }

  @Test
  void aMistakenSpecNamesItsMistake() throws Exception {
    assertRefused("SegmentMagic", "", "jobType is 'SegmentMagic'");
    assertRefused(BOTH, "overwriteOutputs: true", "unknown key overwriteOutputs");
    assertRefused(BOTH, "overwriteOutput: [1]", "overwriteOutput has the wrong kind of value");
    assertRefused(BOTH, "excludeFileNamePattern: ${skip}", "-values skip=");
    assertRefused(BOTH, "excludeFileNamePattern: '*.csv'", "use a pattern such as");
    assertRefused(BOTH, "jobType: SegmentCreation", "line 10");
    assertRefused("SegmentTarPush", "", "no segments to push");
    write("c.csv");
    assertRefused(BOTH, "failOnEmptySegment: true", "c.csv has no rows");
    assertThat(values()).isEmpty();
  }

  private void assertRefused(String type, String more, String message) throws IOException {
    int exitCode = run(type, more);
    assertThat(printed).contains(message);
    assertThat(exitCode).isEqualTo(2);
  }

  private void write(String name, String... rows) throws IOException {
    Path file = root.resolve("in").resolve(name);
    Files.createDirectories(file.getParent());
    Files.writeString(file, "day,n\n" + String.join("\n", rows));
  }

  private int run(String type, String more) throws IOException {
    Path spec = Files.writeString(root.resolve("job.yml"), SPEC + more);
    StringWriter text = new StringWriter();
    int exitCode =
        Cuvee.run(
            text,
            text,
            "LaunchDataIngestionJob",
            "-jobSpecFile",
            spec.toString(),
            "-values",
            "type=" + type,
            "root=" + root,
            "table=" + table,
            "controller=" + CLUSTER.url());
    printed = text.toString();
    return exitCode;
  }

  private List<Path> outputs() throws IOException {
    try (Stream<Path> files = Files.list(root.resolve("in/out"))) {
      return files.toList();
    }
  }

  private JsonNode snapshot() throws IOException {
    return new ControllerClient(CLUSTER.url()).get("/tables/" + table + "/snapshot");
  }

  /** What DuckDB finds in the table's files. */
  private List<Long> values() throws IOException, SQLException {
    List<Long> values = new ArrayList<>();
    try (Connection duckDb = DriverManager.getConnection("jdbc:duckdb:");
        Statement statement = duckDb.createStatement()) {
      for (String uri : snapshot().findValuesAsText("uri")) {
        try (ResultSet rows = statement.executeQuery("select n from '" + uri + "'")) {
          while (rows.next()) {
            values.add(rows.getLong(1));
          }
        }
      }
    }
    return values;
  }
}
