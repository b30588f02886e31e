package dev.cuvee.it.iceberg;

import static java.util.stream.Collectors.joining;
import static org.apache.iceberg.expressions.Expressions.and;
import static org.apache.iceberg.expressions.Expressions.equal;
import static org.apache.iceberg.expressions.Expressions.greaterThan;
import static org.apache.iceberg.expressions.Expressions.greaterThanOrEqual;
import static org.apache.iceberg.expressions.Expressions.isNull;
import static org.apache.iceberg.expressions.Expressions.lessThan;
import static org.apache.iceberg.expressions.Expressions.notNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.google.common.base.Ascii;
import dev.cuvee.cli.Shell;
import dev.cuvee.it.iceberg.TableReader.Filter;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.StringJoiner;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.rest.RESTCatalog;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/** What every reader must get through the catalog, with credentials and through a standby. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
abstract class ReaderCases {
  private static final String TIME =
      "'dateTimeFieldSpecs': [{'name': 'ts', 'dataType': 'TIMESTAMP'}]";
  private static final String COUNTED =
      TIME + ", 'metricFieldSpecs': [{'name': 'n', 'dataType': 'LONG'}]";
  private static final List<String> TYPES =
      List.of(
          "INT",
          "LONG",
          "FLOAT",
          "DOUBLE",
          "BIG_DECIMAL",
          "BOOLEAN",
          "TIMESTAMP",
          "DATE",
          "STRING",
          "BYTES");
  static final Filter SECOND_DAY =
      new Filter(
          "ts >= timestamp '2024-03-02 00:00:00' and ts < timestamp '2024-03-03 00:00:00'",
          and(
              greaterThanOrEqual("ts", "2024-03-02T00:00:00+00:00"),
              lessThan("ts", "2024-03-03T00:00:00+00:00")));
  private static final List<Filter> FILTERS =
      List.of(
          Filter.NONE,
          SECOND_DAY,
          new Filter(
              "ts = timestamp '2024-03-01 10:00:00.000007'",
              equal("ts", "2024-03-01T10:00:00.000007+00:00")),
          new Filter("one_int > 20", greaterThan("one_int", 20)),
          new Filter("one_float < 2", and(notNull("one_float"), lessThan("one_float", 2.0))),
          new Filter("one_string = 'é7'", equal("one_string", "é7")),
          new Filter("one_date = date '1969-12-08'", equal("one_date", "1969-12-08")),
          new Filter(
              "one_big_decimal > 0", greaterThan("one_big_decimal", new BigDecimal("0.0000"))),
          new Filter("one_long is null", isNull("one_long")),
          new Filter("\"geo.city\" = 'c1'", equal("geo.city", "c1")));

  CatalogCluster cluster;
  RESTCatalog catalog;
  TableReader reader;

  abstract boolean inS3();

  abstract TableReader openReader() throws Exception;

  @BeforeAll
  void start(@TempDir Path folder) throws Exception {
    cluster = new CatalogCluster(folder, inS3());
    catalog = cluster.connect(cluster.readerProperties());
    reader = openReader();
  }

  @AfterAll
  void stop() throws Exception {
    if (reader instanceof AutoCloseable process) {
      process.close();
    }
    cluster.close();
  }

  @Test
  @Order(1)
  void everyTypeIsReadAsTheBrokerReadsItBeforeAndAfterAMerge() throws Exception {
    cluster.addTable("types", fields(""), "", "");
    assertThat(reader.rows("types", schema("types"), Filter.NONE)).isEmpty();
    for (int file = 0; file < 4; file++) {
      cluster.ingest("types", records(file));
    }
    checkFilters("types");
    assertThat(
            CatalogCluster.load(catalog, "types")
                .newScan()
                .filter(SECOND_DAY.expression())
                .planFiles())
        .hasSize(2);

    cluster.cuvee().ok("schedule", "types", "--wait");
    checkFilters("types");
    assertThat(CatalogCluster.load(catalog, "types").snapshots())
        .extracting(Snapshot::operation)
        .startsWith("append", "append", "append", "append", "replace")
        .containsOnly("append", "replace");
  }

  @Test
  @Order(2)
  void widenedAndAddedColumnsAreReadAtOnceOrRefusedUntilARefresh() throws Exception {
    String widened =
        fields(", {'name': 'later', 'dataType': 'STRING'}")
            .replace("'INT'", "'LONG'")
            .replace("'FLOAT'", "'DOUBLE'");
    Schema time = schema("types").select("ts");
    cluster.setFields("types", widened);
    checkFilters("types");

    cluster.setFields(
        "types",
        widened.replace(
            "{'name': 'n', 'dataType': 'LONG'}", "{'name': 'n', 'dataType': 'DOUBLE'}"));
    checkRefusedUntilRefreshed(time, "hold 'n' as LONG");
    checkSame("types", new Filter("n > 5", greaterThan("n", 5.0)));

    cluster.setFields(
        "types",
        widened.replace(
            "{'name': 'n', 'dataType': 'LONG'}",
            "{'name': 'n', 'dataType': 'DOUBLE'}, {'name': 'extra', 'dataType': 'LONG', 'defaultNullValue': 7}"));
    checkRefusedUntilRefreshed(time, "'extra', which has a default");
    checkSame("types", new Filter("extra = 7", equal("extra", 7)));
    assertThat(CatalogCluster.load(catalog, "types").snapshots())
        .as("no snapshot has a file that would be misread")
        .hasSize(1);
  }

  private void checkRefusedUntilRefreshed(Schema columns, String cause) {
    assertThatThrownBy(() -> reader.rows("types", columns, Filter.NONE))
        .hasMessageContaining(cause)
        .hasMessageContaining("cuvee table upgrade types --wait");
    cluster.cuvee().ok("table", "upgrade", "types", "--wait");
  }

  @Test
  @Order(3)
  void aRollupIsAnOverwriteAndItsPastIsReadByIdAndByTime() throws Exception {
    cluster.addTable(
        "rolled",
        COUNTED + ", 'dimensionFieldSpecs': [{'name': 'n_max', 'dataType': 'STRING'}]",
        ", 'day.mergeType': 'rollup', 'day.roundBucketTimePeriod': '1h', 'keepAnswers': 'true'",
        "");
    cluster.ingest(
        "rolled",
        "{'ts': '2024-03-01 10:05:00', 'n': 1}",
        "{'ts': '2024-03-01 10:10:00', 'n': 8}",
        "{'ts': '2024-03-01 10:15:00'}");
    Schema plain = schema("rolled").select("ts", "n");
    List<String> first = reader.rows("rolled", plain, Filter.NONE);
    Snapshot loaded = CatalogCluster.load(catalog, "rolled").currentSnapshot();
    cluster.ingest(
        "rolled", "{'ts': '2024-03-01 11:05:00', 'n': 3}", "{'ts': '2024-03-01 12:05:00'}");
    cluster.cuvee().ok("schedule", "rolled", "--wait");
    cluster.rest.post("/periodictask/run?taskname=RetentionManager");

    assertThat(reader.rows("rolled", plain, Filter.NONE))
        .containsExactlyInAnyOrderElementsOf(
            cluster.query("select %s from \"rolled$stored\"".formatted(RowText.BROKER.sql(plain))));
    assertThat(
            reader.rows(
                "rolled",
                schema("rolled").select("row_count", "n_count", "n_min", "n_max_"),
                Filter.NONE))
        .containsExactlyInAnyOrder("3|2|1|8", "null|null|null|null", "null|null|null|null");
    assertThat(schema("rolled").findField("row_count").doc()).contains("Null stands for 1");
    assertThat(CatalogCluster.load(catalog, "rolled").currentSnapshot().operation())
        .isEqualTo("overwrite");
    assertThat(reader.rowsOfSnapshot("rolled", plain, loaded.snapshotId()))
        .hasSize(3)
        .containsExactlyInAnyOrderElementsOf(first);
    assertThat(reader.rowsAsOf("rolled", plain, Instant.ofEpochMilli(loaded.timestampMillis())))
        .containsExactlyInAnyOrderElementsOf(first);
  }

  @Test
  @Order(10)
  void aLoopAndAStreamSeeEachRowOnceThroughMergesUndosRetentionAndAFailover() throws Exception {
    cluster.addTable("busy", COUNTED, "", ", 'deletedSegmentsRetentionPeriod': '0d'");
    cluster.ingest("busy", "{'ts': '2024-03-01 10:00:00', 'n': 0}");
    Schema numbers = schema("busy").select("n");
    TableReader.Stream stream = reader.stream("busy", numbers);
    AtomicInteger acknowledged = new AtomicInteger(1);
    AtomicInteger reads = new AtomicInteger();
    ExecutorService thread = Executors.newSingleThreadExecutor();
    Future<?> writer = thread.submit(() -> keepBusy(acknowledged, reads));
    try {
      while (!writer.isDone()) {
        int atLeast = acknowledged.get();
        List<String> rows = reader.rows("busy", numbers, Filter.NONE);
        assertThat(rows)
            .hasSizeBetween(atLeast, acknowledged.get() + 1)
            .containsExactlyInAnyOrderElementsOf(upTo(rows.size()));
        reads.incrementAndGet();
      }
      writer.get();
    } finally {
      thread.shutdownNow();
    }
    await()
        .atMost(Duration.ofMinutes(1))
        .until(() -> stream.rowsSoFar().size() >= acknowledged.get());
    assertThat(stream.rowsSoFar()).containsExactlyInAnyOrderElementsOf(upTo(acknowledged.get()));
  }

  private @Nullable Void keepBusy(AtomicInteger acknowledged, AtomicInteger reads)
      throws IOException {
    Shell cuvee = cluster.cuvee();
    for (int round = 0; round < 6; round++) {
      int readsBefore = reads.get();
      for (int load = 0; load < 2; load++) {
        cluster.ingest(
            "busy", "{'ts': '2024-03-01 10:00:00', 'n': %d}".formatted(acknowledged.get()));
        acknowledged.incrementAndGet();
      }
      String task = cuvee.json("schedule", "busy", "--wait").path("MergeRollupTask").asText();
      cluster.rest.post("/periodictask/run?taskname=RetentionManager");
      if (round % 2 == 1) {
        cuvee.ok("undo", task);
        cuvee.ok("resume", "busy");
      }
      if (round == 2) {
        cluster.failOver();
      }
      await().atMost(Duration.ofMinutes(1)).until(() -> reads.get() > readsBefore);
    }
    return null;
  }

  private static List<String> upTo(int count) {
    return IntStream.range(0, count).mapToObj(Integer::toString).toList();
  }

  Schema schema(String table) {
    return CatalogCluster.load(catalog, table).schema();
  }

  private void checkFilters(String table) throws Exception {
    for (Filter filter : FILTERS) {
      checkSame(table, filter);
    }
  }

  private void checkSame(String table, Filter filter) throws Exception {
    Schema columns = schema(table);
    List<String> stored =
        cluster.query(
            "select %s from %s where %s limit 1000"
                .formatted(RowText.BROKER.sql(columns), table, filter.sql()));
    assertThat(reader.rows(table, columns, filter))
        .as(filter.sql())
        .isNotEmpty()
        .containsExactlyInAnyOrderElementsOf(stored);
  }

  /** Each type as one value and as a list. */
  private static String fields(String moreDimensions) {
    String field = "{'name': '%s_%s', 'dataType': '%s', 'singleValueField': %s%s}";
    String dimensions =
        TYPES.stream()
            .flatMap(
                type ->
                    Stream.of("one", "many")
                        .map(
                            kind ->
                                field.formatted(
                                    kind,
                                    Ascii.toLowerCase(type),
                                    type,
                                    kind.equals("one"),
                                    type.equals("BIG_DECIMAL") ? ", 'scale': 4" : "")))
            .collect(joining(", "));
    return "%s, 'dimensionFieldSpecs': [%s, {'name': 'doc', 'dataType': 'JSON'}, {'name': 'geo.city', 'dataType': 'STRING'}%s]"
        .formatted(COUNTED, dimensions, moreDimensions);
  }

  /** Two files for each day. The even ones repeat few values, and so get dictionaries. */
  private static String[] records(int file) {
    return IntStream.range(0, 40)
        .mapToObj(
            row -> {
              StringJoiner record = new StringJoiner(", ", "{", "}");
              record.add(
                  "'ts': '2024-03-0%d 1%d:00:00.%06d', 'n': %d, 'geo.city': 'c%d', 'doc': {'a': %d}"
                      .formatted(1 + file / 2, file, row, row, row % 3, row));
              for (String type : row % 10 == 9 ? List.<String>of() : TYPES) {
                String value = value(type, file % 2 == 0 ? row % 3 : row);
                record.add(
                    "'one_%1$s': %2$s, 'many_%1$s': %3$s"
                        .formatted(
                            Ascii.toLowerCase(type),
                            value,
                            row % 10 == 8 ? "[]" : "[%1$s, null, %1$s]".formatted(value)));
              }
              return record.toString();
            })
        .toArray(String[]::new);
  }

  private static String value(String type, int i) {
    return switch (type) {
      case "INT" -> Integer.toString(i - 1);
      case "LONG" -> Long.toString(Long.MAX_VALUE - i);
      case "FLOAT", "DOUBLE" -> Double.toString((i - 1) / 8.0);
      case "BIG_DECIMAL" ->
          "'%s12345678901234567890123456789%d.0625'".formatted(i % 2 == 0 ? "" : "-", i);
      case "BOOLEAN" -> Boolean.toString(i % 2 == 0);
      case "TIMESTAMP" -> "'1969-12-31 23:59:59.%06d'".formatted(i);
      case "DATE" -> "'%s'".formatted(LocalDate.of(1969, 12, 1).plusDays(i));
      case "STRING" -> "'é%d'".formatted(i);
      default -> "'00ff%02x'".formatted(i);
    };
  }
}
