package dev.cuvee.broker.syntax;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Quoting, for SQL that is put together from users' names and values. */
public final class SqlText {
  public static final String SEGMENT_NAME = "$segmentName";

  /** Matches comments, strings and names whole, so that nothing inside one is taken for group 2. */
  private static final Pattern TOKEN =
      Pattern.compile(
          String.join(
              "|",
              "--[^\\r\\n]*+",
              "/\\*.*?(?:\\*/|\\z)",
              "e'(?:[^'\\\\]++|\\\\.|'')*+'?",
              "'[^']*+'?",
              "\"[^\"]*+\"?",
              "(\\$\\w*+\\$).*?(?:\\1|\\z)",
              "(\\$segmentName)\\b",
              "[\\w\\P{ASCII}][\\w$\\P{ASCII}]*+"),
          Pattern.CASE_INSENSITIVE | Pattern.DOTALL);

  private SqlText() {}

  public static String literal(String text) {
    return "'" + text.replace("'", "''").replace("\0", "' || chr(0) || '") + "'";
  }

  public static String identifier(String name) {
    return '"' + name.replace("\"", "\"\"") + '"';
  }

  /** Makes a bare {@code $segmentName} a column's name. DuckDB would take it for a parameter. */
  public static String quoteSegmentName(String sql) {
    return TOKEN
        .matcher(sql)
        .replaceAll(
            token ->
                token.group(2) == null ? "$0" : Matcher.quoteReplacement(identifier(SEGMENT_NAME)));
  }
}
