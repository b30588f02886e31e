package dev.cuvee.format.filter;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.column.Column;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.segment.SegmentSchema;
import dev.cuvee.format.text.Excerpts;
import dev.cuvee.format.transform.SqlSyntax;
import java.util.List;
import java.util.Optional;
import net.sf.jsqlparser.expression.BinaryExpression;
import net.sf.jsqlparser.expression.BooleanValue;
import net.sf.jsqlparser.expression.CastExpression;
import net.sf.jsqlparser.expression.DateTimeLiteralExpression;
import net.sf.jsqlparser.expression.DoubleValue;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.expression.LongValue;
import net.sf.jsqlparser.expression.NotExpression;
import net.sf.jsqlparser.expression.NullValue;
import net.sf.jsqlparser.expression.SignedExpression;
import net.sf.jsqlparser.expression.StringValue;
import net.sf.jsqlparser.expression.operators.conditional.AndExpression;
import net.sf.jsqlparser.expression.operators.conditional.OrExpression;
import net.sf.jsqlparser.expression.operators.relational.Between;
import net.sf.jsqlparser.expression.operators.relational.ComparisonOperator;
import net.sf.jsqlparser.expression.operators.relational.ExpressionList;
import net.sf.jsqlparser.expression.operators.relational.InExpression;
import net.sf.jsqlparser.expression.operators.relational.IsBooleanExpression;
import net.sf.jsqlparser.expression.operators.relational.IsNullExpression;
import net.sf.jsqlparser.expression.operators.relational.LikeExpression;

/** Turns a SQL condition on columns and literals into the JSON of a {@link RowFilter}. */
public final class SqlFilter {
  private final String place;
  private final SegmentSchema schema;

  private SqlFilter(String place, SegmentSchema schema) {
    this.place = place;
    this.schema = schema;
  }

  /** Throws {@link InvalidInputException}, whose message begins with {@code place}. */
  public static JsonNode translate(String place, String sql, SegmentSchema schema) {
    return new SqlFilter(place, schema).filter(SqlSyntax.parse(place, sql));
  }

  /** The filter for the rows of which this one is false or unknown. */
  public static JsonNode allBut(JsonNode filter) {
    return around("not", around("istrue", filter));
  }

  private JsonNode filter(Expression syntax) {
    if (syntax instanceof ExpressionList<?> brackets && brackets.size() == 1) {
      return filter(brackets.get(0));
    } else if (syntax instanceof AndExpression || syntax instanceof OrExpression) {
      ObjectNode join = of(syntax instanceof AndExpression ? "and" : "or");
      addJoined((BinaryExpression) syntax, join.putArray("fields"));
      return join;
    } else if (syntax instanceof NotExpression not) {
      return negatedIf(true, filter(not.getExpression()));
    } else if (syntax instanceof IsNullExpression test) {
      JsonNode isNull = of("null").put("column", column(test.getLeftExpression()).name());
      return negatedIf(test.isNot() || test.isUseNotNull(), isNull);
    } else if (syntax instanceof IsBooleanExpression test) {
      String type = test.isTrue() ? "istrue" : "isfalse";
      return negatedIf(test.isNot(), around(type, filter(test.getLeftExpression())));
    } else if (syntax instanceof Between range) {
      Column column = column(range.getLeftExpression());
      return negatedIf(
          range.isNot(),
          range(column)
              .put("lower", literal(range.getBetweenExpressionStart(), column))
              .put("upper", literal(range.getBetweenExpressionEnd(), column)));
    } else if (syntax instanceof InExpression in
        && in.getRightExpression() instanceof ExpressionList<?> choices
        && !choices.isEmpty()) {
      Column column = column(in.getLeftExpression());
      ObjectNode filter = of("in").put("dimension", column.name());
      ArrayNode values = filter.putArray("values");
      choices.forEach(choice -> values.add(literal(choice, column)));
      return negatedIf(in.isNot(), filter);
    } else if (syntax instanceof LikeExpression like
        && like.getLikeKeyWord() == LikeExpression.KeyWord.LIKE) {
      return negatedIf(like.isNot(), like(like));
    } else if (syntax instanceof ComparisonOperator comparison) {
      return comparison(comparison);
    } else if (syntax instanceof BooleanValue flag) {
      return of(Boolean.toString(flag.getValue()));
    } else if (nameOf(syntax).isPresent() && column(syntax).type() == DataType.BOOLEAN) {
      return equalTo(column(syntax), "true");
    }
    throw unsupported(syntax);
  }

  /** A long chain becomes one list, since JSON may not nest as deeply. */
  private void addJoined(BinaryExpression chain, ArrayNode fields) {
    Expression rest = chain;
    while (rest instanceof BinaryExpression link && link.getClass() == chain.getClass()) {
      fields.insert(0, filter(link.getRightExpression()));
      rest = link.getLeftExpression();
    }
    fields.insert(0, filter(rest));
  }

