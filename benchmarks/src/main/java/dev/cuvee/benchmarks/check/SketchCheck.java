package dev.cuvee.benchmarks.check;

import static dev.cuvee.benchmarks.check.WrongResultException.expect;

import com.clearspring.analytics.stream.cardinality.HyperLogLog;
import dev.cuvee.benchmarks.engine.Duck;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import org.apache.datasketches.kll.KllDoublesSketch;
import org.apache.datasketches.memory.Memory;
import org.apache.datasketches.theta.Sketch;

/** Compares what each group's merged sketches estimate with DuckDB's exact figures. */
final class SketchCheck {
  /** About six standard errors of an HLL with 256 registers. */
  private static final double HLL_ERROR = 0.4;

  /** In so few registers, a handful of values can collide. */
  private static final int HLL_SLACK = 2;

  private record Group(
      long visits,
      long visitors,
      double low,
      double high,
      double theta,
      long hll,
      KllDoublesSketch kll) {}

  private SketchCheck() {}

  static void run(Duck duck) throws SQLException, WrongResultException {
    List<Group> groups = duck.query("FROM answer JOIN output USING (ts, site)", SketchCheck::read);
    for (String view : List.of("answer", "output")) {
      List<String> rows = duck.row("SELECT count(*) FROM " + view);
      expect("groups that match the " + view, rows, List.of(String.valueOf(groups.size())));
    }
    for (Group group : groups) {
      // There are too few visitors for a theta sketch to start sampling.
      expect("theta estimate", (double) group.visitors(), group.theta());
      double error = HLL_ERROR * group.visitors() + HLL_SLACK;
      within(
          "HLL estimate", group.visitors() - error, group.visitors() + error, (double) group.hll());
      expect("values in a KLL sketch", group.visits(), group.kll().getN());
      within("KLL median", group.low(), group.high(), group.kll().getQuantile(0.5));
    }
  }

  private static Group read(ResultSet row) throws SQLException {
    try {
      return new Group(
          row.getLong("visits"),
          row.getLong("visitors"),
          row.getDouble("low"),
          row.getDouble("high"),
          Sketch.wrap(Memory.wrap(row.getBytes("theta"))).getEstimate(),
          HyperLogLog.Builder.build(row.getBytes("hll")).cardinality(),
          KllDoublesSketch.heapify(Memory.wrap(row.getBytes("kll"))));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void within(String what, double low, double high, double value)
      throws WrongResultException {
    if (value < low || value > high) {
      throw new WrongResultException(what + ": expected " + low + " to " + high + ", got " + value);
    }
  }
}
