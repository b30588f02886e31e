package dev.cuvee.it.iceberg;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A real Spark in a process of its own, which knows one REST catalog. */
public final class SparkProcess implements AutoCloseable {
  public static final List<String> QUICK_START = List.of("-Xmx2g", "-XX:TieredStopAtLevel=1");

  private final Process process;
  private final PrintWriter commands;
  private final BufferedReader answers;
  private final Path log;

  public SparkProcess(
      String sparkLine,
      Path parent,
      String catalogName,
      Map<String, String> catalogProperties,
      List<String> jvmOptions)
      throws IOException {
    Path folder = Files.createDirectories(parent.resolve("spark"));
    log = folder.resolve("spark.log");
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Dfile.encoding=UTF-8",
                "-Duser.timezone=UTC",
                "-Djava.io.tmpdir=" + folder,
                "-Dio.netty.tryReflectionSetAccessible=true"));
    command.addAll(jvmOptions);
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
            "sql.catalog." + catalogName,
            "org.apache.iceberg.spark.SparkCatalog")
        .forEach((key, value) -> command.add("-Dspark." + key + "=" + value));
    Map<String, String> catalog = new HashMap<>(catalogProperties);
    catalog.putAll(Map.of("type", "rest", "cache-enabled", "false"));
    catalog.forEach(
        (key, value) ->
            command.add("-Dspark.sql.catalog." + catalogName + "." + key + "=" + value));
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
    // The keys are wrong, so only what the catalog gives can open a file.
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
  public synchronized List<String> sql(String command) throws IOException {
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
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
