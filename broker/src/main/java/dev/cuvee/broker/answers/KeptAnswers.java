package dev.cuvee.broker.answers;

import static dev.cuvee.broker.syntax.Expressions.type;
import static dev.cuvee.broker.syntax.SqlText.identifier;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Sets;
import dev.cuvee.broker.syntax.Expressions;
import dev.cuvee.broker.syntax.Parser;
import dev.cuvee.broker.syntax.QueryException;
import dev.cuvee.broker.syntax.Scope;
import dev.cuvee.broker.syntax.SyntaxTree;
import dev.cuvee.broker.view.Rollups.Tier;
import dev.cuvee.broker.view.TableTime;
import dev.cuvee.broker.view.TableView;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Rewrites one statement so that rolled-up rows give the answer of the loaded rows, or refuses it.
 */
public final class KeptAnswers {
  /** Begins the message of a refusal that shows only while the query runs. */
  public static final String REFUSED = "The loaded rows' answer is not known: ";

  private static final int MOST_REMEDIES = 20;

  /** A mention that reaches rolled-up rows, with the reason if they cannot answer it. */
  private record Finding(Mention mention, Question question, Optional<Refusal> refusal) {}

  private final JsonNode root;
  private final List<TableView> views;
  private final Session session;
  private final Parser parser;

  public KeptAnswers(JsonNode root, List<TableView> views, Session session) {
    this.root = root;
    this.views = views;
    this.session = session;
    parser = session.parser();
  }

  /**
   * Changes the tree in place.
   *
   * @return the further views that the statement now reads
   * @throws BoundsMoved if time bounds may be moved, and some were
   */
  public List<TableView> rewrite() throws QueryException, BoundsMoved, SQLException, IOException {
    if (views.stream().noneMatch(KeptAnswers::hasRules)) {
      return List.of();
    }
    List<String> moves = new ArrayList<>();
    List<Finding> findings = examine();
    Optional<Finding> refused = firstRefused(findings);
    while (refused.isPresent()) {
      Mention mention = refused.get().mention();
      Refusal refusal = refused.get().refusal().orElseThrow();
      if (refusal.movedBound() == null
          || !mention.rollups().movesTimeBounds()
          || moves.size() == MOST_REMEDIES) {
        throw SyntaxTree.refusal(explain(mention, refusal.cause()) + nearestQuery(refused.get()));
      }
      Question.Edit move = Objects.requireNonNull(refusal.remedy());
      mention.scope().replace(move.node(), move.replacement().deepCopy(), parser);
      moves.add(refusal.movedBound());
      findings = examine();
      refused = firstRefused(findings);
    }
    if (!moves.isEmpty()) {
      throw new BoundsMoved(parser.print(root), moves);
    }
    return apply(findings);
  }

  private List<Finding> examine() throws QueryException, SQLException, IOException {
    SyntaxTree tree = new SyntaxTree(root);
    Outputs outputs = new Outputs(tree, views);
    List<Finding> findings = new ArrayList<>();
    Set<JsonNode> edited = Sets.newIdentityHashSet();
    for (Scope scope : tree.scopes()) {
      for (Scope.Source source : scope.sources()) {
        TableView view = TableView.named(source.table(), views);
        if (hasRules(view)) {
          examine(new Mention(scope, source, view, outputs), edited).ifPresent(findings::add);
        }
      }
    }
    return findings;
  }

  /** Empty if the mention reaches only rows that are as they were loaded. */
  private Optional<Finding> examine(Mention mention, Set<JsonNode> edited)
      throws SQLException, IOException {
    Question question =
        QuestionReader.read(mention, root, parser, cause -> explain(mention, cause));
    // Each mention's edit counts the rows of the other tables in its FROM clause once.
    if (question.edits().stream().anyMatch(edit -> edited.contains(edit.node()))) {
      question =
          QuestionReader.ofSingleRows(
              mention,
              root,
              parser,
              new Refusal(
                  "an aggregate over a join of two rolled-up tables needs their single rows; aggregate each in a subquery, and join those"));
    }
    boolean needsEdits = false;
    for (Tier tier : mention.rollups().tiers()) {
      TierCheck.Verdict verdict = new TierCheck(mention, question, tier, session).judge();
      if (verdict.refusal().isPresent()) {
        return Optional.of(new Finding(mention, question, verdict.refusal()));
      }
      needsEdits |= verdict.isReached();
    }
    if (!needsEdits || question.edits().isEmpty()) {
      return Optional.empty();
    }
    question.edits().forEach(edit -> edited.add(edit.node()));
    return Optional.of(new Finding(mention, question, Optional.empty()));
  }

