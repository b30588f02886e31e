package dev.cuvee.it.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.io.Resources;
import dev.cuvee.cli.server.Lifetime;
import dev.cuvee.cli.server.Servers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tables that were stored without their metrics. See {@code data-folders/README.md}. */
class StoredMetricsTest {
  private static final Lifetime CLUSTER = new Lifetime();

  @TempDir private static Path folder;
  private static String url;

  @BeforeAll
  static void startCluster() throws Exception {
    Path stored = Path.of(Resources.getResource("data-folders/metrics-in-marks").toURI());
    Path data = folder.resolve("data");
    try (Stream<Path> paths = Files.walk(stored)) {
      for (Path path : paths.toList()) {
        Files.copy(path, data.resolve(stored.relativize(path)));
      }
    }
    url = new Servers(Map.of("controller.port", "0"), CLUSTER).startAll(data).controller();
  }

  @AfterAll
  static void stopCluster() {
    CLUSTER.close();
  }

  @Test
  void derivedMetricsGoOnAndSketchesKeepTheirHashing() throws Exception {
    MetricTable table = new MetricTable(url, folder, "derived");
    String totals =
        "select sum(events)::BIGINT, sum(v)::BIGINT, distinctCountThetaSketch(users) from THE_TABLE";

    table.widenUser("LONG");
    table.load("10:30,7,3", "10:40,9,1");
    table.compact(MetricTable.HOURLY);
    assertThat(table.rows(totals)).isEqualTo("[[5,8,3]]");

    table.load("10:50,8,1");
    table.compact(MetricTable.HOURLY);
    assertThat(table.rows(totals)).isEqualTo("[[6,8,3]]");
  }

  @Test
  void whatALevelSummedStaysASum() throws Exception {
    MetricTable table = new MetricTable(url, folder, "levelled");
    String maximum = "'d.bucketTimePeriod': '1d', 'v.aggregationType': 'max'";

    assertThatThrownBy(() -> table.setLevels(maximum)).hasMessageContaining("'v' as a sum");
    table.setLevels("");
    assertThatThrownBy(() -> table.setLevels(maximum)).hasMessageContaining("'v' as a sum");
  }

  @Test
  void afterASwitchItsRowsAnswerOnlyTheirSum() throws Exception {
    MetricTable table = new MetricTable(url, folder, "levelled");
    table.setLevels(
        "'keepAnswers': 'true', 'd.mergeType': 'rollup', 'd.bucketTimePeriod': '1d', 'd.roundBucketTimePeriod': '1m'");
    table.load("10:30,7,3");

    for (int merges = 0; merges < 2; merges++) {
      assertThat(table.rows("select sum(v) from THE_TABLE")).isEqualTo("[[10]]");
      assertThat(table.cuvee().refused("sql", "select count(*) from levelled"))
          .contains("the number of loaded rows");
      assertThat(
              table
                  .cuvee()
                  .refused("sql", "select sum(v) from levelled where ts < '2023-05-08 10:20'"))
          .contains("lies inside");
      table.merge();
    }
  }

  @Test
  void aMetricThatIsHeldInTwoWaysCanBePurgedButNotMerged() throws Exception {
    MetricTable table = new MetricTable(url, folder, "mixed");

    table.cuvee().ok("purge", "mixed", "--where", "\"user\" = 8", "--yes", "--wait");

    assertThat(table.rows("select v from THE_TABLE order by ts")).isEqualTo("[[3],[2]]");
    assertThat(table.failureOf(MetricTable.DAY, MetricTable.HOURLY)).contains("'v' as a sum");
  }
}
