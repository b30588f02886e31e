package dev.cuvee.format.filter;

import static dev.cuvee.format.transform.SqlSyntax.nameOf;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.column.Column;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.segment.SegmentSchema;
import dev.cuvee.format.text.Excerpts;
import dev.cuvee.format.text.Settings;
import dev.cuvee.format.transform.SqlSyntax;
import java.util.List;
import net.sf.jsqlparser.expression.BinaryExpression;
import net.sf.jsqlparser.expression.BooleanValue;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.expression.NotExpression;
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
  private final SegmentSchema schema;

  private SqlFilter(SegmentSchema schema) {
    this.schema = schema;
  }

  /** Throws {@link InvalidInputException}, whose message begins with {@code place}. */
  public static JsonNode translate(String place, String sql, SegmentSchema schema) {
    Expression syntax = SqlSyntax.parse(place, sql);
    return Settings.named(place, () -> new SqlFilter(schema).filter(syntax));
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
              .put("lower", compared(range.getBetweenExpressionStart(), column))
              .put("upper", compared(range.getBetweenExpressionEnd(), column)));
    } else if (syntax instanceof InExpression in
        && in.getRightExpression() instanceof ExpressionList<?> choices
        && !choices.isEmpty()) {
      Column column = column(in.getLeftExpression());
      ObjectNode filter = of("in").put("dimension", column.name());
      ArrayNode values = filter.putArray("values");
      choices.forEach(choice -> values.add(compared(choice, column)));
      return negatedIf(in.isNot(), filter);
    } else if (syntax instanceof InExpression in && nameOf(in.getRightExpression()).isPresent()) {
      Column list = column(in.getRightExpression());
      if (list.multiValue()) {
        return negatedIf(in.isNot(), equalTo(list, literal(in.getLeftExpression(), list)));
      }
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
        compared(columnFirst ? syntax.getRightExpression() : syntax.getLeftExpression(), column);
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
      throw new InvalidInputException(
          "LIKE needs text, but '%s' is %s".formatted(column.name(), column.type()));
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
      return RowFilter.TIME_COLUMN;
    }
    List<Column> alike =
        schema.columns().stream().filter(column -> column.name().equalsIgnoreCase(name)).toList();
    return alike.stream()
        .filter(column -> alike.size() == 1 || column.name().equals(name))
        .findFirst()
        .orElseThrow(() -> new InvalidInputException("there is no column " + Excerpts.of(name)));
  }

  private static String literal(Expression syntax, Column column) {
    if (nameOf(syntax).isPresent()) {
      throw new InvalidInputException(
          syntax + " is a name, where a value must stand; put a text in single quotes");
    }
    return SqlLiterals.read(syntax, column).orElseThrow(() -> unsupported(syntax));
  }

  /** A query reads a text in square brackets as a whole list. */
  private static String compared(Expression syntax, Column column) {
    String value = literal(syntax, column);
    if (column.multiValue() && value.stripLeading().startsWith("[")) {
      throw new InvalidInputException(
          "a whole list cannot be compared; test one of its values, as in 'a' in " + column.name());
    }
    return value;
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

  private static InvalidInputException unsupported(Expression syntax) {
    return new InvalidInputException(
        Excerpts.of(syntax.toString())
            + " is not supported; compare columns with values by =, <>, <, <=, >, >=, IN, BETWEEN,"
            + " LIKE or IS NULL, and join those by AND, OR and NOT");
  }
}
