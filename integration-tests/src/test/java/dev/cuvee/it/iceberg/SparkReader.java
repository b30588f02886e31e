package dev.cuvee.it.iceberg;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cuvee.it.iceberg.TableReader.Filter;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Schema;

/** A real Spark in a process of its own, with its default settings for reading. */
final class SparkReader implements TableReader, AutoCloseable {
  private final Process process;
  private final PrintWriter commands;
  private final BufferedReader answers;
  private final Path log;

  SparkReader(String sparkLine, CatalogCluster cluster) throws IOException {
    Path folder = Files.createDirectories(cluster.folder.resolve("spark"));
    log = folder.resolve("spark.log");
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx2g",
                "-XX:TieredStopAtLevel=1",
                "-Dfile.encoding=UTF-8",
                "-Duser.timezone=UTC",
                "-Djava.io.tmpdir=" + folder,
                "-Dio.netty.tryReflectionSetAccessible=true"));
    for (String opened :
        List.of(
            "java.nio",
            "sun.nio.ch",
            "java.lang",
            "java.lang.invoke",
            "java.util",
            "java.net",
            "sun.util.calendar")) {
      command.add("--add-opens=java.base/" + opened + "=ALL-UNNAMED");
    }
    Map.of(
            "master",
            "local[2]",
            "app.name",
            "reader",
            "ui.enabled",
            "false",
            "driver.host",
            "127.0.0.1",
            "driver.bindAddress",
            "127.0.0.1",
            "sql.shuffle.partitions",
            "2",
            "sql.streaming.pollingDelay",
            "200ms",
            "sql.catalog.cuvee",
            "org.apache.iceberg.spark.SparkCatalog")
        .forEach((key, value) -> command.add("-Dspark." + key + "=" + value));
    Map<String, String> catalog = cluster.readerProperties();
    catalog.putAll(Map.of("type", "rest", "cache-enabled", "false"));
    catalog.forEach((key, value) -> command.add("-Dspark.sql.catalog.cuvee." + key + "=" + value));
    String classes = SparkMain.class.getProtectionDomain().getCodeSource().getLocation().getPath();
    command.addAll(
        List.of(
            "-cp",
            classes
                + File.pathSeparator
                + Path.of(System.getProperty("spark.jars"), sparkLine)
                + "/*",
            SparkMain.class.getName()));
    ProcessBuilder builder =
        new ProcessBuilder(command).directory(folder.toFile()).redirectError(log.toFile());
    // The keys are wrong, so only a signature of the catalog can open a file.
    builder
        .environment()
        .putAll(
            Map.of(
                "SPARK_LOCAL_IP",
                "127.0.0.1",
                "AWS_EC2_METADATA_DISABLED",
                "true",
                "AWS_REGION",
                "us-east-1",
                "AWS_ACCESS_KEY_ID",
                "none",
                "AWS_SECRET_ACCESS_KEY",
                "none"));
    process = builder.start();
    commands = new PrintWriter(process.outputWriter(UTF_8), true);
    answers = process.inputReader(UTF_8);
  }

  /** Each row has bars between its values. */
  synchronized List<String> sql(String command) throws IOException {
    commands.println(command);
    List<String> rows = new ArrayList<>();
    for (String line; (line = answers.readLine()) != null; ) {
      if (line.equals(SparkMain.DONE)) {
        return rows;
      } else if (line.startsWith(SparkMain.FAILED)) {
        throw new IOException(line);
      } else if (line.startsWith(SparkMain.ROW)) {
        rows.add(line.substring(SparkMain.ROW.length()));
      }
    }
    throw new IOException("Spark has ended: " + Files.readString(log));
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
    process.destroyForcibly().onExit().join();
  }
}
