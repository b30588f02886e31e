package dev.cuvee.engine.sort;

import dev.cuvee.engine.input.ColumnSource;
import dev.cuvee.engine.input.Extent;
import dev.cuvee.engine.rows.Bits;
import dev.cuvee.engine.rows.Rows;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.column.TimeColumn;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.segment.StoredRowGroup;
import dev.cuvee.format.time.PatternFaults;
import dev.cuvee.format.time.TimeSteps;
import java.io.IOException;
import java.util.Optional;
import java.util.OptionalLong;

/** The time column of a rollup, as the step that it is rounded to: 5 bits for a day's hours. */
record RoundedTimeSlot(ColumnSource source, TimeColumn time, TimeSteps rounding, Bits bits)
    implements Slot {

  RoundedTimeSlot {
    // An earlier release saved such formats. Rounding would rewrite the times that they misread.
    Optional<String> fault = PatternFaults.in(time.format());
    if (fault.isPresent()) {
      throw new InvalidInputException(
          "'%s' cannot be rounded in the format %s; %s"
              .formatted(time.name(), time.format(), fault.get()));
    }
  }

  @Override
  public void pack(StoredRowGroup group, ColumnVector scratch, Rows rows, int firstRow)
      throws IOException {
    OptionalLong onlyStep = onlyStep(group);
    long[] steps;
    if (onlyStep.isPresent()) {
      scratch.addLong(onlyStep.getAsLong());
      scratch.repeatLastRow(group.rows() - 1);
      steps = scratch.values();
    } else {
      source.read(group, scratch);
      steps = time.millis(scratch);
      rounding.toSteps(steps, group.rows());
    }
    bits.put(steps, group.rows(), rows, firstRow);
  }

  /** A small segment often lies within one step, by its footer, and its times need not be read. */
  private OptionalLong onlyStep(StoredRowGroup group) {
    DataType type = source.column().type();
    Extent extent = source.extent(group);
    if (type.isByteString()
        || type.isFloating()
        || time.format().hasPattern()
        || extent.hasNulls()) {
      return OptionalLong.empty();
    }
    long first = rounding.stepOf(time.toMillis(type, extent.min()));
    return first == rounding.stepOf(time.toMillis(type, extent.max()))
        ? OptionalLong.of(first)
        : OptionalLong.empty();
  }

  @Override
  public void unpack(Rows rows, int from, int to, ColumnVector vector) {
    for (int row = from, end = from; row < to; row = end) {
      long step = bits.get(rows, row);
      while (end < to && bits.get(rows, end) == step) {
        end++;
      }
      time.add(rounding.startMs(step), vector);
      vector.repeatLastRow(end - row - 1);
    }
  }
}
