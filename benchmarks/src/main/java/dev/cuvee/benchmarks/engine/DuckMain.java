package dev.cuvee.benchmarks.engine;

import com.google.common.collect.Iterables;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.merge.Sharding;
import dev.cuvee.format.page.ChunkEncoder;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.ingest.rows.FileWorkers;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;

/** Does a {@link Job} with DuckDB. */
public final class DuckMain {
  private static final String TUNED =
      "FORMAT parquet, PARQUET_VERSION V2, WRITE_BLOOM_FILTER false, COMPRESSION zstd,"
          + " COMPRESSION_LEVEL "
          + ChunkEncoder.ZSTD_LEVEL;

  private DuckMain() {}

  public static void main(String[] args) throws Exception {
    Job job = Job.read(args[0]);
    try (Duck duck = Duck.open(Path.of(job.scratch()))) {
      // Spares it time and memory wherever the SQL asks for no order.
      duck.execute("SET preserve_insertion_order = false");
      if (job.memoryMb() != null) {
        duck.execute("SET memory_limit = '" + job.memoryMb() + "MiB'");
      }
      if (job.ingests()) {
        TableConfig table = job.config();
        Job.serve(
            folder ->
                new FileWorkers().map(job.inputFiles(), file -> ingest(duck, table, file, folder)));
      } else {
        duck.execute("CREATE VIEW input AS FROM " + Duck.readParquet(job.inputFiles()));
        MergeSpec spec = job.config().mergeRollup().orElseThrow().levels().get(0).spec();
        Sharding sharding = spec.layout().sharding();
        Job.serve(
            sharding == null
                ? folder -> copy(duck, job.sql(), folder.resolve("merged.parquet"))
                : folder -> partition(duck, job.sql(), sharding, spec.layout().sortedBy(), folder));
      }
    }
  }

  /** On a connection of its own, since one small file does not keep all threads busy. */
  private static Path ingest(Duck duck, TableConfig table, Path file, Path folder)
      throws IOException {
    Path target = Job.segmentOf(file, folder);
    try (Duck own = duck.duplicate()) {
      copy(own, "FROM " + Duck.read(List.of(file), table), target);
      return target;
    } catch (SQLException e) {
      throw new IOException(e);
    }
  }

  /** A sorted file for each shard. DuckDB's own hash stands in for Druid's, which it lacks. */
  private static void partition(
      Duck duck, String sql, Sharding sharding, List<String> order, Path folder)
      throws SQLException {
    String column = Objects.requireNonNull(Iterables.getOnlyElement(sharding.columns()));
    Integer shards = sharding.shards();
    List<String> filters =
        shards == null
            ? ranges(duck, column, sharding.targetRows())
            : IntStream.range(0, shards)
                .mapToObj(shard -> "hash(%s) %% %s = %s".formatted(column, shards, shard))
                .toList();
    for (int shard = 0; shard < filters.size(); shard++) {
      String rows =
          "FROM (%s) WHERE %s ORDER BY %s"
              .formatted(sql, filters.get(shard), String.join(", ", order));
      copy(duck, rows, folder.resolve(shard + ".parquet"));
    }
  }

  private static List<String> ranges(Duck duck, String column, long targetRows)
      throws SQLException {
    String shards =
        """
    SELECT min(v), max(v) FROM (
      SELECT %s AS v, (sum(count(*)) OVER (ORDER BY v) - count(*)) // %s AS shard
      FROM input GROUP BY v)
    GROUP BY shard"""
            .formatted(column, targetRows);
    return duck.query(
        shards,
        row -> "%s BETWEEN '%s' AND '%s'".formatted(column, row.getString(1), row.getString(2)));
  }

  private static void copy(Duck duck, String sql, Path target) throws SQLException {
    duck.copy(sql, target, TUNED);
  }
}
