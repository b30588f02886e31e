package dev.cuvee.format.table;

import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.schema.FieldSpec;
import dev.cuvee.format.text.DefaultValues;
import dev.cuvee.format.text.TimeCheck;
import dev.cuvee.format.time.PatternFaults;
import dev.cuvee.format.time.TimeFormat;
import java.util.Optional;

/**
 * Refuses fields whose time patterns lose information, or whose default no query could show. It
 * guards saves and loads. It is no part of parsing, because a table that was stored with such a
 * field must still open and serve.
 */
public final class TimeFields {
  private TimeFields() {}

  /** The time column needs a whole date. Another field may hold part of a time, such as HH:mm. */
  public static void check(FieldSpec field, boolean isTimeColumn) {
    if (field.dataType() == DataType.TIMESTAMP && !isTimeColumn) {
      checkDefault(field);
    }
    TimeFormat format = field.format();
    if (format == null) {
      return;
    }
    Optional<String> fault =
        isTimeColumn ? PatternFaults.inReading(format) : PatternFaults.in(format);
    if (fault.isPresent()) {
      throw new InvalidInputException(
          "Field '%s' has the format %s; %s".formatted(field.name(), format, fault.get()));
    }
  }

  private static void checkDefault(FieldSpec field) {
    if (field.defaultNullValue() != null
        && !TimeCheck.CALENDAR.allows(DefaultValues.of(field).asLong(0))) {
      throw new InvalidInputException(
          "Field '%s': defaultNullValue %s is outside the years 1 to 9999; remove it to keep nulls"
              .formatted(field.name(), field.defaultNullValue()));
    }
  }

  /** Checks all the fields and patterns by which a table's files are read. */
  public static void check(TableConfig table) {
    table.schema().fields().forEach(f -> check(f, f.name().equals(table.timeColumnName())));
    table.ingestion().transforms().checkPatterns();
  }
}
