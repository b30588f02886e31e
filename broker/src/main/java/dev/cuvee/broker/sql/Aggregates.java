package dev.cuvee.broker.sql;

import static dev.cuvee.broker.syntax.SqlText.identifier;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cuvee.broker.syntax.FunctionCall;
import dev.cuvee.broker.syntax.Parser;
import dev.cuvee.broker.syntax.QueryException;
import dev.cuvee.broker.syntax.Scope;
import dev.cuvee.broker.syntax.Scope.Source;
import dev.cuvee.broker.syntax.SyntaxTree;
import dev.cuvee.broker.view.ExtraColumns;
import dev.cuvee.broker.view.JavaFunctions;
import dev.cuvee.broker.view.TableTime;
import dev.cuvee.broker.view.TableView;
import dev.cuvee.broker.view.TableView.Column;
import dev.cuvee.broker.view.TableView.Meaning;
import dev.cuvee.format.segment.HelperColumn;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Rewrites one statement's aggregates: Pinot's become DuckDB's, and averages and first and last
 * values read their helper columns, so that a rollup does not change them.
 */
final class Aggregates {
  private static final Set<String> AVERAGES = Set.of("avg", "mean");
  private static final Set<String> PICKS =
      Set.of("firstwithtime", "lastwithtime", "argmin", "argmax", "minby", "maxby");

  /**
   * By name and number of arguments. DuckDB's own estimates are further off than a table that keeps
   * answers allows, so its raw rows get the exact answer.
   */
  private static final Map<String, String> EXACT =
      Map.of(
          "approx_count_distinct/1", "{count(DISTINCT #1)}",
          "approx_quantile/2", "{quantile_disc(#1, #2)}");

  /** A column as one SELECT reads it from a stored table. */
  private record Field(Source source, TableView view, Column column) {}

  private final SyntaxTree tree;
  private final List<TableView> views;
  private final ExtraColumns needs;
  private final Parser parser;

  Aggregates(SyntaxTree tree, List<TableView> views, ExtraColumns needs, Parser parser) {
    this.tree = tree;
    this.views = views;
    this.needs = needs;
    this.parser = parser;
  }

  void rewrite() throws QueryException, SQLException, IOException {
    for (FunctionCall call : tree.calls()) {
      List<String> extra = new ArrayList<>();
      Optional<String> template =
          AVERAGES.contains(call.name()) ? average(call, extra) : pick(call, extra);
      if (template.isPresent()) {
        List<String> arguments = PinotAggregates.printArguments(call, parser);
        arguments.addAll(extra);
        call.replace(PinotAggregates.expand(template.get(), arguments, call, parser), parser);
      }
    }
  }

  /** Adds the further arguments of its template to {@code extra}. */
  private Optional<String> average(FunctionCall call, List<String> extra) throws QueryException {
    if (call.arguments().size() != 1 || call.isDistinct()) {
      return Optional.empty();
    }
    JsonNode argument = call.arguments().get(0);
    List<Field> metrics = new ArrayList<>();
    for (JsonNode reference : argument.findParents("column_names")) {
      field(call, reference, Meaning.AVERAGE).ifPresent(metrics::add);
    }
    if (metrics.isEmpty()) {
      return Optional.empty();
    }
    Field metric = metrics.get(0);
    if (metrics.stream().anyMatch(other -> !other.equals(metric))) {
      throw SyntaxTree.refusal("each rolled-up average has its own weights; average one at a time");
    }
    if (metric.column().type().equals("BLOB")) {
      return Optional.of(JavaFunctions.AVERAGE + "({string_agg(to_base64(#1), ',')})");
    }
    extra.add(helper(metric, HelperColumn.COUNT));
    String count = "nullif({sum(if(#1 IS NULL, 0, greatest(#2, 1)))}, 0)";
    if (!argument.has("column_names")) {
      return Optional.of("{sum(#1::DOUBLE * greatest(#2, 1))} / " + count);
    }
    extra.add(helper(metric, HelperColumn.SUM));
    return Optional.of("{sum(coalesce(#3, #1))} / " + count);
  }

  /** Orders a first or last value by its time before rounding; passes on to Pinot's aggregates. */
  private Optional<String> pick(FunctionCall call, List<String> extra) throws QueryException {
    String exact = EXACT.get(call.name() + "/" + call.arguments().size());
    if (exact != null
        && !call.isDistinct()
        && views.stream().anyMatch(view -> view.rollups() != null)) {
      return Optional.of(exact);
    }
    Optional<String> pinot = PinotAggregates.template(call);
    List<JsonNode> arguments = call.arguments();
    if (!PICKS.contains(call.name().replace("_", ""))
        || (pinot.isEmpty() && arguments.size() != 2)) {
      return pinot;
    }
    Optional<Field> metric = field(call, arguments.get(0), Meaning.FIRST_OR_LAST);
    TableTime time = metric.map(field -> field.view().time()).orElse(null);
    if (time == null || !metric.get().source().isColumn(arguments.get(1), time.column())) {
      return pinot;
    }
    String rowTime = identifier(metric.get().source().alias()) + "." + identifier(time.column());
    extra.add(
        "coalesce(%s, %s)"
            .formatted(helper(metric.get(), HelperColumn.TIME), time.preciseMillis(rowTime)));
    String template = pinot.orElse("{" + call.name() + "(#1, #2)}");
    return Optional.of(template.replace("#2", "#" + (arguments.size() + 1)));
  }

  /** The metric that an expression is. Its helpers do not pass through a subquery. */
  private Optional<Field> field(FunctionCall call, JsonNode expression, Meaning meaning)
      throws QueryException {
    for (Source source : call.scope().sources()) {
      TableView view = TableView.named(source.table(), views);
      for (Column column : view.columns()) {
        if (source.isColumn(expression, column.name())) {
          return Optional.of(new Field(source, view, column))
              .filter(field -> column.meaning() == meaning);
        }
      }
    }
    for (TableView view : views) {
      for (Column column : view.columns()) {
        if (column.meaning() == meaning
            && Scope.endsIn(expression, column.name())
            && !tree.hasAlias(column.name())) {
          throw SyntaxTree.refusal(
              ("%s(%s) is kept through rollups only in the SELECT that reads %s; move it there,"
                      + " or give the column a name with AS to aggregate the stored rows")
                  .formatted(call.name(), column.name(), view.name()));
        }
      }
    }
    return Optional.empty();
  }

  private String helper(Field metric, HelperColumn kind) {
    String name = kind.nameBeside(metric.column().name());
    needs.add(
        metric.view(), new Column(name, kind == HelperColumn.COUNT ? "BIGINT" : "DOUBLE", "NULL"));
    return identifier(metric.source().alias()) + "." + identifier(name);
  }
}
