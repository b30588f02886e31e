package dev.cuvee.iceberg.leaves;

import dev.cuvee.format.time.TimeFormat;
import java.util.Optional;
import org.apache.iceberg.types.Type;

/** The types that a time column may have. */
public final class TimeTypes {
  private static final TimeFormat MICROS = TimeFormat.parse("1:MICROSECONDS:EPOCH");
  private static final TimeFormat NANOS = TimeFormat.parse("1:NANOSECONDS:EPOCH");

  private TimeTypes() {}

  /** Empty if the type holds no points in time. */
  public static Optional<TimeFormat> formatOf(Type type) {
    return Optional.ofNullable(
        switch (type.typeId()) {
          case DATE -> TimeFormat.DATE;
          case TIMESTAMP -> MICROS;
          case TIMESTAMP_NANO -> NANOS;
          default -> null;
        });
  }
}
