package dev.cuvee.controller.state.segments;

import static java.util.Objects.requireNonNull;

import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.schema.FieldSpec;
import dev.cuvee.format.segment.SegmentWriter;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.proto.SegmentRecord;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Finds the files that only Cuvée reads rightly, since it fills in or converts what they lack.
 * {@code cuvee table upgrade} rewrites them. It is for one thread.
 */
public final class OutdatedFiles {
  private final @Nullable TableConfig table;
  private final Map<String, Optional<String>> byColumnTypes = new HashMap<>();

  /** Without a usable config, only the format is judged. */
  public OutdatedFiles(Optional<TableConfig> table) {
    this.table = table.orElse(null);
  }

  /** A sentence without its full stop, or empty if the file is up to date. */
  public Optional<String> reason(SegmentRecord segment) {
    if (segment.getRows() == 0) {
      return Optional.empty();
    } else if (segment.getFormat() < SegmentWriter.FORMAT) {
      return Optional.of("Some segments have an older format");
    }
    return table == null
        ? Optional.empty()
        : byColumnTypes.computeIfAbsent(segment.getColumnTypes(), types -> reason(table, types));
  }

  /**
   * Version 3 of Iceberg's format can state a default. But Iceberg 1.10 skips a file that lacks a
   * column when a filter asks for that column's default, so the rows must hold it.
   */
  private static Optional<String> reason(TableConfig table, String columnTypes) {
    for (FieldSpec field : table.schema().fields()) {
      DataType stored =
          ColumnTypes.find(columnTypes, requireNonNull(table.schema().fieldIds().get(field.name())))
              .orElse(null);
      DataType wanted = table.segmentSchema().column(field.name()).type();
      if (stored == null && field.defaultNullValue() != null) {
        return Optional.of(
            "Older segments lack the column '%s', which has a default".formatted(field.name()));
      } else if (stored != null && !isReadAs(stored, wanted)) {
        return Optional.of(
            "Older segments hold '%s' as %s, and it is now %s"
                .formatted(field.name(), stored, wanted));
      }
    }
    return Optional.empty();
  }

  /** The widenings that Iceberg's readers make themselves. */
  private static boolean isReadAs(DataType stored, DataType wanted) {
    return stored == wanted
        || (stored == DataType.INT && wanted == DataType.LONG)
        || (stored == DataType.FLOAT && wanted == DataType.DOUBLE);
  }
}
