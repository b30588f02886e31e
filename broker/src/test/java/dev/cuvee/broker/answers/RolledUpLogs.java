package dev.cuvee.broker.answers;

import com.google.common.collect.Maps;
import dev.cuvee.broker.view.Helper;
import dev.cuvee.broker.view.Rollups;
import dev.cuvee.broker.view.Rollups.Tier;
import dev.cuvee.broker.view.TableTime;
import dev.cuvee.broker.view.TableView;
import dev.cuvee.broker.view.TableView.Column;
import dev.cuvee.broker.view.TableView.SegmentFile;
import dev.cuvee.format.merge.Aggregation;
import dev.cuvee.format.time.Rounding;
import dev.cuvee.format.time.TimeFormat;
import dev.cuvee.format.time.TimeGrain;
import dev.cuvee.format.time.TimeRange;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Request logs as they were loaded, and the same rows in three tiers: by the hour until 4 November,
 * by five minutes until the 5th, then raw. New York's clocks go back on the 3rd. DuckDB rolls them
 * up.
 */
final class RolledUpLogs {
  private static final long FIRST_MS = Instant.parse("2024-11-02T00:00:00Z").toEpochMilli();
  private static final long DAY_MS = Duration.ofDays(1).toMillis();
  private static final List<Column> COLUMNS =
      List.of(
          new Column("bytes", "BIGINT", "NULL"),
          new Column("cpu", "DOUBLE", "NULL"),
          new Column("ms", "BIGINT", "NULL"),
          new Column("region", "VARCHAR", "NULL"),
          new Column("status", "INTEGER", "NULL"),
          new Column("ts", "TIMESTAMPTZ", "NULL"),
          new Column("who", "VARCHAR", "NULL"));
  private static final TableTime TIME = new TableTime("ts", "TIMESTAMPTZ", TimeFormat.TIMESTAMP);
  private static final List<String> METRICS = List.of("bytes", "cpu", "ms");

  private RolledUpLogs() {}

  static void write(Path folder) throws SQLException {
    try (Connection duck = DriverManager.getConnection("jdbc:duckdb:");
        Statement statement = duck.createStatement()) {
      statement.execute("SET TimeZone = 'UTC'");
      statement.execute(
          """
          CREATE TABLE logs AS SELECT (hash(i, 1) %% 9000)::BIGINT AS bytes,
            if(i %% 7 = 0, NULL, (hash(i, 2) %% 400) / 4) AS cpu, (hash(i, 3) %% 500)::BIGINT - 20 AS ms,
            if(i > 9000 AND i %% 5 = 0, 'new', ['eu', 'us', NULL][i %% 3 + 1]) AS region,
            if(i %% 11 = 0, 500, 200) AS status, make_timestamptz((%d + i * 34567) * 1000) AS ts, 'u' || i %% 97 AS who
          FROM range(9900) r(i)"""
              .formatted(FIRST_MS));
      String helpers =
          METRICS.stream()
              .map(
                  "sum(%1$s)::DOUBLE %1$s, count(%1$s) %1$s$count, min(%1$s) %1$s$min, max(%1$s) %1$s$max"
                      ::formatted)
              .collect(Collectors.joining(", "));
      String rollup =
          "SELECT time_bucket(INTERVAL %s, ts) AS ts, region, status, count(*) \"$rows\", %s FROM logs WHERE %s GROUP BY ALL";
      Map<String, String> files =
          Map.of(
              "loaded",
              "FROM logs",
              "hours",
              rollup.formatted("1 HOUR", helpers, "ts < '2024-11-04'"),
              "minutes",
              rollup.formatted("5 MINUTE", helpers, "ts >= '2024-11-04' AND ts < '2024-11-05'"),
              "raw",
              "FROM logs WHERE ts >= '2024-11-05'");
      for (Map.Entry<String, String> file : files.entrySet()) {
        statement.execute(
            "COPY (%s) TO '%s' (FORMAT parquet)"
                .formatted(file.getValue(), folder.resolve(file.getKey())));
      }
    }
  }

  static TableView loaded() {
    return new TableView("logs", COLUMNS, TIME, files("loaded"));
  }

  static TableView rolledUp(boolean movesTimeBounds) {
    List<Helper> helpers = new ArrayList<>(List.of(new Helper("$rows", "BIGINT", true, "1")));
    for (Column metric : COLUMNS.subList(0, METRICS.size())) {
      String name = metric.name();
      helpers.add(
          new Helper(name + "$count", "BIGINT", true, "(" + name + " IS NOT NULL)::BIGINT"));
      helpers.add(new Helper(name + "$sum", metric.type(), false, name));
      helpers.add(new Helper(name + "$min", metric.type(), true, name));
      helpers.add(new Helper(name + "$max", metric.type(), true, name));
    }
    List<Tier> tiers = List.of(tier("1h", 0, 0, 2), tier("5m", 1, 2, 3));
    Rollups rollups =
        new Rollups(
            Maps.toMap(METRICS, name -> Aggregation.SUM),
            tiers,
            FIRST_MS + 3 * DAY_MS,
            movesTimeBounds);
    return new TableView("logs", COLUMNS, TIME, files("hours", "minutes", "raw"), helpers, rollups);
  }

  private static Tier tier(String step, int segment, int firstDay, int endDay) {
    TimeGrain grain = TimeGrain.parse(step);
    TimeRange times =
        new TimeRange(FIRST_MS + firstDay * DAY_MS, FIRST_MS + endDay * DAY_MS - grain.nominalMs());
    return new Tier(
        true, new Rounding(List.of(grain), 0), Set.of("who"), List.of(segment), List.of(times));
  }

  private static List<SegmentFile> files(String... names) {
    return Stream.of(names).map(name -> new SegmentFile(name, name)).toList();
  }
}
