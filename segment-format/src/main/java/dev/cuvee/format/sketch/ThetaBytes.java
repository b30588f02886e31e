package dev.cuvee.format.sketch;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.apache.datasketches.memory.Memory;
import org.apache.datasketches.theta.BitPacking;
import org.apache.datasketches.theta.Sketch;

/**
 * Opens a serialized theta sketch. DataSketches 6.0.0 drops a bit when it unpacks a compressed
 * sketch whose entries are 35 bits wide, so such a sketch is unpacked here first.
 */
final class ThetaBytes {
  private static final byte PLAIN_VERSION = 3;
  private static final byte COMPRESSED_VERSION = 4;
  private static final int MISREAD_BITS = 35;
  private static final byte PLAIN_PREAMBLE_LONGS = 3;

  private ThetaBytes() {}

  static Sketch read(byte[] bytes) {
    boolean isMisread =
        bytes.length > Long.BYTES && bytes[1] == COMPRESSED_VERSION && bytes[3] == MISREAD_BITS;
    return Sketch.wrap(Memory.wrap(isMisread ? unpacked(bytes) : bytes));
  }

  private static byte[] unpacked(byte[] bytes) {
    Sketch header = Sketch.wrap(Memory.wrap(bytes));
    int count = header.getRetainedEntries();
    // The entries follow the preamble's longs and the bytes of their count.
    long bit = (long) Byte.SIZE * (bytes[0] * Long.BYTES + bytes[4]);
    if (count < 0 || bit + (long) count * MISREAD_BITS > (long) Byte.SIZE * bytes.length) {
      throw new IllegalArgumentException("a theta sketch is cut short");
    }
    ByteBuffer plain =
        ByteBuffer.allocate((PLAIN_PREAMBLE_LONGS + count) * Long.BYTES)
            .order(ByteOrder.LITTLE_ENDIAN)
            .put(new byte[] {PLAIN_PREAMBLE_LONGS, PLAIN_VERSION, bytes[2], 0, 0})
            .put(bytes, 5, 3) // the flags and the seed's hash
            .putInt(count)
            .putFloat(1)
            .putLong(header.getThetaLong());
    long[] gap = new long[1];
    for (long hash = 0; plain.hasRemaining(); bit += MISREAD_BITS) {
      BitPacking.unpackBits(
          gap, 0, MISREAD_BITS, bytes, (int) (bit / Byte.SIZE), (int) (bit % Byte.SIZE));
      hash += gap[0];
      plain.putLong(hash);
    }
    return plain.array();
  }
}
