package dev.cuvee.format.merge;

import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.column.Column;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.segment.HelperColumn;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** How a rollup folds a metric. Nulls are ignored; a group of nulls stays null. */
public enum Aggregation {
  SUM("sum"),
  MIN("min"),
  MAX("max"),
  /** The number of ingested rows, whatever they held in the column. */
  COUNT("count"),
  /** On a number, the mean of the ingested values. On BYTES, adds Pinot's sum and count pairs. */
  AVG("avg"),
  FIRST_WITH_TIME("firstWithTime"),
  LAST_WITH_TIME("lastWithTime"),
  THETA_SKETCH("distinctCountThetaSketch", "distinctCountRawThetaSketch"),
  HLL("distinctCountHLL", "distinctCountRawHLL"),
  KLL("percentileKLL", "percentileRawKLL");

  @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
  private final List<String> names;

  Aggregation(String... names) {
    this.names = List.of(names);
  }

  /** Takes Pinot's name, in any case and with any underscores. */
  public static Aggregation parse(String name) {
    String wanted = name.strip().replace("_", "").toLowerCase(Locale.ROOT);
    for (Aggregation aggregation : values()) {
      if (aggregation.names.stream().anyMatch(wanted::equalsIgnoreCase)) {
        return aggregation;
      }
    }
    throw new InvalidInputException(
        "'%s' is not an aggregation that Cuvée has; use one of %s"
            .formatted(name, Arrays.stream(values()).map(Aggregation::pinotName).toList()));
  }

  public String pinotName() {
    return names.get(0);
  }

  /**
   * Whether the table config must name this aggregation. It changes how loaded rows are stored or
   * shown, and a load knows only the config.
   */
  public boolean needsSetting() {
    return this == AVG || this == COUNT;
  }

  /** The helper columns that let a later rollup go on where an earlier one stopped. */
  public List<HelperColumn> helpers(Column metric) {
    return switch (this) {
      case COUNT -> List.of(HelperColumn.ROWS);
      case AVG ->
          metric.type() == DataType.BYTES
              ? List.of()
              : List.of(HelperColumn.SUM, HelperColumn.COUNT);
      case FIRST_WITH_TIME, LAST_WITH_TIME -> List.of(HelperColumn.TIME);
      default -> List.of();
    };
  }

  /** The helper that need not be stored, since the metric's own column holds its values. */
  public Optional<HelperColumn> heldInColumn() {
    return switch (this) {
      case SUM, COUNT -> Optional.of(HelperColumn.SUM);
      case MIN -> Optional.of(HelperColumn.MIN);
      case MAX -> Optional.of(HelperColumn.MAX);
      default -> Optional.empty();
    };
  }

  /** Whether it can fold a metric that the schema declares with this type. */
  public boolean accepts(DataType type) {
    return switch (this) {
      case SUM, MIN, MAX, COUNT -> type.isNumeric();
      case AVG -> type != DataType.BIG_DECIMAL;
      case FIRST_WITH_TIME, LAST_WITH_TIME -> true;
      case THETA_SKETCH, HLL, KLL -> type == DataType.BYTES;
    };
  }
}
