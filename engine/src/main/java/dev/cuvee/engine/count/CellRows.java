package dev.cuvee.engine.count;

import dev.cuvee.format.time.TimeRange;

/**
 * The rows of one cell of a merge. Estimates need not be whole numbers.
 *
 * @param filtered how many of the input rows the filter drops
 * @param time that of the input rows, after rounding
 */
public record CellRows(double input, double filtered, double output, TimeRange time) {
  public CellRows plus(CellRows other) {
    return new CellRows(
        input + other.input,
        filtered + other.filtered,
        output + other.output,
        time.union(other.time));
  }

  public CellRows times(double factor) {
    return new CellRows(input * factor, filtered * factor, output * factor, time);
  }
}
