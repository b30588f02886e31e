package dev.cuvee.iceberg.rewrite;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The names of the files that Cuvée adds to a table: {@code cuvee-ATTEMPT-N[-rMARK].parquet}. */
public final class OutputNames {
  private static final Pattern OWN =
      Pattern.compile("cuvee-(\\p{XDigit}{32})-\\d+(?:-r(\\p{XDigit}+))?.*\\.parquet");

  private OutputNames() {}

  /**
   * An attempt's id is 32 hexadecimal digits, which follow from a text that no other attempt has.
   */
  public static String attemptId(String unique) {
    return Hashing.sha256().hashString(unique, UTF_8).toString().substring(0, 32);
  }

  static String of(String attempt, int number, String mark) {
    return "cuvee-%s-%05d%s.parquet".formatted(attempt, number, mark.isEmpty() ? "" : "-r" + mark);
  }

  public static String nameIn(String location) {
    return location.substring(location.lastIndexOf('/') + 1);
  }

  /** The attempt that wrote the file. Empty for another writer's. */
  public static Optional<String> attemptOf(String location) {
    return part(location, 1);
  }

  /** The mark of the rollup that wrote the file. */
  public static Optional<String> markOf(String location) {
    return part(location, 2);
  }

  private static Optional<String> part(String location, int group) {
    return Optional.of(OWN.matcher(nameIn(location)))
        .filter(Matcher::matches)
        .map(name -> name.group(group));
  }
}
