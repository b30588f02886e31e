package dev.cuvee.it.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.AppenderBase;
import ch.qos.logback.core.OutputStreamAppender;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cuvee.cli.Shell;
import dev.cuvee.cli.client.ControllerClient;
import dev.cuvee.cli.server.Lifetime;
import dev.cuvee.cli.server.Servers;
import dev.cuvee.minion.Minion;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.LoggerFactory;

/** The metrics and the log of a real cluster. */
class MonitoringTest {
  private static final Duration PATIENCE = Duration.ofSeconds(60);
  private static final String MERGE = "type=\"MergeRollupTask\"}";
  private static final Path ALERTS = Path.of("../docker/prometheus/alerts.yml");
  private static final Path PAGE = Path.of("../docs/monitoring.md");
  private static final Lifetime CLUSTER = new Lifetime();
  private static final List<String> LOG = new CopyOnWriteArrayList<>();

  @TempDir static Path base;
  private static Servers.Addresses at;

  private final Shell cuvee = new Shell("--controller", at.controller());
  private final ControllerClient rest = new ControllerClient(at.controller());
  private Map<String, Double> before;

  @BeforeAll
  static void startCluster() throws Exception {
    Map<String, String> settings =
        Map.of(
            "controller.port", "0",
            "minion.slots", "3",
            "minion.memory.mb", "3",
            "MergeRollupTask.maxAttemptsPerTask", "2");
    at = new Servers(settings, CLUSTER).startAll(base.resolve("cluster"));
    copyLog();
  }

  @AfterAll
  static void stopCluster() {
    CLUSTER.close();
  }

  @BeforeEach
  void takeBaseline() throws IOException {
    before = scrape();
    LOG.clear();
  }

  @Test
  void aMergeShowsInEachRolesFiguresAndNotInTheLog() throws IOException {
    long inputBytes = load("sales", "--rollup", "1d");
    String delay = "cuvee_merge_delay_buckets{level=\"daily\",table=\"sales\"}";
    assertThat(scrape())
        .containsEntry(delay, 3.0)
        .containsEntry("cuvee_table_segments{table=\"sales\"}", 4.0);

    cuvee.ok("schedule", "sales", "--wait");
    cuvee.ok("sql", "select count(*) from sales");
    assertThat(cuvee.run("sql", "select nothing from sales")).isNotZero();
    assertThat(cuvee.run("schedule", "noSuchTable")).isNotZero();
    rest.get("/periodictask/run?taskname=RetentionManager");

    double outputBytes = (double) storedBytes("sales");
    awaitIncrease("cuvee_minion_attempts_seconds_count{outcome=\"committed\"," + MERGE, 2);
    awaitIncrease("cuvee_subtasks_ended_total{outcome=\"completed\"," + MERGE, 2);
    awaitIncrease("cuvee_commit_seconds_count", 2);
    awaitIncrease("cuvee_rewritten_segments_total{side=\"in\"," + MERGE, 4);
    awaitIncrease("cuvee_rewritten_rows_total{side=\"in\"," + MERGE, 4);
    awaitIncrease("cuvee_rewritten_rows_total{side=\"out\"," + MERGE, 2);
    awaitIncrease("cuvee_rewritten_bytes_total{side=\"in\"," + MERGE, (double) inputBytes);
    awaitIncrease("cuvee_rewritten_bytes_total{side=\"out\"," + MERGE, outputBytes);
    awaitIncrease("cuvee_minion_uploaded_bytes_total", outputBytes);
    awaitIncrease("cuvee_minion_fetched_bytes_total", (double) inputBytes);
    awaitIncrease("cuvee_minion_spilled_bytes_total", 0);
    awaitIncrease("cuvee_queries_seconds_count{outcome=\"ok\"}", 1);
    awaitIncrease("cuvee_queries_seconds_count{outcome=\"unknown_column\"}", 1);
    awaitIncrease("cuvee_periodic_run_seconds_count{chore=\"RetentionManager\",outcome=\"ok\"}", 1);
    assertThat(scrape())
        .containsEntry(delay, 0.0)
        .containsEntry("cuvee_table_saved_bytes{table=\"sales\"}", inputBytes - outputBytes)
        .containsEntry("cuvee_slots{state=\"free\",tag=\"minion_untagged\"}", 3.0)
        .containsEntry("cuvee_minion_slots{state=\"free\"}", 3.0)
        .containsEntry("cuvee_zookeeper_serving", 1.0);
    assertNamesAgreeWithRulesAndPage();

    rest.delete("/tables/sales");
    assertThat(scrapeText()).doesNotContain("sales", "Task_");
    assertThat(LOG).isEmpty();
  }

