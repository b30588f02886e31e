package dev.cuvee.iceberg.projection;

import static java.util.Objects.requireNonNull;

import dev.cuvee.controller.state.catalog.History;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.controller.state.segments.ColumnTypes;
import dev.cuvee.controller.state.segments.SegmentRecords;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.schema.FieldSpec;
import dev.cuvee.proto.SegmentRecord;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** Finds the files that an Iceberg reader would read otherwise than our broker does. */
public final class Misreads {
  private final TableSnapshot table;
  private final Map<String, Optional<String>> byColumnTypes = new HashMap<>();

  public Misreads(TableSnapshot table) {
    this.table = table;
  }

  /** Why the table cannot be served now, and the command that mends it. */
  public Optional<String> problem() {
    Optional<String> cause = table.storedConfig().problem();
    if (cause.isEmpty() && !table.quarantined().isEmpty()) {
      cause =
          Optional.of(
              "Some of its files are damaged or missing. Run: cuvee quarantine " + table.name());
    }
    return cause
        .or(
            () ->
                table.liveSegments().stream()
                    .map(this::problemOf)
                    .filter(Optional::isPresent)
                    .findFirst()
                    .orElse(Optional.empty()))
        .map(text -> "Table %s cannot be read through Iceberg. %s".formatted(table.name(), text));
  }

  /** The version since which the table has had no such file. */
  long cleanSinceVersion() {
    return Steps.swaps(table)
        .filter(
            entry ->
                table.hiddenBy(entry).stream()
                    .anyMatch(segment -> segment.hasQuarantine() || problemOf(segment).isPresent()))
        .mapToLong(History::lastVersion)
        .reduce(0, Math::max);
  }

  private Optional<String> problemOf(SegmentRecord segment) {
    if (SegmentRecords.needsUpgrade(segment)) {
      return Optional.of(
          "It has segments of an older format. Run: cuvee table upgrade %s --wait"
              .formatted(table.name()));
    }
    return segment.getRows() == 0
        ? Optional.empty()
        : byColumnTypes.computeIfAbsent(segment.getColumnTypes(), this::problemOfColumns);
  }

  private Optional<String> problemOfColumns(String columnTypes) {
    return table.schema().fields().stream()
        .flatMap(field -> problemOf(field, columnTypes).stream())
        .findFirst()
        .map(
            cause ->
                "%s. Run: cuvee schedule %s --type RefreshSegmentTask --wait"
                    .formatted(cause, table.name()));
  }

  /**
   * Version 3 of Iceberg's format can state a default. But Iceberg 1.10 skips a file that lacks a
   * column when a filter asks for that column's default, so the rows must hold it.
   */
  private Optional<String> problemOf(FieldSpec field, String columnTypes) {
    Optional<DataType> stored =
        ColumnTypes.find(columnTypes, requireNonNull(table.schema().fieldIds().get(field.name())));
    if (stored.isEmpty()) {
      return Optional.ofNullable(field.defaultNullValue())
          .map(
              value ->
                  "Older segments lack the column '%s', which has a default"
                      .formatted(field.name()));
    }
    DataType wanted = table.config().segmentSchema().column(field.name()).type();
    return stored
        .filter(type -> !isReadAs(type, wanted))
        .map(
            type ->
                "Older segments hold '%s' as %s, which Iceberg cannot read as %s"
                    .formatted(field.name(), type, wanted));
  }

  private static boolean isReadAs(DataType stored, DataType wanted) {
    return stored == wanted
        || (stored == DataType.INT && wanted == DataType.LONG)
        || (stored == DataType.FLOAT && wanted == DataType.DOUBLE);
  }
}
