package dev.cuvee.it.answers;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cuvee.cli.Shell;
import dev.cuvee.cli.client.ControllerClient;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Random;
import java.util.StringJoiner;

/**
 * A seeded table of request logs that keeps answers, with a ladder of two steps. Its rows also go,
 * as they are, into a DuckDB table of the same name.
 */
final class DrawnTable {
  /** The clocks of New York change on the third day. */
  static final LocalDate FIRST_DAY = LocalDate.parse("2024-03-08");

  static final int DAYS = 8;

  enum TimeType {
    TIMESTAMP,
    MILLISECONDS,
    SECONDS
  }

  final String name;
  final TimeType timeType;
  final ZoneId zone;
  final Duration coarseStep;

  /** How the stored column holds the metric {@code cpu}. */
  final String cpuAggregation;

  private final ControllerClient rest;
  private final Shell cuvee;
  private final Connection duck;
  private final Random random;
  private final Duration fineStep;
  private final String otherKeys;
  private boolean hasLaterMetric;
  private int firstRawDay;

  DrawnTable(String url, Connection duck, int seed) throws IOException, SQLException {
    this.rest = new ControllerClient(url);
    this.cuvee = new Shell("--controller", url);
    this.duck = duck;
    name = "logs" + seed;
    random = new Random(seed * 7919L);
    timeType = TimeType.values()[Math.max(0, seed % 4 - 1)];
    zone = ZoneId.of(List.of("UTC", "America/New_York", "Asia/Kolkata").get(seed % 3));
    cpuAggregation = List.of("lastWithTime", "avg", "max", "firstWithTime", "min").get(seed % 5);
    fineStep = Duration.ofMinutes(pick(5, 15, 60));
    coarseStep = Duration.ofHours(pick(1, 6, 24));
    otherKeys =
        pick(
            "",
            ", 'fine.maxNumRecordsPerSegment': '200'",
            ", 'coarse.partitionType': 'hashed', 'coarse.partitionDimensions': 'region', 'coarse.numShards': '2'");
    send("POST", "/schemas", schema());
    send("POST", "/tables", config(0, 0));
    execute(
        """
        CREATE TABLE %s (ts %s, region VARCHAR, status INTEGER, page VARCHAR, who VARCHAR,
          ms BIGINT, bytes BIGINT, cpu DOUBLE, price DECIMAL(38, 2), later BIGINT)"""
            .formatted(name, timeType == TimeType.TIMESTAMP ? "TIMESTAMPTZ" : "BIGINT"));
  }

  private String schema() {
    return """
        {'schemaName': '%s',
         'dimensionFieldSpecs': [{'name': 'region', 'dataType': 'STRING'}, {'name': 'status', 'dataType': 'INT'},
           {'name': 'page', 'dataType': 'STRING'}, {'name': 'who', 'dataType': 'STRING'}],
         'metricFieldSpecs': [{'name': 'ms', 'dataType': 'LONG'}, {'name': 'bytes', 'dataType': 'INT'},
           {'name': 'cpu', 'dataType': 'DOUBLE'}, {'name': 'price', 'dataType': 'BIG_DECIMAL', 'scale': 2}%s],
         'dateTimeFieldSpecs': [{'name': 'ts', %s}]}
        """
        .formatted(
            name,
            hasLaterMetric ? ", {'name': 'later', 'dataType': 'LONG'}" : "",
            timeType == TimeType.TIMESTAMP
                ? "'dataType': 'TIMESTAMP', 'granularity': '1:SECONDS'"
                : "'dataType': 'LONG', 'format': '1:" + timeType + ":EPOCH'");
  }

  private String config(int coarseDays, int fineDays) {
    return """
        {'tableName': '%s', 'tableType': 'OFFLINE', 'segmentsConfig': {'timeColumnName': 'ts'},
         'task': {'taskTypeConfigsMap': {'MergeRollupTask': {'keepAnswers': 'true',
           'percentiles': 'ms,cpu', 'distinct': 'who', 'cpu.aggregationType': '%s', 'bytes.aggregationType': 'max',
           %s, %s, 'coarse.eraseDimensionValues': 'page'%s}}}}
        """
        .formatted(
            name,
            cpuAggregation,
            level("fine", fineStep, fineDays),
            level("coarse", coarseStep, coarseDays),
            otherKeys);
  }

