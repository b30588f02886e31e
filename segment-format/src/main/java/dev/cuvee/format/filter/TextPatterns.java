package dev.cuvee.format.filter;

import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import dev.cuvee.format.InvalidInputException;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Tests of text by a pattern. RE2 takes time in proportion to the text, whatever the pattern. */
final class TextPatterns {
  private TextPatterns() {}

  /** Whether the expression is found anywhere in the text. */
  static Predicate<String> regex(String expression) {
    try {
      Pattern pattern = Pattern.compile(expression);
      return text -> pattern.matcher(text).find();
    } catch (PatternSyntaxException e) {
      throw new InvalidInputException(
          "pattern: " + e.getMessage() + "; look-around and back-references are not supported", e);
    }
  }

  /** SQL's LIKE: {@code %} is any run of characters and {@code _} is one. */
  static Predicate<String> like(String like, @Nullable String escape) {
    int escapeCharacter = escape == null || escape.isEmpty() ? -1 : escape.codePointAt(0);
    StringBuilder expression = new StringBuilder("(?s)\\A");
    boolean escaped = false;
    for (int character : like.codePoints().toArray()) {
      if (!escaped && character == escapeCharacter) {
        escaped = true;
        continue;
      }
      if (!escaped && (character == '%' || character == '_')) {
        expression.append(character == '%' ? ".*" : ".");
      } else {
        expression.append(Pattern.quote(Character.toString(character)));
      }
      escaped = false;
    }
    return regex(expression.append("\\z").toString());
  }

  static Predicate<String> contains(String part, boolean caseSensitive) {
    return regex((caseSensitive ? "" : "(?i)") + Pattern.quote(part));
  }
}
