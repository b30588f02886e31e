package dev.cuvee.broker.view;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.duckdb.DuckDBColumnType.BIGINT;
import static org.duckdb.DuckDBColumnType.BOOLEAN;
import static org.duckdb.DuckDBColumnType.DOUBLE;
import static org.duckdb.DuckDBColumnType.VARCHAR;

import com.google.common.base.Splitter;
import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import com.google.common.collect.Lists;
import dev.cuvee.format.sketch.DistinctSketch;
import dev.cuvee.format.sketch.Estimates;
import dev.cuvee.format.sketch.PercentileSketch;
import dev.cuvee.format.time.TimeFormat;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Base64;
import java.util.List;
import org.duckdb.DuckDBColumnType;
import org.duckdb.DuckDBDataChunkReader;
import org.duckdb.DuckDBFunctions;
import org.duckdb.DuckDBScalarFunctionBuilder;
import org.duckdb.DuckDBWritableVector;

/**
 * The Java functions behind rewritten aggregates. DuckDB's driver has no aggregate functions and
 * passes no bytes, so a group's sketches arrive as one text: each in base64, with commas between.
 */
public final class JavaFunctions {
  public static final String HLL = "cuvee_hll";
  public static final String THETA = "cuvee_theta";
  public static final String KLL = "cuvee_kll";
  public static final String AVERAGE = "cuvee_average";

  /** Takes sketches, and single values as {@code =} and base64. */
  public static final String DISTINCT = "cuvee_distinct";

  /**
   * Takes sketches, a histogram of single values, a fraction, and whether to take Pinot's rank,
   * which is one above DuckDB's where it comes out even.
   */
  public static final String PERCENTILE = "cuvee_percentile";

  /** Takes a stored time and its format. */
  public static final String MILLIS = "cuvee_millis";

  /** Takes a time in epoch milliseconds, and a format that has a pattern. */
  static final String TIME_TEXT = "cuvee_time_text";

  private static final Splitter ITEMS = Splitter.on(',').trimResults().omitEmptyStrings();

  private static final LoadingCache<String, TimeFormat> FORMATS =
      CacheBuilder.newBuilder().maximumSize(100).build(CacheLoader.from(TimeFormat::parse));

  @FunctionalInterface
  private interface RowFunction {
    void apply(DuckDBDataChunkReader in, long row, DuckDBWritableVector out);
  }

  private JavaFunctions() {}

  public static void register(Connection database) throws SQLException {
    add(
        database,
        HLL,
        BIGINT,
        (in, row, out) -> out.setLong(row, Estimates.hll(sketches(in, row))),
        VARCHAR);
    add(
        database,
        THETA,
        BIGINT,
        (in, row, out) -> out.setLong(row, Estimates.theta(sketches(in, row))),
        VARCHAR);
    add(
        database,
        AVERAGE,
        DOUBLE,
        (in, row, out) -> setReal(out, row, Estimates.average(sketches(in, row))),
        VARCHAR);
    add(
        database,
        KLL,
        DOUBLE,
        (in, row, out) ->
            setReal(out, row, Estimates.kll(sketches(in, row), in.vector(1).getDouble(row))),
        VARCHAR,
        DOUBLE);
    add(database, DISTINCT, BIGINT, JavaFunctions::distinctCount, VARCHAR, VARCHAR);
    add(database, PERCENTILE, DOUBLE, JavaFunctions::percentile, VARCHAR, VARCHAR, DOUBLE, BOOLEAN);
    add(
        database,
        MILLIS,
        BIGINT,
        (in, row, out) -> out.setLong(row, format(in, row).toMillis(in.vector(0).getString(row))),
        VARCHAR,
        VARCHAR);
    add(
        database,
        TIME_TEXT,
        VARCHAR,
        (in, row, out) -> out.setString(row, format(in, row).toText(in.vector(0).getLong(row))),
        BIGINT,
        VARCHAR);
  }

  private static void add(
      Connection database,
      String name,
      DuckDBColumnType result,
      RowFunction function,
      DuckDBColumnType... parameters)
      throws SQLException {
    try (DuckDBScalarFunctionBuilder builder = DuckDBFunctions.scalarFunction()) {
      builder
          .withName(name)
          .withParameters(parameters)
          .withReturnType(result)
          .withVectorizedFunction(
              (in, out) -> {
                for (long row = 0; row < in.rowCount(); row++) {
                  if (in.vector(0).isNull(row)) {
                    out.setNull(row);
                  } else {
                    function.apply(in, row, out);
                  }
                }
              })
          .register(database);
    }
  }

  private static void distinctCount(DuckDBDataChunkReader in, long row, DuckDBWritableVector out) {
    DistinctSketch union = new DistinctSketch();
    sketches(in, row).forEach(union::add);
    for (String value : ITEMS.split(in.vector(1).getString(row))) {
      union.add(
          DistinctSketch.value(new String(Base64.getDecoder().decode(value.substring(1)), UTF_8)));
    }
    out.setLong(row, union.estimate());
  }

  private static void percentile(DuckDBDataChunkReader in, long row, DuckDBWritableVector out) {
    double fraction = in.vector(2).isNull(row) ? Double.NaN : in.vector(2).getDouble(row);
    if (!(fraction >= 0 && fraction <= 1)) {
      throw new IllegalArgumentException(
          "a quantile is from 0 to 1, and a percentile from 0 to 100");
    }
    PercentileSketch union = new PercentileSketch();
    sketches(in, row).forEach(union::addSketch);
    String histogram = in.vector(1).getString(row);
    ITEMS
        .withKeyValueSeparator('=')
        .split(histogram.substring(1, histogram.length() - 1))
        .forEach(
            (value, times) ->
                union.add(
                    Double.parseDouble(value.replace("inf", "Infinity")), Long.parseLong(times)));
    long count = union.count();
    // In decimals, since 0.07 * 100 is a little over 7 in doubles.
    BigDecimal position = BigDecimal.valueOf(fraction).multiply(BigDecimal.valueOf(count));
    long rank =
        in.vector(3).getBoolean(row)
            ? Math.min(position.longValue(), count - 1)
            : Math.max(position.setScale(0, RoundingMode.CEILING).longValue() - 1, 0);
    setReal(out, row, count == 0 ? Double.NaN : union.valueAt(rank));
  }

  /** Pinot's default for a BYTES column is no bytes, which is no sketch. */
  private static List<byte[]> sketches(DuckDBDataChunkReader in, long row) {
    return Lists.transform(
        ITEMS.splitToList(in.vector(0).getString(row)), Base64.getDecoder()::decode);
  }

  private static void setReal(DuckDBWritableVector out, long row, double value) {
    if (Double.isNaN(value)) {
      out.setNull(row);
    } else {
      out.setDouble(row, value);
    }
  }

  private static TimeFormat format(DuckDBDataChunkReader in, long row) {
    return FORMATS.getUnchecked(in.vector(1).getString(row));
  }
}
