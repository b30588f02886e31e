package dev.cuvee.ingest.guess;

import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/** What the words of a column's name suggest of its values. */
final class ColumnName {
  private static final Pattern WORD_BORDER =
      Pattern.compile("[^\\p{L}\\d]+|(?<=\\p{Ll})(?=\\p{Lu})");
  private static final Pattern UNIT = Pattern.compile("[(\\[][^()\\[\\]]*[)\\]]$");

  private static final String CODE =
      "(user|customer|account|order|product|item|session|device|client|store|event|row|u|g|uu|gu|p)?id|ids|key|(zip|post|bar)?code|zip|no|nr|phone|sku|ean|isbn|fips|ip|version";
  private static final String LABEL =
      "year|quarter|month|week|day|weekday|hour|minute|status|type|class|category|level|rank|port|index|lat|latitude|lon|lng|longitude";
  private static final String TIME =
      "(date)?time|timestamp|ts|date|day|dt|epoch|at|created|updated";
  private static final String GAUGE =
      "temperature?|humidity|pressure|voltage|celsius|fahrenheit|percent(age)?|pct|avg|average|mean|latency|utili[sz]ation|per";

  /** These name a gauge only as the last word: temp_files and rate_limited are counts. */
  private static final String LAST_GAUGE = "temp|speed|rate|ratio|price|rating|age|altitude";

  private final String name;
  private final List<String> words;

  /** The words before a unit in brackets. */
  private final List<String> quantity;

  ColumnName(String name) {
    this.name = name;
    this.words = wordsOf(name);
    this.quantity = wordsOf(UNIT.matcher(name).replaceFirst(""));
  }

  private static List<String> wordsOf(String name) {
    return WORD_BORDER.splitAsStream(name).map(w -> w.toLowerCase(Locale.ROOT)).toList();
  }

  boolean isTime() {
    return has(words, TIME);
  }

  /** Whether the name says nothing but "time", as that of a row's own time does. */
  boolean isOnlyTime() {
    return String.join("", words).matches("(date)?time|timestamp|ts");
  }

  boolean isEpoch() {
    return words.contains("epoch");
  }

  boolean endsAsCode() {
    return endsWith(words, CODE);
  }

  boolean isCode() {
    return endsAsCode()
        || (words.size() > 1 && (words.get(0).equals("id") || endsWith(words, "number|num")));
  }

  /** Whether it names a number that it makes no sense to fold. */
  boolean isLabel() {
    return endsWith(words, LABEL) && !words.contains("per");
  }

  /** How a rollup keeps the meaning of such a metric: the sum of temperatures has none. */
  String aggregation() {
    if (has(words, "max|maximum|peak|highest")) {
      return "max";
    }
    if (has(words, "count|total|sum")) {
      return "sum";
    }
    // At the end, min may as well be minutes.
    List<String> beforeLast = quantity.subList(0, Math.max(quantity.size() - 1, 0));
    if (has(words, "minimum|lowest")
        || beforeLast.contains("min")
        || (endsWith(quantity, "min")
            && endsWith(beforeLast, GAUGE + "|" + LAST_GAUGE)
            && !words.contains("per"))) {
      return "min";
    }
    boolean isGauge =
        name.contains("%")
            || name.contains("°")
            || has(words, GAUGE)
            || endsWith(quantity, LAST_GAUGE);
    return isGauge ? "avg" : "sum";
  }

  private static boolean has(List<String> words, String pattern) {
    return words.stream().anyMatch(word -> word.matches(pattern));
  }

  private static boolean endsWith(List<String> words, String pattern) {
    return !words.isEmpty() && words.get(words.size() - 1).matches(pattern);
  }
}
