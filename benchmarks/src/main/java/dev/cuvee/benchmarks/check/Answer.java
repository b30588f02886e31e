package dev.cuvee.benchmarks.check;

import static dev.cuvee.benchmarks.check.WrongResultException.expect;
import static java.util.stream.Collectors.joining;

import dev.cuvee.benchmarks.engine.Duck;
import dev.cuvee.benchmarks.workload.Workload;
import dev.cuvee.benchmarks.workload.Workload.Kind;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.merge.MergeType;
import dev.cuvee.format.merge.Sharding;
import dev.cuvee.format.table.TableConfig;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The rows that DuckDB gets for a workload. Use it only while no engine is being timed. */
public final class Answer {
  private final Workload workload;
  private final TableConfig table;
  private final MergeSpec spec;
  private final List<Path> inputs;
  private final Path scratch;
  private final Map<String, List<String>> totalsBySql = new HashMap<>();

  public Answer(Workload workload, List<Path> inputs, Path scratch) {
    this.workload = workload;
    this.table = workload.config("answer");
    this.spec = table.mergeRollup().orElseThrow().levels().get(0).spec();
    this.inputs = inputs;
    this.scratch = scratch;
  }

  /** Aggregates over the answer's rows, such as {@code count(*), sum(clicks)}. */
  public List<String> totals(String aggregates) throws SQLException, IOException {
    List<String> totals = totalsBySql.get(aggregates);
    if (totals == null) {
      totals = rows("SELECT " + aggregates + " FROM answer").get(0);
      totalsBySql.put(aggregates, totals);
    }
    return totals;
  }

  /** The totals that a query of the merged table must give. */
  public List<String> queriedTotals(String aggregates) throws SQLException, IOException {
    boolean keepsAnswers = spec.metrics().answers() != null;
    return keepsAnswers ? rows("SELECT " + aggregates + " FROM input").get(0) : totals(aggregates);
  }

  /** The rows of a query of the views {@code input} and {@code answer}, as text. */
  public List<List<String>> rows(String sql) throws SQLException, IOException {
    try (Duck duck = open()) {
      return duck.rows(sql);
    }
  }

  /** Checks that these Parquet files hold the answer's rows, in the order that the table asks. */
  public void check(List<Path> outputs) throws SQLException, IOException, WrongResultException {
    int files = workload.kind().ingests() ? workload.data().files() : workload.data().days();
    Sharding sharding = spec.layout().sharding();
    if (sharding == null) {
      expect("output files", files, outputs.size());
    }
    try (Duck duck = open()) {
      duck.execute("CREATE VIEW output AS FROM " + Duck.readParquet(outputs));
      if (workload.kind() == Kind.SKETCH_MERGE) {
        SketchCheck.run(duck);
      } else {
        String digest = digest(duck);
        expect("rows and hash", totals(digest), duck.row("SELECT " + digest + " FROM output"));
      }
      checkErased(duck);
      for (Path output : outputs) {
        checkOrder(duck, output);
      }
      if (sharding != null) {
        checkShards(duck, sharding, outputs);
      }
    }
  }

  private Duck open() throws SQLException, IOException {
    Duck duck = Duck.open(scratch);
    duck.execute("CREATE VIEW input AS FROM " + Duck.read(inputs, table));
    duck.execute("CREATE VIEW answer AS " + workload.sql());
    return duck;
  }

  /** Sums a hash of each whole row, so a value in the wrong row shows and row order does not. */
  private String digest(Duck duck) throws SQLException {
    // The last bits of a sum of doubles depend on its order. All are sums of whole hundredths.
    boolean sums = spec.type() == MergeType.ROLLUP;
    List<String> columns =
        duck.query(
            "DESCRIBE answer",
            column -> {
              String value = valueOf(column.getString("column_name"));
              boolean isDouble = column.getString("column_type").equals("DOUBLE");
              return sums && isDouble ? "round(" + value + ", 3)" : value;
            });
    return "count(*), sum(hash(hash(" + String.join(", ", columns) + ")))";
  }

  /** A segment leaves a helper column null where the rest of the row implies its value. */
  private static String valueOf(String column) {
    int dollar = column.indexOf('$');
    if (dollar < 0) {
      return column;
    }
    String owner = column.substring(0, dollar);
    String implied =
        switch (column.substring(dollar)) {
          case "$rows" -> "1";
          case "$count" -> "if(%s IS NULL, 0, %s)".formatted(owner, valueOf("$rows"));
          default -> owner;
        };
    return "coalesce(\"%s\", %s)".formatted(column, implied);
  }

  /** A peer leaves erased columns out, and a segment holds nulls in them. */
  private void checkErased(Duck duck) throws SQLException, WrongResultException {
    List<String> stored = duck.query("DESCRIBE output", column -> column.getString("column_name"));
    for (String column : spec.changes().erased()) {
      if (stored.contains(column)) {
        String sql = "SELECT count(" + column + ") FROM output";
        expect("values left in " + column, List.of("0"), duck.row(sql));
      }
    }
  }

  private static void checkShards(Duck duck, Sharding sharding, List<Path> outputs)
      throws SQLException, WrongResultException {
    String split =
        "SELECT count(*) FROM (SELECT 1 FROM %s GROUP BY %s HAVING count(DISTINCT filename) > 1)"
            .formatted(Duck.readParquet(outputs), String.join(", ", sharding.columns()));
    expect("values in several shards", List.of("0"), duck.row(split));
    long rows = Long.parseLong(duck.row("SELECT count(*) FROM output").get(0));
    long wanted = sharding.shards() == null ? rows / sharding.targetRows() : sharding.shards();
    expect(
        "about " + wanted + " shards", true, Math.abs(outputs.size() - wanted) <= 1 + wanted / 4);
  }

  private void checkOrder(Duck duck, Path file) throws SQLException, WrongResultException {
    if (!spec.layout().sortedBy().isEmpty()) {
      String key = spec.layout().sortedBy().stream().collect(joining(", ", "row(", ")"));
      String steps =
          "SELECT "
              + key
              + " < lag("
              + key
              + ") OVER () AS falls FROM "
              + Duck.readParquet(List.of(file));
      String sql = "SELECT count(*) FROM (" + steps + ") WHERE falls";
      expect("rows out of order", List.of("0"), duck.row(sql));
    }
  }
}
