package dev.cuvee.format.sketch;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import org.apache.datasketches.kll.KllDoublesSketch;
import org.apache.datasketches.memory.Memory;
import org.apache.datasketches.theta.CompactSketch;
import org.apache.datasketches.theta.UpdateSketch;
import org.junit.jupiter.api.Test;

class SketchesTest {
  @Test
  void aPercentileOfKllSketchesIsAsExactAsTheirOwnK() {
    List<byte[]> sketches = new ArrayList<>();
    for (int first = 1; first <= 10; first++) {
      KllDoublesSketch sketch = KllDoublesSketch.newHeapInstance(2_000);
      for (int value = first; value <= 10_000; value += 10) {
        sketch.update(value);
      }
      sketches.add(sketch.toByteArray());
    }

    assertThat(Estimates.kll(sketches, 0.99)).isEqualTo(9_900);
  }

  @Test
  void aCompressedThetaSketchUnitesAsItsPlainFormDoes() {
    Set<Integer> widths = new TreeSet<>();
    for (int bits = 20; bits <= 50; bits++) {
      byte[] plain = sketchWithGapsOf(bits);
      byte[] compressed = CompactSketch.wrap(Memory.wrap(plain)).toByteArrayCompressed();
      widths.add((int) compressed[3]);

      assertThat(Sketches.unionTheta(List.of(compressed), null, null))
          .as("gaps of %d bits", bits)
          .isEqualTo(Sketches.unionTheta(List.of(plain), null, null));
    }
    assertThat(widths).contains(35);
  }

  /** Real values would take billions of updates to lie this close, so the hashes are replaced. */
  private static byte[] sketchWithGapsOf(int bits) {
    UpdateSketch full = UpdateSketch.builder().setNominalEntries(64).build();
    for (int value = 0; value < 1_000; value++) {
      full.update(value);
    }
    ByteBuffer bytes = ByteBuffer.wrap(full.compact().toByteArray()).order(ByteOrder.LITTLE_ENDIAN);
    Random random = new Random(bits);
    long hash = 0;
    for (bytes.position(3 * Long.BYTES); bytes.hasRemaining(); bytes.putLong(hash)) {
      hash += random.nextLong(1, 1L << bits);
    }
    return bytes.putLong(2 * Long.BYTES, hash + 1).array();
  }
}
