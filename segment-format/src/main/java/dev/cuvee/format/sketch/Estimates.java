package dev.cuvee.format.sketch;

import com.clearspring.analytics.stream.cardinality.HyperLogLog;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.datasketches.kll.KllDoublesSketch;
import org.apache.datasketches.memory.Memory;
import org.apache.datasketches.quantilescommon.QuantilesDoublesSketchIterator;
import org.apache.datasketches.theta.Sketch;

/** What serialized sketches say together. They are united as a rollup unites them by default. */
public final class Estimates {
  private Estimates() {}

  public static long hll(List<byte[]> sketches) {
    try {
      return sketches.isEmpty()
          ? 0
          : HyperLogLog.Builder.build(Sketches.unionHll(sketches)).cardinality();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static long theta(List<byte[]> sketches) {
    byte[] union = Sketches.unionTheta(sketches, null, null);
    return Math.round(Sketch.wrap(Memory.wrap(union)).getEstimate());
  }

  /**
   * The value at a rank from 0 to 1, or NaN if the sketches are empty. It weighs all the values
   * that the sketches hold. Merging them would drop some at random, and so change from run to run.
   */
  public static double kll(List<byte[]> sketches, double rank) {
    TreeMap<Double, Long> weights = new TreeMap<>();
    for (byte[] bytes : sketches) {
      QuantilesDoublesSketchIterator held = KllDoublesSketch.heapify(Memory.wrap(bytes)).iterator();
      while (held.next()) {
        weights.merge(held.getQuantile(), held.getWeight(), Long::sum);
      }
    }
    double wanted = rank * (double) weights.values().stream().mapToLong(Long::longValue).sum();
    long seen = 0;
    for (Map.Entry<Double, Long> entry : weights.entrySet()) {
      seen += entry.getValue();
      if ((double) seen >= wanted) {
        return entry.getKey();
      }
    }
    return Double.NaN;
  }

  /** The mean of pairs of sum and count, or NaN if they count nothing. */
  public static double average(List<byte[]> pairs) {
    ByteBuffer total = ByteBuffer.wrap(Sketches.addAveragePairs(pairs));
    return total.getDouble(0) / total.getLong(8);
  }
}
