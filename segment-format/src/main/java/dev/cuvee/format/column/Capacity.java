package dev.cuvee.format.column;

/** How arrays grow. */
public final class Capacity {
  private static final int LARGEST_ARRAY = Integer.MAX_VALUE - 64;

  private Capacity() {}

  /** A length of at least {@code needed}, and at least half as much again as {@code current}. */
  public static int grow(int current, long needed) {
    if (needed > LARGEST_ARRAY) {
      throw new IllegalStateException("One batch of a column cannot hold " + needed + " items");
    }
    return (int) Math.min(LARGEST_ARRAY, Math.max(needed, current + (current >> 1) + 16L));
  }
}
