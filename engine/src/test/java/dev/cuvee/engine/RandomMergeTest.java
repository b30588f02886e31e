package dev.cuvee.engine;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cuvee.format.merge.Aggregation;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.merge.MergeType;
import dev.cuvee.format.merge.Metric;
import dev.cuvee.format.merge.MetricRule;
import dev.cuvee.format.merge.Metrics;
import dev.cuvee.format.merge.OutputLayout;
import dev.cuvee.format.merge.RowChanges;
import dev.cuvee.format.schema.FieldRole;
import dev.cuvee.format.schema.FieldSpec;
import dev.cuvee.format.segment.Partitioning;
import dev.cuvee.format.segment.SegmentReader;
import dev.cuvee.format.segment.SegmentSchema;
import dev.cuvee.format.segment.SegmentSummary;
import dev.cuvee.format.segment.SegmentWriter;
import dev.cuvee.format.time.TimeGrain;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Merges of random schemas, specs and budgets give the rows that DuckDB's SQL gives. */
final class RandomMergeTest {
  @TempDir Path folder;

  /** {@code -Dseeds=N} runs more. */
  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("seeds", 120));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void agreesWithDuckDb(int seed) throws Exception {
    boolean large = seed % 20 >= 17;
    RandomTable table = new RandomTable(seed, large ? 4 : 14);
    List<Integer> sizes =
        large ? List.of(1, 8_192, 65_535, 65_536, 65_537) : List.of(0, 1, 2, 9, 200, 513, 3_000);
    List<Integer> inputRows =
        Stream.generate(() -> table.pick(sizes)).limit(table.pick(List.of(1, 2, 5))).toList();
    MergeSpec spec = randomSpec(table, List.of(MergeType.values()).get(seed % 3), large);
    long memory = table.pick(List.of(large ? 4L << 20 : 40L << 10, 1L << 28));

    check(table, spec, inputRows, memory, seed % 2 == 0);
  }

  @ParameterizedTest
  @ValueSource(ints = {-1, 0, 1})
  void agreesAroundTheEndOfARowGroup(int beyond) throws Exception {
    RandomTable table = new RandomTable(7L + beyond, 1);
    MergeSpec spec =
        MergeSpec.concat(table.schema, RandomTable.TIME)
            .with(
                OutputLayout.ONE_SEGMENT
                    .withSortedBy(beyond == 0 ? List.of(RandomTable.TIME) : List.of())
                    .withMaxRows(SegmentWriter.ROW_GROUP_ROWS + 1L));

    check(table, spec, List.of(SegmentWriter.ROW_GROUP_ROWS + beyond, 2), 1L << 28, true);
  }

  private static MergeSpec randomSpec(RandomTable table, MergeType type, boolean large) {
    Map<String, MetricRule> metrics = new HashMap<>();
    List<Aggregation> aggregations =
        List.of(Aggregation.SUM, Aggregation.MIN, Aggregation.MAX, Aggregation.COUNT);
    table
        .names(FieldRole.METRIC)
        .forEach(m -> metrics.put(m, MetricRule.of(table.pick(aggregations))));
    List<String> keys =
        table.schema.fields().stream()
            .filter(
                f -> f.singleValue() && (type != MergeType.ROLLUP || f.role() != FieldRole.METRIC))
            .map(FieldSpec::name)
            .toList();
    String bucket = table.pick(Arrays.asList(null, "1d", "1d", "7h"));
    String rounding = table.pick(Arrays.asList(null, "1h", "10m", "5h"));
    RowChanges changes =
        RowChanges.NONE
            .withRounding(rounding == null ? null : TimeGrain.parse(rounding))
            .withErased(
                table.names(FieldRole.DIMENSION).stream()
                    .filter(d -> table.random.nextInt(6) == 0)
                    .toList());
    OutputLayout layout =
        OutputLayout.ONE_SEGMENT
            .withBucket(bucket == null ? null : TimeGrain.parse(bucket))
            .withSortedBy(
                Stream.generate(() -> table.pick(keys))
                    .limit(table.pick(List.of(0, 0, 1, 3)))
                    .toList())
            .withPartitions(
                table.random.nextInt(4) == 0
                    ? List.of(new Partitioning(table.pick(keys), "Murmur", 3, Map.of()))
                    : List.of())
            .withMaxRows(
                table.pick(
                    List.of(5_000_000, 5_000_000, large ? 65_536 : 513, large ? 70_000 : 3_000)));
    List<Metric> defined =
        metrics.entrySet().stream().map(e -> new Metric(e.getKey(), e.getValue(), null)).toList();
    return new MergeSpec(
        table.schema, RandomTable.TIME, type, new Metrics(defined), changes, layout);
  }

  private void check(
      RandomTable table, MergeSpec spec, List<Integer> inputRows, long memory, boolean splice)
      throws IOException, SQLException {
    SegmentSchema stored = spec.storedSchema();
    List<Path> inputs = new ArrayList<>();
    for (int rows : inputRows) {
      int groupRows = table.pick(List.of(rows + 1, rows + 1, rows / 3 + 1));
      Path file = folder.resolve("input-" + inputs.size() + ".parquet");
      inputs.add(RandomTable.write(file, stored, table.rows(stored, rows), groupRows));
    }
    inputs.add(RandomTable.write(folder.resolve("last"), stored, table.rows(stored, 1), 1));
    Path out = Files.createDirectory(folder.resolve("out"));
    List<Path> outputs;
    try (LocalMerge local = new LocalMerge(new MergeEngine(splice), memory, 2)) {
      outputs = local.merge(spec, inputs, out);
    }

    try (Stream<Path> left = Files.list(out)) {
      assertThat(left).containsExactlyInAnyOrderElementsOf(outputs);
    }
    checkSegments(spec, outputs);
    try (Duck duck = new Duck()) {
      String columns =
          table.schema.fields().stream().map(f -> asRead(table, f)).collect(joining(","));
      duck.run("CREATE TABLE input AS SELECT %s FROM %s".formatted(columns, Duck.scan(inputs)));
      duck.run("CREATE TABLE output AS SELECT %s FROM %s".formatted(columns, Duck.scan(outputs)));
      duck.assertSameRows("FROM output", expected(spec));
      checkOrder(duck, spec, outputs);
    }
  }

  private static String asRead(RandomTable table, FieldSpec field) {
    return field.name().equals(RandomTable.TIME) ? table.clock.sql() + " AS t" : field.name();
  }

  private static String expected(MergeSpec spec) {
    List<String> columns = new ArrayList<>();
    for (FieldSpec field : spec.schema().fields()) {
      String name = field.name();
      if (spec.erases(name)) {
        columns.add("CASE WHEN false THEN " + name + " END");
      } else if (name.equals(RandomTable.TIME) && spec.changes().rounding() != null) {
        columns.add(
            "t - ((t %% %1$s) + %1$s) %% %1$s".formatted(spec.changes().rounding().nominalMs()));
      } else if (field.role() == FieldRole.METRIC && spec.type() == MergeType.ROLLUP) {
        Aggregation aggregation = spec.metrics().get(name).aggregation();
        columns.add(aggregation == Aggregation.COUNT ? "count(*)" : aggregation + "(" + name + ")");
      } else {
        columns.add(name);
      }
    }
    String select = "SELECT " + String.join(",", columns);
    return switch (spec.type()) {
      case CONCAT -> select + " FROM input";
      case ROLLUP -> select + " FROM input GROUP BY ALL";
      case DEDUP -> select + " FROM (SELECT DISTINCT * FROM input)";
    };
  }

  /** Each output is true to its footer and within one cell, and only a cell's last is not full. */
  private static void checkSegments(MergeSpec spec, List<Path> outputs) throws IOException {
    List<Object> closedCells = new ArrayList<>();
    for (Path output : outputs) {
      SegmentReader reader = SegmentReader.open(output);
      SegmentSummary summary = reader.summary();
      SegmentSummary recounted = reader.recount(spec.storedSchema());
      assertThat(summary.time()).isEqualTo(recounted.time());
      assertThat(summary.ledger().metrics().keySet())
          .containsAll(recounted.ledger().metrics().keySet());
      assertThat(summary.rows()).isBetween(1L, spec.layout().maxRows());
      assertThat(summary.partitions()).hasSameSizeAs(spec.layout().partitions());
      long bucket = 0;
      if (spec.layout().bucket() != null) {
        bucket = Math.floorDiv(summary.time().startMs(), spec.layout().bucket().nominalMs());
        assertThat(Math.floorDiv(summary.time().endMs(), spec.layout().bucket().nominalMs()))
            .isEqualTo(bucket);
      }
      Object cell = List.of(bucket, summary.partitions());
      assertThat(closedCells).doesNotContain(cell);
      if (summary.rows() < spec.layout().maxRows()) {
        closedCells.add(cell);
      }
    }
  }

  private static void checkOrder(Duck duck, MergeSpec spec, List<Path> outputs)
      throws SQLException {
    if (!spec.layout().sortedBy().isEmpty()) {
      String order =
          spec.layout().sortedBy().stream().map(c -> c + " NULLS FIRST").collect(joining(","));
      String misplaced =
          "FROM read_parquet([%s], filename = true, file_row_number = true) SELECT file_row_number"
              + " QUALIFY row_number() OVER (PARTITION BY filename ORDER BY %s, file_row_number)"
              + " <> file_row_number + 1 LIMIT 3";
      String files = outputs.stream().map(file -> "'" + file + "'").collect(joining(","));
      assertThat(duck.rows(misplaced.formatted(files, order))).isEmpty();
    } else if (spec.type() == MergeType.CONCAT && spec.layout().partitions().isEmpty()) {
      duck.run("CREATE TABLE expected(t) AS " + expected(spec));
      String bucket =
          spec.layout().bucket() == null
              ? ""
              : "floor(t / " + spec.layout().bucket().nominalMs() + "),";
      duck.assertSameRows(
          "SELECT rowid + 1, t FROM output",
          "SELECT row_number() OVER (ORDER BY %s rowid), t FROM expected".formatted(bucket));
    }
  }
}
