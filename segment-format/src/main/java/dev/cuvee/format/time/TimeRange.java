package dev.cuvee.format.time;

import com.fasterxml.jackson.annotation.JsonProperty;

/** The times of a set of rows, in epoch milliseconds. Both ends are included. */
public record TimeRange(@JsonProperty("startMs") long startMs, @JsonProperty("endMs") long endMs) {
  /** The range of the first {@code count} times, of which there is at least one. */
  public static TimeRange of(long[] millis, int count) {
    long start = millis[0];
    long end = start;
    for (int i = 1; i < count; i++) {
      start = Math.min(start, millis[i]);
      end = Math.max(end, millis[i]);
    }
    return new TimeRange(start, end);
  }

  public TimeRange union(TimeRange other) {
    return new TimeRange(Math.min(startMs, other.startMs), Math.max(endMs, other.endMs));
  }
}
