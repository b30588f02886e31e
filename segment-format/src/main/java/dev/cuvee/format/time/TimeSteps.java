package dev.cuvee.format.time;

import java.util.Arrays;

/**
 * Numbers the steps of a grain: a step's number is its start divided by {@link
 * TimeGrain#quantumMs}.
 */
public final class TimeSteps {
  private static final int CACHED_SPANS = 1024;

  private final TimeGrain grain;
  private final long quantumMs;

  /** Time is cut into spans of 2^spanBits ms, short enough to hold one border at most. */
  private final int spanBits;

  public TimeSteps(TimeGrain grain) {
    this.grain = grain;
    this.quantumMs = grain.quantumMs();
    this.spanBits = Math.max(0, 62 - Long.numberOfLeadingZeros(grain.nominalMs()));
  }

  public long stepOf(long millis) {
    return grain.floor(millis) / quantumMs;
  }

  public long startMs(long step) {
    return step * quantumMs;
  }

  /** Replaces each time by its step. A calendar is slow, so it is asked once for each span. */
  public void toSteps(long[] times, int count) {
    long[] spans = new long[CACHED_SPANS];
    long[] borders = new long[CACHED_SPANS];
    long[] steps = new long[2 * CACHED_SPANS];
    Arrays.fill(spans, Long.MIN_VALUE);
    for (int i = 0; i < count; i++) {
      long span = times[i] >> spanBits;
      int slot = (int) span & (CACHED_SPANS - 1);
      if (spans[slot] != span) {
        long border = grain.next(span << spanBits);
        long last = ((span + 1) << spanBits) - 1;
        if (grain.floor(last) > border) {
          times[i] = stepOf(times[i]); // A change of the clocks has cut a step short.
          continue;
        }
        spans[slot] = span;
        borders[slot] = border;
        steps[2 * slot] = border / quantumMs;
        steps[2 * slot + 1] = stepOf(span << spanBits);
      }
      times[i] = steps[2 * slot + (int) ((times[i] - borders[slot]) >>> 63)];
    }
  }
}
