package dev.cuvee.benchmarks.workload;

import static dev.cuvee.benchmarks.data.DataSets.BUSY_MONTH;
import static dev.cuvee.benchmarks.data.DataSets.DUPLICATES;
import static dev.cuvee.benchmarks.data.DataSets.HOT_KEY;
import static dev.cuvee.benchmarks.data.DataSets.IN_TIME_ORDER;
import static dev.cuvee.benchmarks.data.DataSets.LONG_STRINGS;
import static dev.cuvee.benchmarks.data.DataSets.MONTH;
import static dev.cuvee.benchmarks.data.DataSets.MOSTLY_NULL;
import static dev.cuvee.benchmarks.data.DataSets.MULTI_VALUE;
import static dev.cuvee.benchmarks.data.DataSets.SKETCHES;
import static dev.cuvee.benchmarks.data.DataSets.STANDARD;
import static dev.cuvee.benchmarks.data.DataSets.TEN_ROWS;
import static dev.cuvee.benchmarks.data.DataSets.THOUSAND_ROWS;
import static dev.cuvee.benchmarks.data.DataSets.TINY_FILES;
import static dev.cuvee.benchmarks.data.DataSets.WIDE;
import static dev.cuvee.benchmarks.workload.Engine.CLUSTER;
import static dev.cuvee.benchmarks.workload.Engine.CUVEE;
import static dev.cuvee.benchmarks.workload.Engine.DUCKDB;
import static dev.cuvee.benchmarks.workload.Engine.PINOT;
import static dev.cuvee.benchmarks.workload.Engine.POLARS;
import static dev.cuvee.benchmarks.workload.Engine.REENCODED;
import static java.util.stream.Collectors.joining;

import dev.cuvee.benchmarks.data.DataSet;
import dev.cuvee.benchmarks.workload.Workload.Kind;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.schema.FieldRole;
import dev.cuvee.format.schema.FieldSpec;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Every workload. To add one, add a line to a list. */
public final class Workloads {
  private static final Table CONCAT = Table.merging("concat");
  private static final Table HOURLY =
      Table.merging("rollup").with("day.roundBucketTimePeriod", "1h");
  private static final Table HOURLY_EVENTS = HOURLY.with("latencyMs.aggregationType", "max");
  private static final Table KEPT_EVENTS = HOURLY_EVENTS.with("keepAnswers", "true");
  private static final Table BY_PAGE = CONCAT.with("day.partitionDimensions", "page");
  private static final Table BY_RANGE =
      BY_PAGE.with("day.partitionType", "range").with("day.targetRowsPerSegment", "600000");
  private static final Table BY_HASH =
      BY_PAGE.with("day.partitionType", "hashed").with("day.numShards", "8");

  /** Druid's order: the time, and then the dimensions. */
  private static final String TIME_FIRST = "ts,page,country,device,browser,campaign,userId";

  private static final String ALL_ROWS = "SELECT * FROM input";
  private static final String HOUR = "ts - ts % 3600000 AS ts";

  private static final String FEW_DIMENSIONS = "country, device, browser, campaign";
  private static final String ALL_DIMENSIONS = FEW_DIMENSIONS + ", page, userId";

  /** Ends the name of a workload that is another one with answers kept. */
  public static final String KEPT = "-kept";

  public static final List<Workload> CORE =
      List.of(
          merge("concat", STANDARD, CONCAT, ALL_ROWS, REENCODED, CLUSTER, PINOT),
          sort("sorted", STANDARD, "page", CLUSTER, PINOT),
          merge(
              "rollup",
              STANDARD,
              HOURLY_EVENTS.erasing("page,userId"),
              eventsBy(FEW_DIMENSIONS),
              CLUSTER,
              PINOT),
          merge("rollup-wide", STANDARD, HOURLY_EVENTS, eventsBy(ALL_DIMENSIONS), CLUSTER, PINOT),
          merge("tiny", TINY_FILES, CONCAT, ALL_ROWS, CLUSTER, PINOT));

