package dev.cuvee.benchmarks.data;

import java.nio.file.Path;

/**
 * Makes the standard input's CSV files for {@code bin/benchmark spark}, and prints their folder.
 */
public final class StandardCsv {
  private StandardCsv() {}

  /** Takes the data folder and the scale. */
  public static void main(String[] arguments) throws Exception {
    System.out.println(
        new DataCache(Path.of(arguments[0]).toAbsolutePath())
            .csv(DataSets.STANDARD.vary(Double.parseDouble(arguments[1]), 1))
            .get(0)
            .getParent());
  }
}
