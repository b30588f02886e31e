package dev.cuvee.format.sketch;

import com.datadoghq.sketch.ddsketch.DDSketch;
import com.datadoghq.sketch.ddsketch.encoding.ByteArrayInput;
import com.datadoghq.sketch.ddsketch.encoding.GrowingByteArrayOutput;
import com.datadoghq.sketch.ddsketch.mapping.IndexMapping;
import com.datadoghq.sketch.ddsketch.mapping.LogarithmicMapping;
import com.datadoghq.sketch.ddsketch.store.PaginatedStore;
import com.google.common.primitives.Doubles;
import java.io.IOException;

/**
 * A DDSketch, which counts values in buckets of equal relative width. Its error is relative to the
 * value, and the order in which values and sketches are added makes no difference.
 */
public final class PercentileSketch {
  /** Just under 0.5%, so that an answer is within 1% even when it is rounded to a whole number. */
  private static final IndexMapping BUCKETS = new LogarithmicMapping(0.0048);

  private final DDSketch sketch = new DDSketch(BUCKETS, PaginatedStore::new);

  public static long countOf(byte[] stored) {
    PercentileSketch sketch = new PercentileSketch();
    sketch.addSketch(stored);
    return sketch.count();
  }

  /** An infinite value counts as the largest that a bucket holds. */
  public void add(double value, long times) {
    double most = BUCKETS.maxIndexableValue();
    sketch.accept(Doubles.constrainToRange(value, -most, most), (double) times);
  }

  public void addSketch(byte[] stored) {
    try {
      sketch.decodeAndMergeWith(ByteArrayInput.wrap(stored));
    } catch (IOException e) {
      throw new IllegalArgumentException("a value is not a DDSketch", e);
    }
  }

  public long count() {
    return (long) sketch.getCount();
  }

  /** The value that has this many others before it, in ascending order. */
  public double valueAt(long rank) {
    // The middle of the rank, so that no rounding moves it to a neighbour.
    return sketch.getValueAtQuantile(Math.min(1, ((double) rank + 0.5) / (sketch.getCount() - 1)));
  }

  /** The library's own encoding, which names its buckets, and so is longer than 8 bytes. */
  public byte[] toBytes() {
    GrowingByteArrayOutput out = GrowingByteArrayOutput.withDefaultInitialCapacity();
    try {
      sketch.encode(out, /* omitIndexMapping= */ false);
    } catch (IOException e) {
      throw new IllegalStateException(e);
    }
    return out.trimmedCopy();
  }
}
