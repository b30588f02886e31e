package dev.cuvee.broker.answers;

import static dev.cuvee.broker.syntax.SqlText.identifier;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cuvee.broker.syntax.Parser;
import dev.cuvee.broker.view.ExtraColumns;
import dev.cuvee.broker.view.Rollups.Tier;
import dev.cuvee.broker.view.TableTime;
import dev.cuvee.broker.view.TableView.Column;
import dev.cuvee.format.time.Rounding;
import java.io.IOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.Collectors;

/**
 * Finds whether a mention reaches the rows of one tier, and whether those can answer it. The
 * catalog is asked first, as if every step of the tier's segments had rows. Only before a refusal
 * are the rows themselves read, so a query that reaches none of them is never refused.
 */
final class TierCheck {
  /** What the tier means for the mention. */
  record Verdict(boolean isReached, Optional<Refusal> refusal) {
    static final Verdict NOT_REACHED = new Verdict(false, Optional.empty());
  }

  private final Mention mention;
  private final Question question;
  private final Tier tier;
  private final Session session;
  private final Parser parser;
  private final boolean isRounded;

  TierCheck(Mention mention, Question question, Tier tier, Session session) {
    this.mention = mention;
    this.question = question;
    this.tier = tier;
    this.session = session;
    parser = session.parser();
    isRounded = !tier.rounding().equals(Rounding.NONE);
  }

  Verdict judge() throws SQLException, IOException {
    Verdict ifReached = new Verdict(true, lostPart());
    if (ifReached.refusal().isEmpty() && timeTerms().isEmpty()) {
      return ifReached;
    }
    Steps all = newSteps();
    Optional<Verdict> byCatalog =
        all.addAll(tier.times()) ? Optional.of(judge(all)) : Optional.empty();
    if (byCatalog.isPresent() && byCatalog.get().refusal().isEmpty()) {
      return byCatalog.get();
    }
    return isRounded ? judge(stepsWithRows()) : hasRows() ? ifReached : Verdict.NOT_REACHED;
  }

  private Optional<Refusal> lostPart() {
    return question
        .notFolded()
        .filter(refusal -> tier.folded())
        .or(
            () ->
                question.columns().entrySet().stream()
                    .filter(column -> tier.lost().contains(column.getKey()))
                    .map(Map.Entry::getValue)
                    .findFirst());
  }

  private List<TimeTerm> timeTerms() {
    return isRounded ? question.timeTerms() : List.of();
  }

  private Steps newSteps() {
    return new Steps(tier, TimeTerms.zonesIn(mention.scope().query()).collect(Collectors.toSet()));
  }

  /** DuckDB evaluates the query's own expressions at both ends of each step. */
  private Verdict judge(Steps steps) throws SQLException, IOException {
    Map<String, Integer> values = new LinkedHashMap<>();
    StringJoiner reached = new StringJoiner(" AND ").add("true");
    for (JsonNode filter : mention.filtersOn(mention::isTime)) {
      StringJoiner mayPass =
          new StringJoiner(" OR ", "(", ")")
              .add("first%d::BOOLEAN".formatted(indexOf(filter, values)));
      for (TimeTerm term : new TimeTerms(mention, parser).of(filter)) {
        mayPass.add(varies(indexOf(term.expression(), values)));
      }
      reached.add(mayPass.toString());
    }
    StringJoiner results = new StringJoiner(", ").add("count(*)");
    for (TimeTerm term : timeTerms()) {
      int index = indexOf(term.expression(), values);
      String rises = term.use() == TimeTerm.Use.BOUND ? "last" + index : "false";
      results.add(
          "min(if(%1$s, \"$start\", NULL)), bool_or(%1$s AND %2$s)"
              .formatted(varies(index), rises));
    }
    String sql =
        "SELECT %s FROM (%s) WHERE %s".formatted(results, atBothEnds(values, steps), reached);
    try (ResultSet row = session.statement().executeQuery(sql)) {
      row.next();
      return row.getLong(1) == 0
          ? Verdict.NOT_REACHED
          : new Verdict(true, lostPart().isPresent() ? lostPart() : finerTime(row));
    }
  }

  private Optional<Refusal> finerTime(ResultSet row) throws SQLException, IOException {
    for (int term = 0; term < timeTerms().size(); term++) {
      long startMs = row.getLong(2 * term + 2);
      if (!row.wasNull()) {
        return Optional.of(
            new TimeRefusals(mention, tier.rounding(), parser)
                .of(timeTerms().get(term), startMs, row.getBoolean(2 * term + 3)));
      }
    }
    return Optional.empty();
  }

  /** The same SQL is evaluated twice, under the table's name, with another time in its column. */
  private String atBothEnds(Map<String, Integer> values, Steps steps) {
    StringBuilder first = new StringBuilder();
    StringBuilder last = new StringBuilder();
    StringBuilder passedOn = new StringBuilder();
    values.forEach(
        (sql, index) -> {
          first.append(", %s AS \"$%d\"".formatted(sql, index));
          passedOn.append(", \"$%1$d\" AS first%1$d".formatted(index));
          last.append(", %s AS last%d".formatted(sql, index));
        });
    TableTime time = mention.time();
    return """
        SELECT "$start"%s%s FROM (
          SELECT "$start"%s, %s AS %s FROM (SELECT *, %s AS %5$s FROM (%s)) %8$s) %8$s"""
        .formatted(
            passedOn,
            last,
            first,
            time.storedBefore("\"$end\"", !isRounded || tier.rounding().hadMicros()),
            identifier(time.column()),
            time.stored("\"$start\""),
            steps.select(),
            identifier(mention.source().alias()));
  }

  private int indexOf(JsonNode expression, Map<String, Integer> values) throws SQLException {
    return values.computeIfAbsent(parser.printExpression(expression), sql -> values.size());
  }

  private static String varies(int value) {
    return "(first%1$d IS DISTINCT FROM last%1$d)".formatted(value);
  }

  private Steps stepsWithRows() throws SQLException {
    String time = identifier(mention.time().column());
    Steps steps = newSteps();
    String sql =
        "SELECT %s FROM (SELECT DISTINCT %s %s) ORDER BY 1"
            .formatted(mention.time().millis(time), time, matchingRows());
    try (ResultSet times = session.statement().executeQuery(sql)) {
      while (times.next()) {
        steps.addStored(times.getLong(1));
      }
    }
    return steps;
  }

  private boolean hasRows() throws SQLException {
    try (ResultSet rows =
        session.statement().executeQuery("SELECT 1 %s LIMIT 1".formatted(matchingRows()))) {
      return rows.next();
    }
  }

  /** The tier's rows that pass the filters on columns which still hold their loaded values. */
  private String matchingRows() throws SQLException {
    StringJoiner filters = new StringJoiner(" AND ").add("true");
    for (JsonNode filter : mention.filtersOn(this::isAsLoaded)) {
      filters.add("(" + parser.printExpression(filter) + ")");
    }
    String rows =
        mention
            .view()
            .only(tier.segments())
            .select(session.segmentFolder(), new ExtraColumns(false));
    return "FROM (%s) %s WHERE %s".formatted(rows, identifier(mention.source().alias()), filters);
  }

  private boolean isAsLoaded(Column column) {
    return !tier.lost().contains(column.name())
        && !(mention.isTime(column) && isRounded)
        && !(mention.isMetric(column) && tier.folded());
  }
}
