package dev.cuvee.broker.answers;

import static dev.cuvee.broker.syntax.Expressions.arguments;
import static dev.cuvee.broker.syntax.Expressions.function;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Ascii;
import java.util.Set;

/**
 * Sorts DuckDB's and Pinot's functions by how they treat rows. A test holds the lists to DuckDB's
 * catalog.
 */
final class FunctionKinds {
  /** These give the same result however often a row is repeated. */
  private static final Set<String> IGNORE_REPEATS =
      names(
          """
      min max any_value arbitrary first last bool_and bool_or bit_and bit_or approx_count_distinct
      arg_min arg_max min_by max_by arg_min_null arg_max_null arg_min_nulls_last arg_max_nulls_last
      distinctCount distinctCountBitmap distinctCountHLL distinctCountThetaSketch distinctSum
      distinctAvg distinctCountMV minMV maxMV minMaxRange firstWithTime lastWithTime
      """);

  private static final Set<String> OTHER_AGGREGATES =
      names(
          """
      approx_quantile approx_top_k array_agg avg bit_xor bitstring_agg combine_aggr corr count count_if
      count_star covar_pop covar_samp decimal_average entropy favg fsum geomean geometric_mean
      group_concat histogram histogram_exact json_group_array json_group_object json_group_structure
      kahan_sum kurtosis kurtosis_pop list listagg lttb mad mean median mode product quantile
      quantile_cont quantile_disc regr_avgx regr_avgy regr_count regr_intercept regr_r2 regr_slope
      regr_sxx regr_sxy regr_syy reservoir_quantile sem skewness stddev stddev_pop stddev_samp
      string_agg sum sum_no_overflow sumkahan var_pop var_samp variance variant_group_array
      variant_group_object wavg weighted_avg
      percentile percentileEst percentileTDigest percentileKLL countMV sumMV avgMV
      """);

  /** These may give each row another value. */
  private static final Set<String> VOLATILE =
      names(
          """
      random uuid uuidv4 uuidv7 gen_random_uuid nextval currval setval setseed sleep_ms pg_sleep stats vector_type
      write_log current_query current_query_id current_transaction_id current_connection_id
      """);

  private FunctionKinds() {}

  /** The name of a call, without the underscores that Pinot lets users add or leave out. */
  static String nameOf(JsonNode expression) {
    return function(expression).replace("_", "");
  }

  static boolean isAggregate(JsonNode expression) {
    return IGNORE_REPEATS.contains(nameOf(expression))
        || OTHER_AGGREGATES.contains(nameOf(expression));
  }

  /**
   * With one more argument, {@code min} and {@code arg_min} give a list of the least, with its
   * repeats.
   */
  static boolean ignoresRepeats(JsonNode aggregate) {
    String name = nameOf(aggregate);
    int plainArguments = name.endsWith("withtime") ? 3 : name.matches("arg.*|m..by") ? 2 : 1;
    return aggregate.path("distinct").asBoolean()
        || (IGNORE_REPEATS.contains(name) && arguments(aggregate).size() <= plainArguments);
  }

  static boolean isVolatile(JsonNode expression) {
    return VOLATILE.contains(nameOf(expression));
  }

  private static Set<String> names(String text) {
    return Set.of(Ascii.toLowerCase(text).replace("_", "").strip().split("\\s+"));
  }
}
