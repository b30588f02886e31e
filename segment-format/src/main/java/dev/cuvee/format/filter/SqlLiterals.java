package dev.cuvee.format.filter;

import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.column.Column;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.text.Excerpts;
import java.util.Locale;
import java.util.Optional;
import net.sf.jsqlparser.expression.BooleanValue;
import net.sf.jsqlparser.expression.CastExpression;
import net.sf.jsqlparser.expression.DateTimeLiteralExpression;
import net.sf.jsqlparser.expression.DoubleValue;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.expression.Function;
import net.sf.jsqlparser.expression.LongValue;
import net.sf.jsqlparser.expression.NullValue;
import net.sf.jsqlparser.expression.SignedExpression;
import net.sf.jsqlparser.expression.StringValue;

/**
 * Reads the values of a SQL condition. One that a query would round, cut or decode otherwise than
 * {@link Literals} does is refused, so that the condition means the rows that a query showed.
 */
final class SqlLiterals {
  static final String DAY = "\\d{4}-\\d\\d?-\\d\\d?";

  private SqlLiterals() {}

  /** The value as {@link Literals} takes it. Empty if the syntax is not a value. */
  static Optional<String> read(Expression syntax, Column column) {
    DataType type = column.type();
    if (syntax instanceof NullValue) {
      throw new InvalidInputException("a comparison with NULL is never true; write IS NULL");
    } else if (syntax instanceof BooleanValue) {
      require(type == DataType.BOOLEAN, syntax, column, "");
      return Optional.of(syntax.toString());
    } else if (syntax instanceof DateTimeLiteralExpression time) {
      return time(time.getType().name(), new StringValue(time.getValue()), column);
    } else if (syntax instanceof CastExpression cast && cast.isImplicitCast()) {
      return time(cast.getColDataType().getDataType(), cast.getLeftExpression(), column);
    } else if (syntax instanceof Function call) {
      return call(call, column);
    }
    return text(syntax)
        .map(text -> checkedText(text, syntax, column))
        .or(() -> number(syntax).map(number -> checkedNumber(number, syntax, column)));
  }

  /** A text may stand for a value of any type, as in SQL; {@link Literals} checks that it does. */
  private static String checkedText(String text, Expression syntax, Column column) {
    switch (column.type()) {
      case INT, LONG, BIG_DECIMAL ->
          require(
              !text.matches("(?s).*(\\.\\d{%d}\\d*[1-9]|\\d\\.?[eE]).*".formatted(column.scale())),
              syntax,
              column,
              "; write the number without quotes");
      case TIMESTAMP -> checkTime(text.strip(), syntax, column);
      default -> {}
    }
    return text;
  }

  private static String checkedNumber(String number, Expression syntax, Column column) {
    DataType type = column.type();
    require(!type.isByteString() || type == DataType.BIG_DECIMAL, syntax, column, "");
    require(
        type == DataType.DOUBLE || !number.matches(".*[eE].*"),
        syntax,
        column,
        "; write the number without an exponent");
    if (type == DataType.TIMESTAMP) {
      checkTime(number, syntax, column);
    }
    return number;
  }

  /** A year, a day or seconds, if taken for milliseconds, would lie before every row. */
  private static void checkTime(String time, Expression syntax, Column column) {
    require(
        time.matches("\\d{12,13}|\\d{4}-.*") && !time.matches(".*[.,]\\d{6}\\d*[1-9].*"),
        syntax,
        column,
        "; write '2024-03-01 12:00:00.000', or epoch milliseconds");
  }

  /** A query drops the time of a DATE, and the offset of a TIMESTAMP. */
  private static Optional<String> time(String kind, Expression value, Column column) {
    String form =
        switch (kind.toLowerCase(Locale.ROOT)) {
          case "date" -> DAY;
          case "timestamp" -> DAY + "([ T][\\d:.]*Z?)?";
          case "timestamptz" -> ".*";
          default -> null;
        };
    Optional<String> text = text(value);
    if (form == null || text.isEmpty()) {
      return Optional.empty();
    }
    require(
        column.type() == DataType.TIMESTAMP || column.type() == DataType.DATE, value, column, "");
    require(text.get().strip().matches(form), value, column, " as a " + kind + "; drop that word");
    return Optional.of(checkedText(text.get(), value, column));
  }

  private static Optional<String> call(Function call, Column column) {
    if (call.getParameters() == null || call.getParameters().size() != 1) {
      return Optional.empty();
    }
    Expression argument = call.getParameters().get(0);
    if (column.type() == DataType.BYTES && call.getName().equalsIgnoreCase("unhex")) {
      return text(argument);
    }
    return column.type() == DataType.TIMESTAMP && call.getName().equalsIgnoreCase("epoch_ms")
        ? number(argument).filter(millis -> millis.matches("-?\\d+"))
        : Optional.empty();
  }

  private static Optional<String> text(Expression syntax) {
    return syntax instanceof StringValue text && text.getPrefix() == null
        ? Optional.of(text.getValue().replace("''", "'"))
        : Optional.empty();
  }

  private static Optional<String> number(Expression syntax) {
    Expression digits = syntax instanceof SignedExpression signed ? signed.getExpression() : syntax;
    return digits instanceof LongValue || digits instanceof DoubleValue
        ? Optional.of(syntax.toString())
        : Optional.empty();
  }

  private static void require(boolean suits, Expression value, Column column, String advice) {
    if (!suits) {
      throw new InvalidInputException(
          "%s cannot be compared with the %s column '%s'%s"
              .formatted(
                  text(value).map(Excerpts::of).orElseGet(value::toString),
                  column.type(),
                  column.name(),
                  advice));
    }
  }
}
