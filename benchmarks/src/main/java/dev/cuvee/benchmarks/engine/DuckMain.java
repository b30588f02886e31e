package dev.cuvee.benchmarks.engine;

import dev.cuvee.format.ingest.FileWork;
import dev.cuvee.format.page.ChunkEncoder;
import dev.cuvee.format.table.TableConfig;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;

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
                new FileWork().map(job.inputFiles(), csv -> ingest(duck, table, csv, folder)));
      } else {
        duck.execute("CREATE VIEW input AS FROM " + Duck.readParquet(job.inputFiles()));
        Job.serve(folder -> copy(duck, job.sql(), folder.resolve("merged.parquet")));
      }
    }
  }

  /** On a connection of its own, since one small file does not keep all threads busy. */
  private static Path ingest(Duck duck, TableConfig table, Path csv, Path folder)
      throws IOException {
    Path target = Job.segmentOf(csv, folder);
    try (Duck own = duck.duplicate()) {
      copy(own, "FROM " + Duck.readCsv(List.of(csv), table), target);
      return target;
    } catch (SQLException e) {
      throw new IOException(e);
    }
  }

  private static void copy(Duck duck, String sql, Path target) throws SQLException {
    duck.execute("COPY (" + sql + ") TO " + Duck.literal(target) + " (" + TUNED + ")");
  }
}
