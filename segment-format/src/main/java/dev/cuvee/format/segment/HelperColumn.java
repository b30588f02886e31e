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
  ROWS("$rows", 2),
  /** The number of loaded values, which leaves out the nulls. */
  COUNT("$count", 3),
  SUM("$sum", 4),
  MIN("$min", 5),
  MAX("$max", 6),
  /**
   * When a first or last value was seen, in epoch milliseconds with their fraction, before any
   * rounding.
   */
  TIME("$time", 7),
  /** A {@link dev.cuvee.format.sketch.PercentileSketch} of a metric's values. */
  PERCENTILES("$percentiles", 8),
  /** A {@link dev.cuvee.format.sketch.DistinctSketch} of a dimension's values. */
  DISTINCT("$distinct", 9);

  /** The row count of a table that keeps answers. */
  public static final Column TABLE_ROWS = Column.of(ROWS.suffix, DataType.LONG);

  private final String suffix;

  /** Its field id is this many millions above its owner's. */
  final int idMillions;

  HelperColumn(String suffix, int idMillions) {
    this.idMillions = idMillions;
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
      case ROWS, COUNT -> Column.of(name, DataType.LONG);
      case TIME -> Column.of(name, DataType.DOUBLE);
      case SUM, MIN, MAX -> new Column(name, owner.type(), false, owner.scale());
      case PERCENTILES, DISTINCT -> Column.of(name, DataType.BYTES);
    };
  }

  public String nameBeside(String owner) {
    return owner + suffix;
  }
}
