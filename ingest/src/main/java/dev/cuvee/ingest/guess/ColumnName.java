package dev.cuvee.ingest.guess;

import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/** What the words of a column's name suggest of its values. */
final class ColumnName {
  private static final Pattern WORD_BORDER =
      Pattern.compile("[^\\p{L}\\d]+|(?<=\\p{Ll})(?=\\p{Lu})");

  private static final String CODE =
      "(user|customer|account|order|product|item|session|device|client|store|event|row|u|g|uu|gu|p)?id|ids|key|(zip|post|bar)?code|zip|no|nr|phone|sku|ean|isbn|fips|ip|version";
  private static final String LABEL =
      "year|quarter|month|week|day|weekday|hour|minute|status|type|class|category|level|rank|port|index|lat|latitude|lon|lng|longitude";
  private static final String TIME =
      "(date)?time|timestamp|ts|date|day|dt|epoch|at|created|updated";

  private final List<String> words;

  ColumnName(String name) {
    words = WORD_BORDER.splitAsStream(name).map(w -> w.toLowerCase(Locale.ROOT)).toList();
  }

  boolean isStatus() {
    return endsWith(words, "status|response")
        || (endsAsCode() && has(words, "status|response|http"));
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

  private static boolean has(List<String> words, String pattern) {
    return words.stream().anyMatch(word -> word.matches(pattern));
  }

  private static boolean endsWith(List<String> words, String pattern) {
    return !words.isEmpty() && words.get(words.size() - 1).matches(pattern);
  }
}
