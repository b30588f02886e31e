package dev.cuvee.it.iceberg;

import dev.cuvee.it.iceberg.TableReader.Filter;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import org.apache.iceberg.Schema;

/** A real Spark in a process of its own, with its default settings for reading. */
final class SparkReader implements TableReader, AutoCloseable {
  private final SparkProcess spark;

  SparkReader(String sparkLine, CatalogCluster cluster) throws IOException {
    spark =
        new SparkProcess(
            sparkLine,
            cluster.folder,
            "cuvee",
            cluster.readerProperties(),
            SparkProcess.QUICK_START);
  }

  List<String> sql(String command) throws IOException {
    return spark.sql(command);
  }

  @Override
  public List<String> rows(String table, Schema columns, Filter filter) throws IOException {
    return select(
        columns, "cuvee.default.%s where %s".formatted(table, filter.sql().replace('"', '`')));
  }

  @Override
  public List<String> rowsOfSnapshot(String table, Schema columns, long snapshotId)
      throws IOException {
    return select(columns, "cuvee.default.%s version as of %d".formatted(table, snapshotId));
  }

  @Override
  public List<String> rowsAsOf(String table, Schema columns, Instant time) throws IOException {
    return select(columns, "cuvee.default.%s timestamp as of '%s'".formatted(table, time));
  }

  @Override
  public TableReader.Stream stream(String table, Schema columns) throws IOException {
    sql(SparkMain.STREAM + "cuvee.default." + table);
    return () -> {
      sql(SparkMain.AWAIT + "cuvee.default." + table);
      return select(columns, "cuvee_default_" + table);
    };
  }

  private List<String> select(Schema columns, String source) throws IOException {
    return sql("select %s from %s".formatted(RowText.SPARK.sql(columns), source));
  }

  @Override
  public void close() {
    spark.close();
  }
}