  private static boolean hasRules(TableView view) {
    return view.rollups() != null
        && !view.rollups().tiers().isEmpty()
        && !TableView.showsStoredRows(view.name());
  }

  private static Optional<Finding> firstRefused(List<Finding> findings) {
    return findings.stream().filter(finding -> finding.refusal().isPresent()).findFirst();
  }

  private List<TableView> apply(List<Finding> findings) throws QueryException, SQLException {
    for (Scope scope : new SyntaxTree(root).scopes()) {
      for (Finding finding : findings) {
        scope.keepNamesAround(finding.mention().source().node(), parser);
      }
    }
    // Each column of a view costs time to bind, and a wide table has hundreds of helpers.
    Set<String> named =
        findings.stream()
            .flatMap(finding -> finding.question().edits().stream())
            .flatMap(edit -> Expressions.descendants(edit.replacement()))
            .map(node -> node.at("/column_names/1").asText())
            .collect(Collectors.toSet());
    Map<String, TableView> added = new LinkedHashMap<>();
    for (Finding finding : findings) {
      for (Question.Edit edit : finding.question().edits()) {
        if (edit.node() instanceof ArrayNode items) {
          items.removeAll().addAll((ArrayNode) edit.replacement());
        } else {
          finding.mention().scope().replace(edit.node(), edit.replacement(), parser);
        }
      }
      TableView withHelpers = finding.mention().view().withHelpers(named);
      finding.mention().source().readFrom(withHelpers.name());
      added.put(withHelpers.name(), withHelpers);
    }
    return List.copyOf(added.values());
  }

  private static String explain(Mention mention, String cause) {
    return "%s%s. Raw rows of %s begin at %s, and %s has the stored rows."
        .formatted(
            REFUSED,
            cause,
            mention.view().name(),
            Instant.ofEpochMilli(mention.rollups().rawFromMs()),
            identifier(mention.view().name() + TableView.STORED));
  }

  /**
   * Applies each refusal's remedy until the statement passes. Where there is none, or it did not
   * help, the mention is held to the raw rows.
   */
  private String nearestQuery(Finding first) throws QueryException, SQLException, IOException {
    Map<String, Set<JsonNode>> remediedByCause = new HashMap<>();
    Optional<Finding> refused = Optional.of(first);
    for (int remedies = 0; refused.isPresent() && remedies < MOST_REMEDIES; remedies++) {
      Refusal refusal = refused.get().refusal().orElseThrow();
      Question.Edit remedy = refusal.remedy();
      Set<JsonNode> remedied =
          remediedByCause.computeIfAbsent(refusal.cause(), cause -> Sets.newIdentityHashSet());
      if (remedy != null && remedies < MOST_REMEDIES / 2 && !remedied.contains(remedy.node())) {
        Expressions.overwrite(remedy.node(), remedy.replacement().deepCopy());
        Expressions.descendants(remedy.node()).forEach(remedied::add);
      } else {
        holdToRawRows(refused.get().mention());
      }
      refused = firstRefused(examine());
    }
    return refused.isPresent() ? "" : " The nearest query that works: " + parser.print(root);
  }

  private void holdToRawRows(Mention mention) throws SQLException, IOException {
    TableTime time = mention.time();
    String isRaw =
        identifier(time.column()) + " >= " + time.literalOf(mention.rollups().rawFromMs());
    ObjectNode select = (ObjectNode) mention.scope().query();
    if (type(select.path("from_table")).equals("BASE_TABLE")
        && mention.position().obstacle() == null) {
      JsonNode test = parser.parseExpression(isRaw);
      select.set(
          "where_clause",
          select.hasNonNull("where_clause")
              ? parser.build("#1 AND #2", select.get("where_clause"), test)
              : test);
      return;
    }
    ObjectNode table = (ObjectNode) mention.source().node();
    ObjectNode subquery =
        (ObjectNode)
            parser
                .parse(
                    "FROM (FROM %s WHERE %s) %s"
                        .formatted(
                            identifier(mention.source().table()),
                            isRaw,
                            identifier(mention.source().alias())))
                .at("/statements/0/node/from_table");
    Stream.of("sample", "column_name_alias").forEach(part -> subquery.set(part, table.get(part)));
    table.removeAll().setAll(subquery);
  }
}
