package dev.cuvee.format.sketch;

import java.util.function.Supplier;

/**
 * DataSketches reads through {@code Unsafe}, and checks its bounds only in assertions. Without
 * them, a user's damaged sketch would read whatever lies beside it in the heap. So every call of
 * the library goes through here, which turns them on before its classes are initialised. Later
 * releases check bounds, but none of them runs on both Java 17 and 25.
 */
final class BoundsChecks {
  static {
    BoundsChecks.class
        .getClassLoader()
        .setPackageAssertionStatus("org.apache.datasketches.memory", true);
  }

  private BoundsChecks() {}

  static byte[] around(Supplier<byte[]> call) {
    try {
      return call.get();
    } catch (AssertionError e) {
      throw new IllegalArgumentException("a sketch is cut short or damaged", e);
    }
  }
}