  @Test
  void rowsThatDoNotFitCountAsSpilled() throws IOException {
    Stream<String> rows = IntStream.range(0, 100_000).mapToObj(n -> "2024-03-01,%d,1".formatted(n));
    Path file = base.resolve("wide.csv");
    Files.write(file, Stream.concat(Stream.of("time,userId,n"), rows).toList());
    cuvee.ok(
        "table",
        "create",
        "wide",
        "--from",
        file,
        "--bucket=1d",
        "--rollup=1d",
        "--dimension=userId");
    cuvee.ok("ingest", "wide", file);
    cuvee.ok("schedule", "wide", "--wait");

    assertThat(increase("cuvee_minion_spilled_bytes_total")).isPositive();
  }

  @Test
  void aDamagedFileIsCountedUnderItsTable() throws IOException {
    load("damaged");
    Files.delete(storedFiles("damaged").get(0));
    assertThat(cuvee.run("verify", "damaged")).isOne();

    assertThat(scrape()).containsEntry("cuvee_segments_quarantined{table=\"damaged\"}", 1.0);
    assertThat(LOG).singleElement().asString().contains("quarantined");
  }

  @Test
  void failingWorkRunsIsRetriedAndIsParkedWithOneLineForEachAttempt() throws IOException {
    load("failing");
    ObjectNode config = rest.get("/tables/failing").path("OFFLINE").deepCopy();
    config
        .withObject("/task/taskTypeConfigsMap/MergeRollupTask")
        .put("minionInstanceTag", "faulty");
    rest.put("/tables/failing", config);
    FaultyMinion faulty = new FaultyMinion();
    faulty.fault = FaultyMinion.Fault.THROWS;
    try (Minion minion = faulty.start(at.zooKeeper(), base.resolve("faulty"))) {
      await().atMost(PATIENCE).until(minion::isReady);
      String lane = "{tag=\"faulty\"," + MERGE;
      // Each attempt waits for this lock.
      synchronized (faulty) {
        cuvee.ok("schedule", "failing");
        assertThat(scrape())
            .containsEntry("cuvee_minions_online", 2.0)
            .containsEntry("cuvee_tasks_open{" + MERGE, 1.0)
            .containsEntry("cuvee_queue_running" + lane, 2.0)
            .containsEntry("cuvee_queue_depth" + lane, 0.0)
            .containsEntry("cuvee_slots{state=\"used\",tag=\"faulty\"}", 2.0)
            .containsEntry("cuvee_slots{state=\"used\",tag=\"minion_untagged\"}", 0.0);
      }
      awaitIncrease("cuvee_subtasks_ended_total{outcome=\"task_error\"," + MERGE, 2);
    }
    awaitIncrease("cuvee_retries_total{" + MERGE, 2);
    assertThat(scrape()).containsEntry("cuvee_subtasks_parked{table=\"failing\"}", 2.0);

    String work = "\\S+ WARN  %s table=failing task=Task_\\S+ subtask=0 attempt=%d: Failed%s";
    String cause = ": java.io.IOException: out of order\\R";
    await()
        .atMost(PATIENCE)
        .untilAsserted(
            () ->
                assertThat(LOG)
                    .filteredOn(line -> line.contains("subtask=0"))
                    .zipSatisfy(
                        List.of(
                            work.formatted("Slots", 1, cause + "(?s).*\tat .*"),
                            work.formatted(
                                "TaskLog", 1, " on \\S+ and will be tried again" + cause),
                            work.formatted("Slots", 2, cause + "(?s).*\tat .*"),
                            work.formatted("TaskLog", 2, " on \\S+ and is given up" + cause)),
                        (line, pattern) -> assertThat(line).matches(pattern)));
  }

