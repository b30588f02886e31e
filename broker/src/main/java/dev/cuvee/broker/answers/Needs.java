package dev.cuvee.broker.answers;

import static dev.cuvee.broker.syntax.Expressions.descendants;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cuvee.broker.syntax.Parser;
import dev.cuvee.broker.view.TableView.Column;
import dev.cuvee.format.segment.HelperColumn;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Collects a {@link Question} while a SELECT is read. */
final class Needs {
  private final Mention mention;
  private final Parser parser;
  private final TimeTerms terms;
  private final Map<String, Refusal> columns = new LinkedHashMap<>();
  private final List<TimeTerm> timeTerms = new ArrayList<>();
  private final List<Question.Edit> edits = new ArrayList<>();

  Needs(Mention mention, Parser parser) {
    this.mention = mention;
    this.parser = parser;
    terms = new TimeTerms(mention, parser);
  }

  /** Notes an expression that must have one value in all the loaded rows behind a stored row. */
  JsonNode key(JsonNode expression) {
    mention.references().columnsIn(expression).forEach(this::refuseIfMetric);
    if (descendants(expression).anyMatch(FunctionKinds::isVolatile)) {
      throw new NeedsRawRows("a function such as random() has a value for each loaded row");
    }
    return read(expression);
  }

  void key(Column column) {
    refuseIfMetric(column);
    read(column);
  }

  /** Notes that the stored values of the expression's columns must be the loaded ones. */
  JsonNode read(JsonNode expression) {
    mention
        .references()
        .columnsIn(expression)
        .filter(column -> !mention.isTime(column))
        .forEach(this::read);
    timeTerms.addAll(terms.of(expression));
    return expression;
  }

  void read(Column column) {
    if (mention.isTime(column)) {
      timeTerms.add(terms.ofColumn());
    } else {
      require(column.name(), new Refusal("a rollup has not kept the values of " + column.name()));
    }
  }

  /** Notes a helper that the rewritten SELECT reads, and returns a reference to it. */
  JsonNode helper(String name, String meaning) {
    Refusal lost = new Refusal("a rollup has not kept " + meaning);
    if (!mention.view().hasHelper(name)) {
      throw new NeedsRawRows(lost);
    }
    require(name, lost);
    return parser.column(mention.source().alias(), name);
  }

  JsonNode helper(Column metric, HelperColumn kind, String meaning) {
    return helper(kind.nameBeside(metric.name()), meaning + " of " + metric.name());
  }

  /** How many loaded rows a row stands for. A row that an outer join has added stands for one. */
  JsonNode rows() {
    JsonNode rows = helper(HelperColumn.TABLE_ROWS.name(), "the number of loaded rows");
    return mention.position().isNullable() ? parser.build("coalesce(#1, 1)", rows) : rows;
  }

  /** How many of those rows had a value of the metric. */
  JsonNode count(Column metric) {
    JsonNode count = helper(metric, HelperColumn.COUNT, "the number of values");
    return mention.position().isNullable() ? parser.build("coalesce(#1, 0)", count) : count;
  }

  void require(String column, Refusal ifLost) {
    columns.putIfAbsent(column, ifLost);
  }

  void replace(JsonNode node, JsonNode replacement) {
    edits.add(new Question.Edit(node, replacement));
  }

  Question question(Optional<Refusal> notFolded) {
    return new Question(notFolded, columns, timeTerms, edits);
  }

  private void refuseIfMetric(Column column) {
    if (mention.isMetric(column)) {
      throw new NeedsRawRows(
          "a rollup does not keep the single values of the metric %s, so a query cannot filter, group or list by them"
              .formatted(column.name()));
    }
  }
}
