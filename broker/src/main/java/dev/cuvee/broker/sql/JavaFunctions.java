package dev.cuvee.broker.sql;

import static org.duckdb.DuckDBColumnType.BIGINT;
import static org.duckdb.DuckDBColumnType.DOUBLE;
import static org.duckdb.DuckDBColumnType.VARCHAR;

import com.google.common.collect.Lists;
import dev.cuvee.format.sketch.Estimates;
import dev.cuvee.format.time.TimeFormat;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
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
final class JavaFunctions {
  static final String HLL = "cuvee_hll";
  static final String THETA = "cuvee_theta";
  static final String KLL = "cuvee_kll";
  static final String AVERAGE = "cuvee_average";

  /** Takes a stored time and its format. */
  static final String MILLIS = "cuvee_millis";

  @FunctionalInterface
  private interface RowFunction {
    void apply(DuckDBDataChunkReader in, long row, DuckDBWritableVector out);
  }

  private JavaFunctions() {}

  static void register(Connection database) throws SQLException {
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
    add(
        database,
        MILLIS,
        BIGINT,
        (in, row, out) ->
            out.setLong(
                row,
                TimeFormat.parse(in.vector(1).getString(row))
                    .toMillis(in.vector(0).getString(row))),
        VARCHAR,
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

  /** Pinot's default for a BYTES column is no bytes, which is no sketch. */
  private static List<byte[]> sketches(DuckDBDataChunkReader in, long row) {
    List<String> texts =
        Arrays.stream(in.vector(0).getString(row).split(",", -1))
            .filter(text -> !text.isEmpty())
            .toList();
    return Lists.transform(texts, Base64.getDecoder()::decode);
  }

  private static void setReal(DuckDBWritableVector out, long row, double value) {
    if (Double.isNaN(value)) {
      out.setNull(row);
    } else {
      out.setDouble(row, value);
    }
  }
}
