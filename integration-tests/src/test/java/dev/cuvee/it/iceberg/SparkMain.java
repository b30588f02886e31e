package dev.cuvee.it.iceberg;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.beans.Expression;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Runs in Spark's own JVM, and answers one command for each line of its input. It calls Spark by
 * reflection, so that the build needs none of Spark's jars, and one class serves two versions.
 */
public final class SparkMain {
  static final String ROW = "row: ";
  static final String DONE = "done";
  static final String FAILED = "failed: ";
  static final String STREAM = "stream ";
  static final String AWAIT = "await ";

  private final Object spark;
  private final Map<String, Object> streams = new HashMap<>();

  private SparkMain() throws Exception {
    spark =
        call(call(Class.forName("org.apache.spark.sql.SparkSession"), "builder"), "getOrCreate");
    call(call(spark, "sparkContext"), "setLogLevel", "ERROR");
  }

  public static void main(String[] arguments) throws Exception {
    SparkMain main = new SparkMain();
    BufferedReader in = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line; (line = in.readLine()) != null; ) {
      try {
        main.run(line);
        System.out.println(DONE);
      } catch (Exception e) {
        e.printStackTrace();
        System.out.println(FAILED + e.toString().replace('\n', ' '));
      }
    }
    System.exit(0);
  }

  /** A stream's rows gather in a view, named as the table is with underscores for its dots. */
  private void run(String command) throws Exception {
    if (command.startsWith(STREAM)) {
      String table = command.substring(STREAM.length());
      Object rows = call(call(call(spark, "readStream"), "format", "iceberg"), "load", table);
      Object sink =
          call(
              call(call(rows, "writeStream"), "format", "memory"),
              "queryName",
              table.replace('.', '_'));
      streams.put(table, call(sink, "start"));
    } else if (command.startsWith(AWAIT)) {
      call(streams.get(command.substring(AWAIT.length())), "processAllAvailable");

    } else {
      for (Object row : (List<?>) call(call(spark, "sql", command), "collectAsList")) {
        System.out.println(ROW + call(row, "mkString", "|"));
      }
    }
  }

  private static Object call(Object target, String method, Object... arguments) throws Exception {
    return new Expression(target, method, arguments).getValue();
  }
}