  public static final List<Workload> ANSWERS =
      List.of(
          merge(
              "rollup" + KEPT,
              STANDARD,
              KEPT_EVENTS.erasing("page,userId"),
              keptEventsBy(FEW_DIMENSIONS),
              CLUSTER),
          merge("rollup-wide" + KEPT, STANDARD, KEPT_EVENTS, keptEventsBy(ALL_DIMENSIONS)),
          sketching("rollup-percentiles", "percentiles", "latencyMs"),
          sketching("rollup-distinct", "distinct", "userId"));

  /** A month of rolled-up rows, many or few, over which a dashboard's query is timed. */
  public static final List<Workload> DASHBOARDS =
      List.of(
          merge(
              "four dimensions",
              BUSY_MONTH,
              KEPT_EVENTS.erasing("page,userId"),
              keptEventsBy(FEW_DIMENSIONS)),
          merge(
              "two dimensions",
              BUSY_MONTH,
              KEPT_EVENTS.erasing("page,userId,country,campaign"),
              keptEventsBy("device, browser")));

  public static final List<Workload> SERVICE =
      List.of(
          ingest("csv", STANDARD),
          new Workload(
              "json", Kind.JSON, STANDARD, CONCAT, ALL_ROWS, Set.of(CUVEE, DUCKDB, POLARS)),
          new Workload(
              "parquet", Kind.PARQUET, STANDARD, CONCAT, ALL_ROWS, Set.of(CUVEE, DUCKDB, POLARS)),
          new Workload("backlog", Kind.MERGE, MONTH, CONCAT, ALL_ROWS, Set.of(CLUSTER)),
          new Workload("ten-rows", Kind.MERGE, TEN_ROWS, CONCAT, ALL_ROWS, Set.of(CLUSTER)));

  public static final List<Workload> SHAPES =
      List.of(
          merge("columns-concat", WIDE, CONCAT, ALL_ROWS),
          sumHourly("columns-rollup", WIDE),
          merge("nulls-concat", MOSTLY_NULL, CONCAT, ALL_ROWS),
          // Polars gives 0 for a sum of nulls.
          sumHourly("nulls-rollup", MOSTLY_NULL).without(POLARS),
          merge("lists-concat", MULTI_VALUE, CONCAT, ALL_ROWS),
          sumHourly("lists-rollup", MULTI_VALUE),
          merge("strings-concat", LONG_STRINGS, CONCAT, ALL_ROWS),
          sort("strings-sorted", LONG_STRINGS, "message"),
          sumHourly("hot-key", HOT_KEY),
          merge("presorted", IN_TIME_ORDER, CONCAT.orderedBy("ts"), ALL_ROWS + " ORDER BY ts"),
          merge("dedup", DUPLICATES, Table.merging("dedup"), "SELECT DISTINCT * FROM input"),
          new Workload(
              "sketches",
              Kind.SKETCH_MERGE,
              SKETCHES,
              HOURLY
                  .erasing("visitor")
                  .with("theta.aggregationType", "distinctCountThetaSketch")
                  .with("hll.aggregationType", "distinctCountHLL")
                  .with("kll.aggregationType", "percentileKLL"),
              "SELECT "
                  + HOUR
                  + ", site, count(*) AS visits, count(DISTINCT visitor) AS visitors,"
                  + " quantile_disc(visitor, 0.45) AS low, quantile_disc(visitor, 0.55) AS high"
                  + " FROM input GROUP BY ALL",
              Set.of(CUVEE)),
          sumHourly("thousand-rows", THOUSAND_ROWS));

  public static final List<Workload> PARTITIONING =
      List.of(partition("range", BY_RANGE), partition("hashed", BY_HASH));

  /** Ways to store the standard input, whose size and query time are measured. */
  public static final List<Workload> LAYOUTS =
      List.of(
          merge("concatenated", STANDARD, CONCAT, ALL_ROWS),
          merge("hashed by page", STANDARD, BY_HASH.with("day.sortBy", TIME_FIRST), ALL_ROWS),
          merge("ranges of page", STANDARD, BY_RANGE.with("day.sortBy", TIME_FIRST), ALL_ROWS),
          merge(
              "ranges of page, sorted by it",
              STANDARD,
              BY_RANGE.with("day.sortBy", "page,ts"),
              ALL_ROWS));

  /** The query that {@link #KNOWN_TOTALS} answers. */
  public static final String TOTALS = "count(*), sum(clicks), sum(bytes), max(latencyMs)";

