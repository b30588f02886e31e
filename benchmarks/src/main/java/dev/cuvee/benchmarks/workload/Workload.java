package dev.cuvee.benchmarks.workload;

import com.google.common.collect.Sets;
import dev.cuvee.benchmarks.data.DataSet;
import dev.cuvee.format.table.TableConfig;
import java.util.Set;

/**
 * One job that engines are timed on.
 *
 * @param sql the rows that the job must give, from the view {@code input}
 */
public record Workload(
    String name, Kind kind, DataSet data, Table table, String sql, Set<Engine> engines) {

  /** What the job is, and so how its output is checked. */
  public enum Kind {
    MERGE,
    /** A merge whose SQL gives the exact values that the merged sketches must estimate. */
    SKETCH_MERGE,
    /** Each file of this format becomes a segment. */
    CSV,
    JSON,
    PARQUET;

    public boolean ingests() {
      return this != MERGE && this != SKETCH_MERGE;
    }
  }

  public Workload vary(double scale, long seed) {
    return new Workload(name, kind, data.vary(scale, seed), table, sql, engines);
  }

  public TableConfig config(String tableName) {
    return TableConfig.parse(table.json(tableName), data.schema(tableName));
  }

  Workload without(Engine engine) {
    return new Workload(name, kind, data, table, sql, Sets.difference(engines, Set.of(engine)));
  }
}
