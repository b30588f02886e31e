package dev.cuvee.format.sketch;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Bytes;
import org.apache.datasketches.hll.HllSketch;
import org.apache.datasketches.hll.TgtHllType;
import org.apache.datasketches.hll.Union;

/**
 * Apache DataSketches' HyperLogLog of values as text, so that an INT and a LONG hash alike. Up to
 * about 6,000 values it keeps 4 bytes for each, and is all but exact. Beyond, it takes 32 KB.
 */
public final class DistinctSketch {
  /** The standard error is 0.4%, which makes 2% five of them. */
  private static final int LOG2_REGISTERS = 16;

  /** No sketch begins with it. It also keeps the library from ignoring an empty text. */
  private static final byte[] VALUE_MARK = {0};

  private final Union union = new Union(LOG2_REGISTERS);

  /** One value, in a form that {@link #add} can tell from a sketch. */
  public static byte[] value(String text) {
    return Bytes.concat(VALUE_MARK, text.getBytes(UTF_8));
  }

  public static boolean isValue(byte[] bytes) {
    return bytes.length > 0 && bytes[0] == VALUE_MARK[0];
  }

  public static long estimateOf(byte[] stored) {
    return Math.round(HllSketch.heapify(stored).getCompositeEstimate());
  }

  /** Takes a {@link #value} or a stored sketch. */
  public void add(byte[] bytes) {
    if (isValue(bytes)) {
      union.update(bytes);
    } else {
      union.update(HllSketch.heapify(bytes));
    }
  }

  /** The library's usual estimate depends on the order of the values, and this one does not. */
  public long estimate() {
    return Math.round(union.getCompositeEstimate());
  }

  public byte[] toBytes() {
    return union.getResult(TgtHllType.HLL_4).toCompactByteArray();
  }
}
