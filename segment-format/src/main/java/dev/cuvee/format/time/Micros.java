package dev.cuvee.format.time;

import com.google.common.math.LongMath;
import java.math.RoundingMode;

/** A TIMESTAMP is stored in microseconds, while buckets, ranges and Pinot count milliseconds. */
public final class Micros {
  public static final long PER_MILLI = 1_000;

  private Micros() {}

  /** A time that is too far away for microseconds becomes DuckDB's infinity, with its sign. */
  public static long ofMillis(long millis) {
    return Math.max(-Long.MAX_VALUE, LongMath.saturatedMultiply(millis, PER_MILLI));
  }

  public static long floorMillis(long micros) {
    return Math.floorDiv(micros, PER_MILLI);
  }

  public static long ceilMillis(long micros) {
    return LongMath.divide(micros, PER_MILLI, RoundingMode.CEILING);
  }
}
