package dev.cuvee.format.sketch;

import com.clearspring.analytics.stream.cardinality.HyperLogLog;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import org.apache.datasketches.kll.KllDoublesSketch;
import org.apache.datasketches.theta.UpdateSketch;
import org.jspecify.annotations.Nullable;

/** Sketches of one value, hashed by its type as Pinot does, so that the two can be united. */
public final class ValueSketches {
  private static final int HLL_LOG2M = 8;
  private static final int MIN_LOG2M = 4;
  private static final int MAX_LOG2M = 20;

  private ValueSketches() {}

  /** A null gives an empty sketch. */
  public static byte[] theta(@Nullable Object value, @Nullable Integer entries) {
    return BoundsChecks.around(
        () -> {
          UpdateSketch sketch =
              UpdateSketch.builder()
                  .setNominalEntries(entries == null ? Sketches.THETA_ENTRIES : entries)
                  .build();
          if (value instanceof Integer || value instanceof Long) {
            sketch.update(((Number) value).longValue());
          } else if (value instanceof Double || value instanceof Float) {
            sketch.update(((Number) value).doubleValue());
          } else if (value instanceof byte[] bytes) {
            sketch.update(bytes);
          } else if (value != null) {
            sketch.update(value.toString());
          }
          return sketch.compact().toByteArray();
        });
  }

  /** A null gives an empty sketch. */
  public static byte[] hll(@Nullable Object value, @Nullable Integer log2m) {
    if (log2m != null && (log2m < MIN_LOG2M || log2m > MAX_LOG2M)) {
      throw new IllegalArgumentException(
          "log2m is %d; use %d to %d".formatted(log2m, MIN_LOG2M, MAX_LOG2M));
    }
    HyperLogLog sketch = new HyperLogLog(log2m == null ? HLL_LOG2M : log2m);
    if (value != null) {
      // The library would encode text in the platform's charset.
      sketch.offer(value instanceof String text ? text.getBytes(StandardCharsets.UTF_8) : value);
    }
    try {
      return sketch.getBytes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static byte[] kll(double value, @Nullable Integer k) {
    return BoundsChecks.around(
        () -> {
          KllDoublesSketch sketch =
              KllDoublesSketch.newHeapInstance(k == null ? Sketches.KLL_K : k);
          sketch.update(value);
          return sketch.toByteArray();
        });
  }
}
