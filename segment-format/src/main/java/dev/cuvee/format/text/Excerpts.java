package dev.cuvee.format.text;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import java.util.List;
import java.util.stream.Collectors;

/** Quotes a file's text in a message, which must stay one short line whatever the file holds. */
public final class Excerpts {
  private static final int MAX_CHARS = 80;
  private static final int MAX_NAMES = 12;

  private Excerpts() {}

  public static String of(String text) {
    String start = Ascii.truncate(text, MAX_CHARS, "...");
    return "'" + CharMatcher.javaIsoControl().replaceFrom(start, ' ') + "'";
  }

  public static String of(List<String> names) {
    String first =
        names.stream().limit(MAX_NAMES).map(Excerpts::of).collect(Collectors.joining(", "));
    return names.size() > MAX_NAMES
        ? first + " and " + (names.size() - MAX_NAMES) + " more"
        : first;
  }
}
