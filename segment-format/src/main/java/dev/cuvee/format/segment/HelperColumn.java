package dev.cuvee.format.segment;

import dev.cuvee.format.column.Column;
import dev.cuvee.format.schema.DataType;
import java.util.Arrays;
import java.util.Optional;

/**
 * A hidden column beside another, its <i>owner</i>. It tells what the loaded rows behind a stored
 * row held. Where it is null or missing, {@link HelperValues} works it out from the row.
 */
public enum HelperColumn {
  /** The number of loaded rows. {@link #TABLE_ROWS} has no owner. */
  ROWS("$rows"),
  /** The number of loaded values, which leaves out the nulls. */
  COUNT("$count"),
  SUM("$sum"),
  MIN("$min"),
  MAX("$max"),
  /** When a first or last value was seen, in epoch milliseconds, before any rounding. */
  TIME("$time"),
  /** A {@link dev.cuvee.format.sketch.PercentileSketch} of a metric's values. */
  PERCENTILES("$percentiles"),
  /** A {@link dev.cuvee.format.sketch.DistinctSketch} of a dimension's values. */
  DISTINCT("$distinct");

  /** The row count of a table that keeps answers. */
  public static final Column TABLE_ROWS = Column.of(ROWS.suffix, DataType.LONG);

  private final String suffix;

  HelperColumn(String suffix) {
    this.suffix = suffix;
  }

  /** Whether a merge added the column. No field's name can hold a {@code $}. */
  public static boolean isHidden(String column) {
    return column.contains("$");
  }

  public static Optional<HelperColumn> of(String column) {
    return Arrays.stream(values()).filter(kind -> column.endsWith(kind.suffix)).findFirst();
  }

  public static String ownerOf(String helper) {
    return helper.substring(0, helper.lastIndexOf('$'));
  }

  /** Whether a ledger has the totals of this column. It has none of a time. */
  public static boolean isTotalled(String column) {
    return of(column).filter(kind -> kind != TIME).isPresent();
  }

  public Column beside(Column owner) {
    String name = nameBeside(owner.name());
    return switch (this) {
      case ROWS, COUNT, TIME -> Column.of(name, DataType.LONG);
      case SUM, MIN, MAX -> new Column(name, owner.type(), false, owner.scale());
      case PERCENTILES, DISTINCT -> Column.of(name, DataType.BYTES);
    };
  }

  public String nameBeside(String owner) {
    return owner + suffix;
  }
}
