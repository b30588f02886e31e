package dev.cuvee.broker.answers;

import static dev.cuvee.broker.syntax.Expressions.descendants;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cuvee.broker.syntax.Expressions;
import dev.cuvee.broker.syntax.Parser;
import dev.cuvee.format.time.Rounding;
import dev.cuvee.format.time.TimeFormat;
import dev.cuvee.format.time.TimeGrain;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;

/** Says why a use of the time is finer than a rounded step, and what would work. */
record TimeRefusals(Mention mention, Rounding rounding, Parser parser) {
  private static final Map<String, String> UNITS =
      Map.of(
          "1s", "second", "1m", "minute", "1h", "hour", "1d", "day", "P1W", "week", "P1M", "month",
          "P1Y", "year");

  /**
   * The refusal for a term that has two values in one step.
   *
   * @param isLowerBound for a bound, whether it keeps the step's end and not its start
   */
  Refusal of(TimeTerm term, long startMs, boolean isLowerBound) throws SQLException, IOException {
    long endMs = rounding.endOf(startMs);
    String step =
        "the rolled-up step from %s to %s"
            .formatted(Instant.ofEpochMilli(startMs), Instant.ofEpochMilli(endMs));
    String origin = parser.printExpression(term.origin());
    if (term.use() == TimeTerm.Use.BOUND) {
      // The bound moves outwards, so that the answer covers all of the time that was asked for.
      long borderMs = isLowerBound ? startMs : endMs;
      JsonNode moved =
          parser.build(
              isLowerBound ? "#1 >= #2" : "#1 < #2",
              column(term),
              parser.parseExpression(mention.time().literalOf(borderMs)));
      JsonNode whole =
          term.otherBound() == null ? moved : parser.build("#1 AND #2", moved, term.otherBound());
      return new Refusal(
          "a time bound of %s lies inside %s".formatted(origin, step),
          new Question.Edit(term.origin(), whole),
          "The time bound %s was moved to %s, the border of a rolled-up step"
              .formatted(
                  parser.printExpression(term.expression()), Instant.ofEpochMilli(borderMs)));
    }
    String cause = "%s is finer than %s".formatted(origin, step);
    Optional<TimeGrain> grain =
        rounding.lastGrain().filter(last -> term.use() == TimeTerm.Use.ROUNDING);
    return grain.isPresent()
        ? new Refusal(cause, term.origin(), rounded(column(term), grain.get()))
        : new Refusal(cause);
  }

  private JsonNode rounded(JsonNode time, TimeGrain grain) throws SQLException, IOException {
    if (!mention.time().isTemporal()) {
      TimeFormat format = mention.time().format();
      return parser.build(
          "#1 // #2 * #2",
          time,
          parser.parseExpression(
              Long.toString(format.hasPattern() ? 1 : format.toNumber(grain.nominalMs()))));
    }
    String unit = UNITS.get(grain.toString());
    return unit != null
        ? parser.build("date_trunc(#1, #2)", parser.text(unit), time)
        : parser.build(
            "time_bucket(#1::INTERVAL, #2)",
            parser.text(grain.nominalMs() / 1000 + " seconds"),
            time);
  }

  /** The time column as the query spells it. */
  private JsonNode column(TimeTerm term) {
    return Expressions.withAlias(
            descendants(term.origin()).filter(mention::isTime).findFirst().orElseThrow(), "")
        .deepCopy();
  }
}