  /** The buffer ends at noon of the first day that is not due, so the test may take its time. */
  private String level(String level, Duration step, int dueDays) {
    Instant noon = border(dueDays).plus(Duration.ofHours(12));
    return """
        '%1$s.mergeType': 'rollup', '%1$s.bucketTimePeriod': '1d', '%1$s.timeZone': '%2$s',
        '%1$s.roundBucketTimePeriod': '%3$dm', '%1$s.bufferTimePeriod': '%4$dm'"""
        .formatted(
            level,
            zone,
            step.toMinutes(),
            Duration.between(noon, Instant.now()).toMinutes() + (level.equals("fine") ? 0 : 1));
  }

  /** The start of one of the table's days. */
  Instant border(int day) {
    return FIRST_DAY.plusDays(day).atStartOfDay(zone).toInstant();
  }

  Instant rawFrom() {
    return border(firstRawDay);
  }

  boolean hasLaterMetric() {
    return hasLaterMetric;
  }

  void addMetric() throws IOException {
    hasLaterMetric = true;
    send("PUT", "/schemas/" + name, schema());
  }

  /** Takes this many days to the coarse step, and this many to at least the fine one. */
  void rollUp(int coarseDays, int fineDays) throws IOException {
    send("PUT", "/tables/" + name, config(coarseDays, fineDays));
    cuvee.ok("schedule", name, "--wait");
    firstRawDay = fineDays;
  }

  /**
   * Loads rows of all days, so after a rollup some are late. Most come in bursts, and so fold. No
   * two have one time, which would leave the last value open.
   */
  void load(int batch, int rows) throws IOException, SQLException {
    StringJoiner csv =
        new StringJoiner("\n")
            .add("ts,region,status,page,who,ms,bytes,cpu,price" + (hasLaterMetric ? ",later" : ""));
    StringJoiner values = new StringJoiner(", ");
    long[] seconds =
        random
            .ints(0, DAYS * 24 * 4)
            .mapToLong(
                slot ->
                    (slot % 8 < 6 ? slot / 24 * 24 : slot) * 900L
                        + 10L * random.nextInt(90)
                        + batch)
            .distinct()
            .limit(rows)
            .toArray();
    for (long second : seconds) {
      Instant time =
          border(0)
              .plusSeconds(second)
              .plusMillis(timeType == TimeType.SECONDS ? 0 : random.nextInt(1000));
      List<String> cells =
          List.of(
              literal(time),
              pick("'eu'", "'eu'", "'us'", "NULL"),
              pick("200", "200", "200", "500"),
              pick("'home'", "'cart'"),
              pick("'u" + random.nextInt(400) + "'", "'u1'", "NULL"),
              Long.toString(Math.round(Math.exp(random.nextDouble() * 9)) - 3),
              Integer.toString(random.nextInt(9000)),
              pick("NULL", "0", Double.toString(random.nextInt(400) / 4.0 - 20), "12.5"),
              pick("NULL", "0.01", random.nextInt(100) + ".25", "-3"),
              hasLaterMetric ? pick("NULL", "1", "7") : "NULL");
      values.add("(" + String.join(", ", cells) + ")");
      csv.add(String.join(",", cells.subList(0, hasLaterMetric ? 10 : 9)).replaceAll("'|NULL", ""));
    }
    execute("INSERT INTO " + name + " VALUES " + values);
    send("POST", "/ingestFromFile?tableNameWithType=" + name + "_OFFLINE", csv.toString());
  }

  /** A time as it is compared with the time column. */
  String literal(Instant time) {
    return switch (timeType) {
      case TIMESTAMP ->
          "'"
              + time.atOffset(ZoneOffset.UTC).toLocalDate()
              + " "
              + time.toString().substring(11)
              + "'";
      case MILLISECONDS -> Long.toString(time.toEpochMilli());
      case SECONDS -> Long.toString(time.getEpochSecond());
    };
  }

  /** The time column as a TIMESTAMPTZ. */
  String timestamp() {
    return switch (timeType) {
      case TIMESTAMP -> "ts";
      case MILLISECONDS -> "epoch_ms(ts)::TIMESTAMPTZ";
      case SECONDS -> "to_timestamp(ts)";
    };
  }

  @SafeVarargs
  private <T> T pick(T... choices) {
    return choices[random.nextInt(choices.length)];
  }

  private void execute(String sql) throws SQLException {
    try (Statement statement = duck.createStatement()) {
      statement.execute(sql);
    }
  }

  /** JSON may be written with single quotes. */
  private JsonNode send(String method, String path, String text) throws IOException {
    byte[] bytes = text.replace('\'', '"').getBytes(UTF_8);
    return rest.send(method, path, "text/plain", body -> body.write(bytes));
  }
}
