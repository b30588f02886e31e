package dev.cuvee.format.sketch;

import com.clearspring.analytics.stream.cardinality.CardinalityMergeException;
import com.clearspring.analytics.stream.cardinality.HyperLogLog;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.datasketches.kll.KllDoublesSketch;
import org.apache.datasketches.memory.Memory;
import org.apache.datasketches.theta.SetOperation;
import org.apache.datasketches.theta.Union;
import org.jspecify.annotations.Nullable;

/** Unites serialized sketches. Bytes that are not such a sketch give a runtime exception. */
public final class Sketches {
  static final int THETA_ENTRIES = 16_384;
  static final int KLL_K = 200;

  private Sketches() {}

  /** Apache DataSketches' compact theta sketch. */
  public static byte[] unionTheta(
      List<byte[]> sketches, @Nullable Integer entries, @Nullable Float samplingProbability) {
    return BoundsChecks.around(
        () -> {
          Union union =
              SetOperation.builder()
                  .setNominalEntries(entries == null ? THETA_ENTRIES : entries)
                  .setP(samplingProbability == null ? 1 : samplingProbability)
                  .buildUnion();
          sketches.forEach(bytes -> union.union(ThetaBytes.read(bytes)));
          return union.getResult().toByteArray();
        });
  }

  /** Apache DataSketches' KLL sketch of doubles. */
  public static byte[] mergeKll(List<byte[]> sketches, @Nullable Integer k) {
    return BoundsChecks.around(
        () -> {
          KllDoublesSketch merged = KllDoublesSketch.newHeapInstance(k == null ? KLL_K : k);
          sketches.forEach(bytes -> merged.merge(KllDoublesSketch.heapify(Memory.wrap(bytes))));
          return merged.toByteArray();
        });
  }

  /** stream-lib's HyperLogLog. All must have the same {@code log2m}. */
  public static byte[] unionHll(List<byte[]> sketches) {
    try {
      HyperLogLog union = readHll(sketches.get(0));
      for (byte[] bytes : sketches.subList(1, sketches.size())) {
        union.addAll(readHll(bytes));
      }
      return union.getBytes();
    } catch (IOException | CardinalityMergeException e) {
      throw new IllegalArgumentException(e.getMessage(), e);
    }
  }

  private static HyperLogLog readHll(byte[] bytes) throws IOException {
    // The library allocates whatever size the bytes name.
    if (bytes.length < 8 || ByteBuffer.wrap(bytes).getInt(4) != bytes.length - 8) {
      throw new IllegalArgumentException("a value is not a HyperLogLog");
    }
    return HyperLogLog.Builder.build(bytes);
  }

  /** Pinot's pair for an average: a double sum and a long count, big-endian. */
  public static byte[] addAveragePairs(List<byte[]> pairs) {
    double sum = 0;
    long count = 0;
    for (byte[] pair : pairs) {
      if (pair.length != 16) {
        throw new IllegalArgumentException("a value is not a sum and a count, of 16 bytes");
      }
      sum += ByteBuffer.wrap(pair).getDouble(0);
      count = Math.addExact(count, ByteBuffer.wrap(pair).getLong(8));
    }
    return ByteBuffer.allocate(16).putDouble(sum).putLong(count).array();
  }
}
