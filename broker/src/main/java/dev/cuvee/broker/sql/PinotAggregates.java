package dev.cuvee.broker.sql;

import static java.util.Map.entry;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cuvee.broker.syntax.FunctionCall;
import dev.cuvee.broker.syntax.Parser;
import dev.cuvee.broker.syntax.QueryException;
import dev.cuvee.broker.syntax.SyntaxTree;
import dev.cuvee.broker.view.JavaFunctions;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Pinot's aggregates in DuckDB's terms. In a template, {@code #1} is the first argument, and braces
 * hold an aggregate, which takes over the call's FILTER and OVER.
 */
final class PinotAggregates {
  private static final Pattern PART = Pattern.compile("\\{([^}]*)}|#(\\d)");
  private static final Pattern ARGUMENT = Pattern.compile("#(\\d)");

  /** DuckDB folds {@code typeof} before it runs, so only one branch of such a CASE costs time. */
  private static final String SKETCH =
      "if(typeof(#1) = 'BLOB', to_base64(TRY_CAST(#1 AS BLOB)), NULL)";

  private static final String IF_SKETCHES = "CASE WHEN typeof({any_value(#1)}) = 'BLOB' THEN ";
  private static final String DISTINCT_COUNT = "{count(DISTINCT #1)}";
  private static final String FRACTION =
      "if(#2 BETWEEN 0 AND 100, #2 / 100, error('a percentile is from 0 to 100'))";

  /** Pinot's rank, which is one above that of DuckDB's quantile_disc where it comes out even. */
  private static final String PERCENTILE =
      "list_sort({list(CAST(#1 AS DOUBLE))})[least(floor({count(#1)} * "
          + FRACTION
          + ")::BIGINT + 1, {count(#1)})]";

  private static final Map<String, String> TEMPLATES =
      Map.ofEntries(
          entry("distinctcount", DISTINCT_COUNT),
          entry("distinctcountbitmap", DISTINCT_COUNT),
          entry("distinctcounthll", distinctCount(JavaFunctions.HLL)),
          entry("distinctcountthetasketch", distinctCount(JavaFunctions.THETA)),
          entry("distinctsum", "{sum(DISTINCT #1)}"),
          entry("distinctavg", "{avg(DISTINCT #1)}"),
          entry("minmaxrange", "{max(#1)}::DOUBLE - {min(#1)}::DOUBLE"),
          entry("percentile", PERCENTILE),
          entry("percentileest", PERCENTILE),
          entry("percentiletdigest", PERCENTILE),
          entry(
              "percentilekll",
              "%s%s({string_agg(%s, ',')}, %s) ELSE %s END"
                  .formatted(IF_SKETCHES, JavaFunctions.KLL, SKETCH, FRACTION, PERCENTILE)),
          entry("countmv", "coalesce({sum(len(#1))}, 0)::BIGINT"),
          entry("summv", "{sum(list_sum(#1))}"),
          entry("minmv", "{min(list_min(#1))}"),
          entry("maxmv", "{max(list_max(#1))}"),
          entry("avgmv", "{sum(list_sum(#1))} / {sum(len(#1))}"),
          entry("distinctcountmv", "coalesce(list_unique(flatten({list(#1)})), 0)::BIGINT"));

  private static final Map<String, String> TYPES =
      Map.of(
          "INT", "INTEGER",
          "LONG", "BIGINT",
          "FLOAT", "FLOAT",
          "DOUBLE", "DOUBLE",
          "BOOLEAN", "BOOLEAN",
          "STRING", "VARCHAR");

  private PinotAggregates() {}

  /** The template for a call, if it is of one of Pinot's aggregates. */
  static Optional<String> template(FunctionCall call) throws QueryException {
    String name = call.name().replace("_", "");
    String template =
        switch (name) {
          case "firstwithtime" -> "{arg_min(#1, #2)}::" + typeArgument(call);
          case "lastwithtime" -> "{arg_max(#1, #2)}::" + typeArgument(call);
          default -> TEMPLATES.get(name);
        };
    if (template != null && TEMPLATES.containsKey(name)) {
      int arity = template.contains("#2") ? 2 : 1;
      if (call.arguments().size() != arity) {
        throw SyntaxTree.refusal(
            call.name()
                + (arity == 1 ? " takes one argument" : " takes a column and a percentile"));
      }
    }
    return Optional.ofNullable(template);
  }

  static List<String> printArguments(FunctionCall call, Parser parser) throws SQLException {
    List<String> arguments = new ArrayList<>();
    for (JsonNode argument : call.arguments()) {
      arguments.add("(" + parser.printExpression(argument) + ")");
    }
    return arguments;
  }

  /** Fills a template in one pass, so that nothing in an argument is taken for a part of it. */
  static String expand(String template, List<String> arguments, FunctionCall call, Parser parser)
      throws SQLException, IOException {
    StringBuilder sql = new StringBuilder();
    Matcher part = PART.matcher(template);
    while (part.find()) {
      String filled =
          part.group(1) == null
              ? fill(part.group(), arguments)
              : "(" + call.over(fill(part.group(1), arguments), parser) + ")";
      part.appendReplacement(sql, Matcher.quoteReplacement(filled));
    }
    return part.appendTail(sql).toString();
  }

  private static String fill(String text, List<String> arguments) {
    return ARGUMENT
        .matcher(text)
        .replaceAll(
            at -> Matcher.quoteReplacement(arguments.get(Integer.parseInt(at.group(1)) - 1)));
  }

  private static String distinctCount(String estimate) {
    return "%scoalesce(%s({string_agg(DISTINCT %s, ',')}), 0) ELSE %s END"
        .formatted(IF_SKETCHES, estimate, SKETCH, DISTINCT_COUNT);
  }

  private static String typeArgument(FunctionCall call) throws QueryException {
    List<JsonNode> arguments = call.arguments();
    String name = arguments.size() == 3 ? arguments.get(2).at("/literal/text").asText() : "";
    String type = TYPES.get(name.toUpperCase(Locale.ROOT));
    if (type == null) {
      throw SyntaxTree.refusal(
          call.name()
              + " takes a column, a time and one of 'INT', 'LONG', 'FLOAT', 'DOUBLE', 'BOOLEAN'"
              + " or 'STRING'");
    }
    return type;
  }
}
