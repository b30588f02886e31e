package dev.cuvee.proto.client;

import java.io.IOException;
import java.nio.ByteBuffer;

/** Takes fetched bytes, in order, on the thread that asked for them. */
@FunctionalInterface
public interface RangeSink {
  /**
   * Takes one piece of a range. A slow sink slows the sender down.
   *
   * @param range the range's position in the request
   * @param offsetInRange how many of its bytes came before
   * @param bytes valid only during this call
   */
  void accept(int range, long offsetInRange, ByteBuffer bytes) throws IOException;
}
