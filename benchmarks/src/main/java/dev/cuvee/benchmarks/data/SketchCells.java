package dev.cuvee.benchmarks.data;

import com.clearspring.analytics.stream.cardinality.HyperLogLog;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HexFormat;
import org.apache.datasketches.kll.KllDoublesSketch;
import org.apache.datasketches.theta.UpdateSketch;

/** Sketches of one value, in hex, as a table holds them before its first rollup. */
final class SketchCells {
  private static final int HLL_LOG2M = 8;

  private SketchCells() {}

  static String theta(int value) {
    UpdateSketch sketch = UpdateSketch.builder().build();
    sketch.update(value);
    return HexFormat.of().formatHex(sketch.compact().toByteArray());
  }

  static String hll(int value) {
    HyperLogLog sketch = new HyperLogLog(HLL_LOG2M);
    sketch.offer(value);
    try {
      return HexFormat.of().formatHex(sketch.getBytes());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static String kll(int value) {
    KllDoublesSketch sketch = KllDoublesSketch.newHeapInstance();
    sketch.update(value);
    return HexFormat.of().formatHex(sketch.toByteArray());
  }
}
