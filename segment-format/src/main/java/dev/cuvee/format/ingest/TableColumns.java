package dev.cuvee.format.ingest;

import dev.cuvee.format.column.Column;
import dev.cuvee.format.ingest.rows.InputFile;
import dev.cuvee.format.merge.HelperColumn;
import dev.cuvee.format.segment.SegmentReader;
import dev.cuvee.format.segment.SegmentSchema;
import dev.cuvee.format.table.TableConfig;
import java.util.HashMap;
import java.util.Map;

/** The columns that a table's segments may have. */
public final class TableColumns {
  private final TableConfig table;
  private final Map<String, Column> columns = new HashMap<>();

  public TableColumns(TableConfig table) {
    this.table = table;
    SegmentSchema schema = table.segmentSchema();
    schema.columns().forEach(column -> columns.put(column.name(), column));
    for (String metric : schema.metrics()) {
      for (HelperColumn helper : HelperColumn.values()) {
        columns.put(helper.beside(metric).name(), helper.beside(metric));
      }
    }
  }

  /** Refuses a segment that the table cannot read whole. */
  public void check(InputFile file, SegmentReader reader) {
    for (Column column : reader.columns()) {
      Column expected = columns.get(column.name());
      if (expected == null) {
        throw file.refusal("table %s has no column '%s'".formatted(table.name(), column.name()));
      }
      if (!expected.canRead(column)) {
        throw file.refusal(
            "column '%s' is %s, but the table stores %s"
                .formatted(column.name(), typeOf(column), typeOf(expected)));
      }
    }
    String time = table.timeColumnName();
    if (time != null && reader.columns().stream().noneMatch(c -> c.name().equals(time))) {
      throw file.refusal("the time column '" + time + "' is missing");
    }
  }

  private static String typeOf(Column column) {
    return (column.multiValue() ? "multi-value " : "")
        + column.type()
        + (column.scale() > 0 ? " of scale " + column.scale() : "");
  }
}