  @Test
  void aUsersTextCannotBeginALineOfTheLog() {
    LoggerFactory.getLogger(MonitoringTest.class).warn("bad value {}", "a\r\nERROR b");

    assertThat(LOG)
        .singleElement()
        .asString()
        .matches("\\S+ WARN  MonitoringTest: bad value a ERROR b\\R");
  }

  private void assertNamesAgreeWithRulesAndPage() throws IOException {
    String scrape = scrapeText();
    String metric = "\\b((?:cuvee|jvm|process)_\\w+)";
    Set<String> series = found("(?m)^" + metric, scrape);
    Set<String> families = found("# TYPE " + metric, scrape);
    String page = Files.readString(PAGE);
    String alerts = Files.readString(ALERTS);

    assertThat(found(metric, alerts)).isNotEmpty().isSubsetOf(series);
    assertThat(found("(?m)^\\| `(cuvee_\\w+)", page))
        .isEqualTo(found("(cuvee_\\w+?)(?:_max)?\\b", String.join(" ", families)));
    assertThat(found("`(Cuvee\\w+)`", page)).isEqualTo(found("alert: (\\w+)", alerts));
  }

  private static Set<String> found(String regex, String text) {
    return Pattern.compile(regex)
        .matcher(text)
        .results()
        .map(match -> match.group(1))
        .collect(toCollection(TreeSet::new));
  }

  /** Two files of one row on each of March 1 and 3. Returns their bytes in the deep store. */
  private long load(String table, String... options) throws IOException {
    Path inputs = base.resolve("in-" + table);
    for (int n = 0; n < 4; n++) {
      String row = "2024-03-0%d 0%d:00,s,%d".formatted(1 + n / 2 * 2, n, n);
      Shell.write(inputs.resolve(n + ".csv"), "time,shop,n", row);
    }
    Stream<Object> create =
        Stream.of("table", "create", table, "--from", inputs.resolve("1.csv"), "--bucket", "1d");
    cuvee.ok(Stream.concat(create, Stream.of(options)).toArray());
    cuvee.ok("ingest", table, inputs);
    return storedBytes(table);
  }

  private static List<Path> storedFiles(String table) throws IOException {
    try (Stream<Path> files = Files.list(base.resolve("cluster/segments").resolve(table))) {
      return files.toList();
    }
  }

  private static long storedBytes(String table) throws IOException {
    return storedFiles(table).stream().mapToLong(file -> file.toFile().length()).sum();
  }

  private void awaitIncrease(String series, double expected) {
    await()
        .pollDelay(Duration.ZERO)
        .atMost(PATIENCE)
        .untilAsserted(() -> assertThat(increase(series)).as(series).isEqualTo(expected));
  }

  private double increase(String series) throws IOException {
    assertThat(scrape()).containsKey(series);
    return scrape().get(series) - before.getOrDefault(series, 0.0);
  }

  private Map<String, Double> scrape() throws IOException {
    return scrapeText()
        .lines()
        .filter(line -> line.startsWith("cuvee_"))
        .map(line -> line.split(" ", 2))
        .collect(toMap(sample -> sample[0], sample -> Double.valueOf(sample[1])));
  }

  private String scrapeText() throws IOException {
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    rest.download("GET", "/metrics", body);
    return body.toString(UTF_8);
  }

  /** Keeps each entry as the console shows it. */
  private static void copyLog() {
    Logger root = (Logger) LoggerFactory.getLogger(Logger.ROOT_LOGGER_NAME);
    var console = (OutputStreamAppender<ILoggingEvent>) root.iteratorForAppenders().next();
    AppenderBase<ILoggingEvent> copy =
        new AppenderBase<>() {
          @Override
          protected void append(ILoggingEvent event) {
            LOG.add(new String(console.getEncoder().encode(event), UTF_8));
          }
        };
    copy.start();
    root.addAppender(copy);
    AutoCloseable detach = () -> root.detachAppender(copy);
    CLUSTER.add(detach);
  }
}
