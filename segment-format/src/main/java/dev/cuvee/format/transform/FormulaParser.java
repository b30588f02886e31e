package dev.cuvee.format.transform;

import dev.cuvee.format.text.Excerpts;
import dev.cuvee.format.text.Values;
import java.math.BigDecimal;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.ToIntFunction;
import net.sf.jsqlparser.expression.BinaryExpression;
import net.sf.jsqlparser.expression.BooleanValue;
import net.sf.jsqlparser.expression.DoubleValue;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.expression.Function;
import net.sf.jsqlparser.expression.LongValue;
import net.sf.jsqlparser.expression.NotExpression;
import net.sf.jsqlparser.expression.NullValue;
import net.sf.jsqlparser.expression.SignedExpression;
import net.sf.jsqlparser.expression.StringValue;
import net.sf.jsqlparser.expression.operators.relational.Between;
import net.sf.jsqlparser.expression.operators.relational.ExpressionList;
import net.sf.jsqlparser.expression.operators.relational.InExpression;
import net.sf.jsqlparser.expression.operators.relational.IsNullExpression;

/** Turns a SQL expression into a formula, and refuses by name what it does not know. */
record FormulaParser(
    String place, ToIntFunction<String> columnOfName, Consumer<String> patternFaults) {
  Formula parse(String text) {
    return formula(SqlSyntax.parse(place, text));
  }

  Formula condition(String text) {
    Expression syntax = SqlSyntax.parse(place, text);
    if (syntax instanceof BinaryExpression binary
        && "+-*/%".contains(binary.getStringExpression())) {
      throw SqlSyntax.refusal(place, Excerpts.of(text) + " is a number, not a condition");
    }
    return formula(syntax);
  }

  private Formula formula(Expression syntax) {
    if (syntax instanceof LongValue || syntax instanceof DoubleValue) {
      return new Formula.Constant(Values.narrow(new BigDecimal(syntax.toString())));
    } else if (syntax instanceof StringValue text) {
      return new Formula.Constant(text.getValue().replace("''", "'"));
    } else if (syntax instanceof BooleanValue flag) {
      return new Formula.Constant(flag.getValue());
    } else if (syntax instanceof NullValue) {
      return new Formula.Constant(null);
    } else if (SqlSyntax.nameOf(syntax).isPresent()) {
      int column = columnOfName.applyAsInt(SqlSyntax.nameOf(syntax).orElseThrow());
      return row -> row.get(column);
    } else if (syntax instanceof ExpressionList<?> brackets && brackets.size() == 1) {
      return formula(brackets.get(0));
    } else if (syntax instanceof SignedExpression signed && signed.getSign() != '~') {
      return call(
          String.valueOf(signed.getSign()),
          List.of(new Formula.Constant(0L), formula(signed.getExpression())));
    } else if (syntax instanceof NotExpression not) {
      return negatedIf(true, formula(not.getExpression()));
    } else if (syntax instanceof IsNullExpression test) {
      return negatedIf(
          test.isNot() || test.isUseNotNull(),
          call("isNull", List.of(formula(test.getLeftExpression()))));
    } else if (syntax instanceof Between range) {
      Formula value = formula(range.getLeftExpression());
      Formula low = call(">=", List.of(value, formula(range.getBetweenExpressionStart())));
      Formula high = call("<=", List.of(value, formula(range.getBetweenExpressionEnd())));
      return negatedIf(range.isNot(), call("and", List.of(low, high)));
    } else if (syntax instanceof InExpression in
        && in.getRightExpression() instanceof ExpressionList<?> choices) {
      Formula value = formula(in.getLeftExpression());
      return negatedIf(
          in.isNot(),
          call(
              "or",
              choices.stream().map(choice -> call("=", List.of(value, formula(choice)))).toList()));
    } else if (syntax instanceof BinaryExpression binary) {
      return call(
          binary.getStringExpression(),
          List.of(formula(binary.getLeftExpression()), formula(binary.getRightExpression())));
    } else if (syntax instanceof Function function
        && function.getParameters() != null
        && function.toString().equals(function.getName() + "(" + function.getParameters() + ")")) {
      return call(
          function.getName(), function.getParameters().stream().map(this::formula).toList());
    }
    throw SqlSyntax.refusal(
        place, Excerpts.of(syntax.toString()) + " is not supported; " + Functions.ADVICE);
  }

  private Formula negatedIf(boolean negated, Formula condition) {
    return negated ? call("not", List.of(condition)) : condition;
  }

  private Formula call(String name, List<Formula> arguments) {
    try {
      Call call = new Call(name, arguments);
      Formula formula = Functions.bind(call);
      TimeFunctions.patternFault(call).ifPresent(f -> patternFaults.accept(place + ": " + f));
      return formula;
    } catch (IllegalArgumentException e) {
      throw SqlSyntax.refusal(place, Excerpts.of(name) + " " + e.getMessage());
    }
  }
}
