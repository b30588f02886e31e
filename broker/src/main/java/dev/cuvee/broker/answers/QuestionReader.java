package dev.cuvee.broker.answers;

import static dev.cuvee.broker.syntax.Expressions.descendants;
import static dev.cuvee.broker.syntax.Expressions.is;
import static dev.cuvee.broker.syntax.Expressions.outsideSubqueries;
import static dev.cuvee.broker.syntax.Expressions.type;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.cuvee.broker.syntax.Expressions;
import dev.cuvee.broker.syntax.Parser;
import dev.cuvee.broker.view.TableView.Column;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** The allow-list of the SELECTs that rolled-up rows can answer. */
final class QuestionReader {
  private final Mention mention;
  private final JsonNode select;
  private final JsonNode root;
  private final Parser parser;
  private final Needs needs;
  private final AggregateRules aggregates;

  private QuestionReader(
      Mention mention, JsonNode root, Parser parser, Function<String, String> explain) {
    this.mention = mention;
    this.select = mention.scope().query();
    this.root = root;
    this.parser = parser;
    needs = new Needs(mention, parser);
    aggregates = new AggregateRules(mention, needs, parser, explain);
  }

  /**
   * Reads the SELECT of a mention, and changes nothing.
   *
   * @param explain makes a whole message of a cause that shows only while the query runs
   */
  static Question read(
      Mention mention, JsonNode root, Parser parser, Function<String, String> explain) {
    try {
      return new QuestionReader(mention, root, parser, explain).ofFoldedRows();
    } catch (NeedsRawRows e) {
      return ofSingleRows(mention, root, parser, e.refusal());
    }
  }

  private Question ofFoldedRows() {
    if (mention.position().obstacle() != null) {
      throw new NeedsRawRows(mention.position().obstacle() + " needs the single loaded rows");
    }
    usingColumns().forEach(needs::key);
    needs.key(select.path("from_table"));
    needs.key(select.path("where_clause"));
    if (isListing()) {
      RowListing.read(mention, needs, parser);
    } else if (readsWholeRows()) {
      throw new NeedsRawRows(
          "an expression such as * or #1 reads single values that a rollup does not keep");
    } else if (mention.position().onlyTested()) {
      results().forEach(needs::key);
    } else if (isAggregation()) {
      needs.key(select.path("group_expressions"));
      results().forEach(this::readAboveAggregates);
    } else if (ignoresRepeats()) {
      results().forEach(needs::key);
    } else {
      throw new NeedsRawRows(
          "a rolled-up row stands for several loaded rows, so a SELECT of it must aggregate, be DISTINCT or be a plain SELECT *");
    }
    return needs.question(Optional.empty());
  }

  /**
   * The question for rows that were not folded. Their times may still be rounded, and columns
   * erased.
   */
  static Question ofSingleRows(Mention mention, JsonNode root, Parser parser, Refusal notFolded) {
    QuestionReader reader = new QuestionReader(mention, root, parser, cause -> cause);
    boolean readsAll = reader.readsWholeRows() || mention.position().obstacle() != null;
    (readsAll ? mention.view().columns().stream() : reader.usingColumns())
        .forEach(reader.needs::read);
    reader.select.forEach(reader.needs::read);
    return reader.needs.question(Optional.of(notFolded));
  }

  private void readAboveAggregates(JsonNode node) {
    if (FunctionKinds.isAggregate(node)) {
      aggregates.read(node);
    } else if (outsideSubqueries(node).anyMatch(FunctionKinds::isAggregate)) {
      node.forEach(this::readAboveAggregates);
    } else if (mention.references().columnsIn(node).findAny().isPresent() || groupsByAll()) {
      needs.key(node);
    }
  }

  /** The clauses that may hold aggregates. */
  private Stream<JsonNode> results() {
    return Stream.of("select_list", "having", "qualify", "modifiers").map(select::path);
  }

  private boolean isAggregation() {
    return groupsByAll()
        || !select.path("group_expressions").isEmpty()
        || results().flatMap(Expressions::outsideSubqueries).anyMatch(FunctionKinds::isAggregate);
  }

  /** With no aggregate and only constants to select, GROUP BY ALL does not group at all. */
  private boolean groupsByAll() {
    return select.path("aggregate_handling").asText().equals("FORCE_AGGREGATES")
        && select.path("select_list").valueStream().anyMatch(item -> !mention.isConstant(item));
  }

  @SuppressWarnings("ReferenceEquality")
  private boolean isListing() {
    return root.at("/statements/0/node") == select
        && select.path("from_table") == mention.source().node()
        && select.path("select_list").size() == 1
        && Outputs.isPlainStar(select.at("/select_list/0"))
        && !isAggregation()
        && !hasWindow()
        && !hasModifier("DISTINCT_MODIFIER");
  }

  private boolean readsWholeRows() {
    boolean isTested = parent().path("subquery_type").asText().equals("EXISTS") && ignoresRepeats();
    return mention.references().wholeRows().stream()
        .anyMatch(node -> !(isTested && Outputs.isPlainStar(node)));
  }

  /** Whether the statement uses only which rows the SELECT gives, and not how often. */
  private boolean ignoresRepeats() {
    JsonNode parent = parent();
    boolean isSet =
        parent.path("subquery_type").asText().matches("EXISTS|ANY")
            || (type(parent).equals("SET_OPERATION_NODE") && !parent.path("setop_all").asBoolean());
    return !hasWindow() && (hasModifier("DISTINCT_MODIFIER") || (isSet && !hasModifier("LIMIT.*")));
  }

  /** The subquery expression or set operation that holds the SELECT; a missing node for neither. */
  @SuppressWarnings("ReferenceEquality")
  private JsonNode parent() {
    return descendants(root)
        .filter(
            node ->
                node.path("subquery").path("node") == select
                    || node.path("children").valueStream().anyMatch(child -> child == select))
        .findFirst()
        .orElse(MissingNode.getInstance());
  }

  private boolean hasWindow() {
    return results().flatMap(Expressions::outsideSubqueries).anyMatch(node -> is(node, "WINDOW"));
  }

  private boolean hasModifier(String kinds) {
    return select
        .path("modifiers")
        .valueStream()
        .anyMatch(modifier -> type(modifier).matches(kinds));
  }

  private Stream<Column> usingColumns() {
    return mention.view().columns().stream()
        .filter(
            column ->
                mention.position().usingColumns().stream()
                    .anyMatch(column.name()::equalsIgnoreCase));
  }
}
