package dev.cuvee.format.time;

/** The times of a set of rows, in epoch milliseconds. Both ends are included. */
public record TimeRange(long startMs, long endMs) {
  public TimeRange union(TimeRange other) {
    return new TimeRange(Math.min(startMs, other.startMs), Math.max(endMs, other.endMs));
  }
}
