package dev.cuvee.format.text;

import dev.cuvee.format.InvalidInputException;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** A string map on its way to becoming types. A key that nobody asks for is a mistake. */
public final class Settings {
  private final String kind;
  private final Map<String, String> unread;
  private final TreeSet<String> known = new TreeSet<>();

  /** Messages call each entry a {@code kind}, such as "reader setting". */
  public Settings(String kind, Map<String, String> entries) {
    this.kind = kind;
    this.unread = new TreeMap<>(entries);
  }

  public @Nullable String text(String key) {
    known.add(key);
    return unread.remove(key);
  }

  public String text(String key, String fallback) {
    String text = text(key);
    return text == null ? fallback : text;
  }

  public boolean flag(String key, boolean fallback) {
    String text = text(key, String.valueOf(fallback));
    if (!text.equalsIgnoreCase("true") && !text.equalsIgnoreCase("false")) {
      throw refusal(key, text, "use true or false");
    }
    return Boolean.parseBoolean(text);
  }

  /** One character, or null if the key is absent. A typed {@code \t} means a tab. */
  public @Nullable Character character(String key) {
    String text = text(key);
    if (text == null) {
      return null;
    }
    if (text.equals("\\t")) {
      return '\t';
    }
    if (text.length() != 1 || text.equals("\n") || text.equals("\r")) {
      throw refusal(key, text, "use one character");
    }
    return text.charAt(0);
  }

  public InvalidInputException refusal(String key, String value, String advice) {
    return new InvalidInputException(
        "%s %s is %s; %s".formatted(kind, key, Excerpts.of(value), advice));
  }

  /** Call last: refuses what is left, so that a misspelt key does not pass in silence. */
  public void refuseUnknown() {
    if (!unread.isEmpty()) {
      throw new InvalidInputException(
          "unknown %s %s; the known ones are: %s"
              .formatted(
                  kind, Excerpts.of(unread.keySet().iterator().next()), String.join(", ", known)));
    }
  }
}
