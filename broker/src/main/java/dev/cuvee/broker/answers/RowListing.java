package dev.cuvee.broker.answers;

import static dev.cuvee.broker.syntax.Expressions.descendants;
import static dev.cuvee.broker.syntax.Expressions.is;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.cuvee.broker.syntax.Expressions;
import dev.cuvee.broker.syntax.Parser;
import dev.cuvee.broker.view.TableView.Column;
import dev.cuvee.format.segment.HelperColumn;
import java.util.List;
import java.util.Objects;
import java.util.function.BiConsumer;

/**
 * Makes a plain {@code SELECT *} list the stored rows, with each number under the name of what it
 * is.
 */
final class RowListing {
  private static final List<HelperColumn> SHOWN =
      List.of(HelperColumn.SUM, HelperColumn.MIN, HelperColumn.MAX);

  private RowListing() {}

  static void read(Mention mention, Needs needs, Parser parser) {
    JsonNode select = mention.scope().query();
    mention
        .references()
        .columnsIn(select.path("modifiers"))
        .filter(column -> !mention.isTime(column))
        .forEach(needs::key);
    if (mention.references().wholeRows().stream()
        .anyMatch(
            node ->
                !is(node, "STAR")
                    && descendants(select.path("where_clause")).anyMatch(node::equals))) {
      throw new NeedsRawRows("the WHERE clause reads single values that a rollup does not keep");
    }
    ArrayNode items = JsonNodeFactory.instance.arrayNode();
    BiConsumer<String, String> show =
        (column, name) ->
            items.add(Expressions.withAlias(parser.column(mention.source().alias(), column), name));
    for (Column column : mention.view().columns()) {
      String name = column.name();
      if (!mention.isMetric(column)) {
        if (mention.rollups().tiers().stream().noneMatch(tier -> tier.lost().contains(name))) {
          show.accept(name, name);
        }
        continue;
      }
      List<String> helpers =
          SHOWN.stream()
              .map(kind -> kind.nameBeside(name))
              .filter(mention.view()::hasHelper)
              .toList();
      switch (Objects.requireNonNull(mention.rollups().metrics().get(name))) {
        case FIRST_WITH_TIME -> show.accept(name, name + "$first");
        case LAST_WITH_TIME -> show.accept(name, name + "$last");
        default -> {
          if (helpers.isEmpty()) {
            show.accept(name, name); // A sketch is one in every row.
          }
        }
      }
      helpers.forEach(helper -> show.accept(helper, helper));
    }
    String rows = HelperColumn.TABLE_ROWS.name();
    show.accept(rows, rows);
    needs.replace(select.path("select_list"), items);
  }
}