  /** By workload, at scale 1 and seed 1. They pin the generator, and so the published figures. */
  public static final Map<String, List<String>> KNOWN_TOTALS =
      Map.of(
          "concat", standardTotals(4_800_000),
          "sorted", standardTotals(4_800_000),
          "rollup", standardTotals(1_719_516),
          "rollup-wide", standardTotals(4_800_000),
          "rollup-kept", standardTotals(1_719_516),
          "rollup-wide-kept", standardTotals(4_800_000),
          "csv", standardTotals(4_800_000));

  private Workloads() {}

  /** The job that turns a data set's CSV files into segments. */
  public static Workload ingest(String name, DataSet data) {
    return new Workload(
        name, Kind.CSV, data, CONCAT, ALL_ROWS, Set.of(CUVEE, DUCKDB, POLARS, PINOT));
  }

  private static Workload merge(
      String name, DataSet data, Table table, String sql, Engine... furtherEngines) {
    Set<Engine> engines = EnumSet.of(CUVEE, DUCKDB, POLARS);
    engines.addAll(List.of(furtherEngines));
    return new Workload(name, Kind.MERGE, data, table, sql, engines);
  }

  private static Workload partition(String name, Table table) {
    return new Workload(
        name,
        Kind.MERGE,
        STANDARD,
        table.with("day.sortBy", TIME_FIRST),
        ALL_ROWS,
        Set.of(CUVEE, DUCKDB));
  }

  private static Workload sort(String name, DataSet data, String column, Engine... furtherEngines) {
    String sql = ALL_ROWS + " ORDER BY " + column + ", ts";
    return merge(name, data, CONCAT.orderedBy(column, "ts"), sql, furtherEngines);
  }

  private static String eventsBy(String dimensions) {
    return "SELECT "
        + String.join(", ", HOUR, dimensions, sum("clicks"), sum("bytes"))
        + ", sum(revenue) AS revenue, max(latencyMs) AS latencyMs FROM input GROUP BY ALL";
  }

  /** Adds what a table that keeps answers stores beside the metrics' own columns. */
  private static String keptEventsBy(String dimensions) {
    Stream<String> ofSummed =
        Stream.of("clicks", "bytes", "revenue").map(name -> helpers(name, "count", "min", "max"));
    String helpers =
        Stream.concat(ofSummed, Stream.of(helpers("latencyMs", "count", "sum", "min")))
            .collect(joining(", "));
    return eventsBy(dimensions + ", count(*) AS \"$rows\", " + helpers);
  }

  private static String helpers(String metric, String... functions) {
    return Stream.of(functions)
        .map(
            function ->
                "%1$s(input.%2$s)%3$s AS \"%2$s$%1$s\""
                    .formatted(function, metric, function.equals("sum") ? "::BIGINT" : ""))
        .collect(joining(", "));
  }

  /** No peer writes these sketches. */
  private static Workload sketching(String name, String key, String column) {
    Table table = KEPT_EVENTS.erasing("page,userId").with(key, column);
    return new Workload(
        name, Kind.MERGE, STANDARD, table, keptEventsBy(FEW_DIMENSIONS), Set.of(CUVEE));
  }

  /** Rolls up by the hour and all dimensions, and sums all metrics. */
  private static Workload sumHourly(String name, DataSet data) {
    String columns =
        data.schema("input").fields().stream().map(Workloads::hourly).collect(joining(", "));
    return merge(name, data, HOURLY, "SELECT " + columns + " FROM input GROUP BY ALL");
  }

  private static String hourly(FieldSpec field) {
    String name = field.name();
    if (field.role() != FieldRole.METRIC) {
      return name.equals(DataSet.TIME_COLUMN) ? HOUR : name;
    }
    return field.dataType() == DataType.DOUBLE ? "sum(" + name + ") AS " + name : sum(name);
  }

  /** Without the cast, DuckDB would store a sum of integers as a double. */
  private static String sum(String integers) {
    return "sum(" + integers + ")::BIGINT AS " + integers;
  }

  private static List<String> standardTotals(long rows) {
    return List.of(String.valueOf(rows), "7201158", "480259931719", "2004");
  }
}
