package dev.cuvee.format.transform;

import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.text.Excerpts;
import java.util.Optional;
import java.util.regex.Pattern;
import net.sf.jsqlparser.JSQLParserException;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.parser.CCJSqlParserUtil;
import net.sf.jsqlparser.parser.TokenMgrException;
import net.sf.jsqlparser.schema.Column;

/** Reads the text of a SQL expression, within limits that keep the parser quick. */
public final class SqlSyntax {
  private static final int MAX_CHARS = 10_000;
  private static final int MAX_NESTING = 16;
  private static final Pattern GROOVY = Pattern.compile("(?i)\\bgroovy\\s*\\(");
  private static final Pattern QUOTED = Pattern.compile("'[^']*'|\"[^\"]*\"");

  private static final Pattern TOKEN =
      Pattern.compile(QUOTED + "|`[^`]*`|\\d[\\w.]*|([\\p{L}_][\\p{L}\\w.]*)(\\s*\\()?");
  private static final Pattern KEYWORD =
      Pattern.compile(
          "(?i)and|or|not|in|is|null|between|true|false|like|case|when|then|else|end|as|distinct");

  /** These are keywords only before a text in quotes. */
  private static final Pattern BEFORE_TEXT =
      Pattern.compile("(?i)(timestamp|timestamptz|date|ilike|escape)\\s*'");

  private SqlSyntax() {}

  /** Throws {@link InvalidInputException}, whose message begins with {@code place}. */
  public static Expression parse(String place, String text) {
    String unquoted = QUOTED.matcher(text).replaceAll("''");
    if (GROOVY.matcher(unquoted).find()) {
      throw refusal(place, "Groovy is not supported; " + Functions.ADVICE);
    }
    if (unquoted.contains("$$")) {
      throw refusal(place, "put a text in single quotes, not between $$");
    }
    if (text.length() > MAX_CHARS || CCJSqlParserUtil.getNestingDepth(unquoted) > MAX_NESTING) {
      throw refusal(
          place,
          "the expression is over the limit of %d characters or %d levels of brackets"
              .formatted(MAX_CHARS, MAX_NESTING));
    }
    try {
      Expression syntax = CCJSqlParserUtil.parseExpression(withNamesQuoted(text), false);
      if (syntax != null) {
        return syntax;
      }
      throw refusal(place, Excerpts.of(text) + " is not an expression");
    } catch (JSQLParserException | TokenMgrException e) {
      throw refusal(
          place,
          Excerpts.of(text)
              + " is not an expression; put a name that has spaces or is a SQL keyword in double quotes");
    }
  }

  /** The name of the column that the expression is, without quotes. */
  public static Optional<String> nameOf(Expression syntax) {
    return syntax instanceof Column name && name.getArrayConstructor() == null
        ? Optional.of(name.getFullyQualifiedName().replaceAll("[\"`]", ""))
        : Optional.empty();
  }

  /** The parser reserves many words that are ordinary column names, such as {@code day}. */
  private static String withNamesQuoted(String text) {
    return TOKEN
        .matcher(text)
        .replaceAll(
            token -> {
              boolean isName =
                  token.group(1) != null
                      && token.group(2) == null
                      && !KEYWORD.matcher(token.group()).matches()
                      && !BEFORE_TEXT
                          .matcher(text)
                          .region(token.start(), text.length())
                          .lookingAt();
              return isName ? "\"$0\"" : "$0";
            });
  }

  static InvalidInputException refusal(String place, String problem) {
    return new InvalidInputException(place + ": " + problem);
  }
}