  private JsonNode comparison(ComparisonOperator syntax) {
    boolean columnFirst = nameOf(syntax.getLeftExpression()).isPresent();
    Column column = column(columnFirst ? syntax.getLeftExpression() : syntax.getRightExpression());
    String value =
        literal(columnFirst ? syntax.getRightExpression() : syntax.getLeftExpression(), column);
    String operator = syntax.getStringExpression();
    return switch (operator) {
      case "=", "<>", "!=" -> negatedIf(!operator.equals("="), equalTo(column, value));
      case "<", "<=", ">", ">=" -> {
        String end = operator.startsWith("<") == columnFirst ? "upper" : "lower";
        yield range(column).put(end, value).put(end + "Open", !operator.endsWith("="));
      }
      default -> throw unsupported(syntax);
    };
  }

  private JsonNode like(LikeExpression syntax) {
    Column column = column(syntax.getLeftExpression());
    if (!isText(column)) {
      throw refusal("LIKE needs text, but '%s' is %s".formatted(column.name(), column.type()));
    }
    ObjectNode filter =
        of("like")
            .put("dimension", column.name())
            .put("pattern", literal(syntax.getRightExpression(), column));
    Expression escape = syntax.getEscape();
    return escape == null ? filter : filter.put("escape", literal(escape, column));
  }

  /** As in a query, the letter case matters only where two columns differ in nothing else. */
  private Column column(Expression syntax) {
    String name = nameOf(syntax).orElseThrow(() -> unsupported(syntax));
    if (name.equals(RowFilter.TIME) && schema.time() != null) {
      return RowFilter.MILLIS;
    }
    List<Column> alike =
        schema.columns().stream().filter(column -> column.name().equalsIgnoreCase(name)).toList();
    return alike.stream()
        .filter(column -> alike.size() == 1 || column.name().equals(name))
        .findFirst()
        .orElseThrow(() -> refusal("there is no column " + Excerpts.of(name)));
  }

  private static Optional<String> nameOf(Expression syntax) {
    return syntax instanceof net.sf.jsqlparser.schema.Column name
            && name.getArrayConstructor() == null
        ? Optional.of(name.getFullyQualifiedName().replaceAll("[\"`]", ""))
        : Optional.empty();
  }

  /** A text may stand for a value of any type, as in SQL; {@link Literals} checks that it does. */
  private String literal(Expression syntax, Column column) {
    if (syntax instanceof StringValue text && text.getPrefix() == null) {
      return text.getValue().replace("''", "'");
    } else if (syntax instanceof NullValue) {
      throw refusal("a comparison with NULL is never true; write IS NULL");
    } else if (nameOf(syntax).isPresent()) {
      throw refusal(syntax + " is a name, where a value must stand; put a text in single quotes");
    }
    DataType type = column.type();
    Optional<Expression> time = timeText(syntax);
    boolean suits;
    if (time.isPresent()) {
      suits = type == DataType.TIMESTAMP;
    } else if (syntax instanceof BooleanValue) {
      suits = type == DataType.BOOLEAN;
    } else if (isNumber(
        syntax instanceof SignedExpression signed ? signed.getExpression() : syntax)) {
      suits = !type.isByteString() || type == DataType.BIG_DECIMAL;
    } else {
      throw unsupported(syntax);
    }
    if (!suits) {
      throw refusal(
          "%s cannot be compared with the %s column '%s'".formatted(syntax, type, column.name()));
    }
    return time.map(text -> literal(text, column)).orElseGet(syntax::toString);
  }

  /** The text of {@code TIMESTAMP '2024-03-01 12:00'} or {@code DATE '2024-03-01'}. */
  private static Optional<Expression> timeText(Expression syntax) {
    if (syntax instanceof DateTimeLiteralExpression time) {
      return Optional.of(new StringValue(time.getValue()));
    }
    return syntax instanceof CastExpression cast
            && cast.isImplicitCast()
            && cast.getColDataType().getDataType().matches("(?i)timestamp(tz)?|date")
        ? Optional.of(cast.getLeftExpression())
        : Optional.empty();
  }

  private static boolean isNumber(Expression syntax) {
    return syntax instanceof LongValue || syntax instanceof DoubleValue;
  }

  private static boolean isText(Column column) {
    return column.type() == DataType.STRING || column.type() == DataType.JSON;
  }

  private static ObjectNode range(Column column) {
    return of("range")
        .put("column", column.name())
        .put("matchValueType", isText(column) ? "STRING" : "DOUBLE");
  }

  private static JsonNode equalTo(Column column, String value) {
    return of("equals").put("column", column.name()).put("matchValue", value);
  }

  private static JsonNode negatedIf(boolean negated, JsonNode filter) {
    return negated ? around("not", filter) : filter;
  }

  private static JsonNode around(String type, JsonNode filter) {
    return of(type).set("field", filter);
  }

  private static ObjectNode of(String type) {
    return JsonNodeFactory.instance.objectNode().put("type", type);
  }

  private InvalidInputException unsupported(Expression syntax) {
    return refusal(
        Excerpts.of(syntax.toString())
            + " is not supported; compare columns with values by =, <>, <, <=, >, >=, IN, BETWEEN,"
            + " LIKE or IS NULL, and join those by AND, OR and NOT");
  }

  private InvalidInputException refusal(String problem) {
    return new InvalidInputException(place + ": " + problem);
  }
}
