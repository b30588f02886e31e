package dev.cuvee.broker.sql;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cuvee.broker.syntax.QueryException;
import dev.cuvee.broker.syntax.Scope;
import dev.cuvee.broker.syntax.Scope.Source;
import dev.cuvee.broker.syntax.SqlText;
import dev.cuvee.broker.syntax.SyntaxTree;
import dev.cuvee.broker.view.ExtraColumns;
import dev.cuvee.broker.view.TableView;
import java.util.List;

/** Keeps the columns that a view has only for one query's sake out of {@code *}. */
final class HiddenColumns {
  private HiddenColumns() {}

  static void exclude(SyntaxTree tree, List<TableView> views, ExtraColumns needs)
      throws QueryException {
    for (Scope scope : tree.scopes()) {
      for (Source source : scope.sources()) {
        for (String column : needs.hiddenColumns(TableView.named(source.table(), views))) {
          refuseWhatReadsAllColumns(scope, column);
          scope.stars().forEach(star -> exclude(star, source.alias(), column));
        }
      }
    }
  }

  private static void refuseWhatReadsAllColumns(Scope scope, String column) throws QueryException {
    boolean isHelper = !column.equals(SqlText.SEGMENT_NAME);
    String subject = isHelper ? "a rolled-up average, first or last value" : column;
    for (JsonNode join : scope.joins()) {
      if (join.path("ref_type").asText().equals("NATURAL")) {
        throw SyntaxTree.refusal("with " + subject + ", write JOIN ... USING, not NATURAL JOIN");
      }
      if (join.path("type").asText().equals("PIVOT")) {
        throw SyntaxTree.refusal(subject + " cannot be used with PIVOT or UNPIVOT");
      }
    }
    if (isHelper && scope.stars().stream().anyMatch(star -> star.hasNonNull("expr"))) {
      throw SyntaxTree.refusal(subject + " cannot be used with a pattern in COLUMNS");
    }
  }

  private static void exclude(ObjectNode star, String alias, String column) {
    String relation = star.path("relation_name").asText();
    if (!star.hasNonNull("expr") && (relation.isEmpty() || relation.equalsIgnoreCase(alias))) {
      star.withArrayProperty("qualified_exclude_list")
          .addObject()
          .put("table", alias)
          .put("column", column);
    }
  }
}
