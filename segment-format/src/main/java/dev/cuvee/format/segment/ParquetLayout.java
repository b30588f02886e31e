package dev.cuvee.format.segment;

import dev.cuvee.format.column.Column;
import dev.cuvee.format.page.ChunkForm;
import java.util.List;
import java.util.Map;
import org.apache.parquet.format.SchemaElement;

/** How a file's Parquet schema lays out its columns. */
public sealed interface ParquetLayout permits OwnLayout, ForeignLayout {
  List<SchemaElement> elements(List<Column> columns);

  List<String> pathOf(Column column);

  ChunkForm formOf(Column column);

  /** Whether Parquet orders the column's values as a vector does. If not, it gets no bounds. */
  boolean hasBounds(Column column);

  /** What the footer has beside Cuvée's own keys. */
  Map<String, String> metadata();
}
