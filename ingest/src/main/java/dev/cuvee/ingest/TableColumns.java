package dev.cuvee.ingest;

import dev.cuvee.format.column.Column;
import dev.cuvee.format.merge.SegmentMetrics;
import dev.cuvee.format.segment.CorruptSegmentException;
import dev.cuvee.format.segment.Folding;
import dev.cuvee.format.segment.ForeignLayout;
import dev.cuvee.format.segment.HelperColumn;
import dev.cuvee.format.segment.SegmentReader;
import dev.cuvee.format.segment.SegmentSchema;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.ingest.rows.InputFile;
import dev.cuvee.ingest.rows.LoadLimits;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Checks that the columns and metrics of an existing segment suit a table. */
public final class TableColumns {
  private final TableConfig table;
  private final Map<String, Column> columns = new HashMap<>();

  public TableColumns(TableConfig table) {
    this.table = table;
    SegmentSchema schema = table.segmentSchema();
    schema.columns().forEach(column -> columns.put(column.name(), column));
    columns.put(HelperColumn.TABLE_ROWS.name(), HelperColumn.TABLE_ROWS);
    for (Column owner : schema.columns()) {
      for (HelperColumn kind : HelperColumn.values()) {
        if (schema.metrics().contains(owner.name()) != (kind == HelperColumn.DISTINCT)) {
          columns.put(kind.nameBeside(owner.name()), kind.beside(owner));
        }
      }
    }
  }

  /** Refuses a segment that the table cannot read whole. */
  public void check(InputFile file, SegmentReader reader) {
    if (reader.layout() instanceof ForeignLayout) {
      throw file.refusal(
          "it has another writer's columns, so it is no segment; load it as a Parquet file");
    }
    for (Column column : reader.columns()) {
      Column expected = columns.get(column.name());
      if (expected == null) {
        throw file.refusal("table %s has no column '%s'".formatted(table.name(), column.name()));
      }
      if (!expected.canRead(column)) {
        throw file.refusal(
            "column '%s' is %s, but the table stores %s"
                .formatted(column.name(), column.describeType(), expected.describeType()));
      }
    }
    String time = table.timeColumnName();
    if (time != null && reader.columns().stream().noneMatch(c -> c.name().equals(time))) {
      throw file.refusal("the time column '" + time + "' is missing");
    }
    var unused = checkMetrics(file, reader);
  }

  /**
   * Refuses a segment that was folded otherwise than the table's config says. Returns what it holds
   * of the table's metrics.
   */
  private SegmentMetrics checkMetrics(InputFile file, SegmentReader reader) {
    SegmentMetrics read = SegmentMetrics.of(reader);
    SegmentMetrics segment =
        new SegmentMetrics(file.name(), read.ledger(), read.folding())
            .only(table.segmentSchema().metrics());
    table.configuredMetrics().checkCanRead(segment, table.schema());
    return segment;
  }

  /**
   * An input file may be one of Cuvée's own segments. Returns how its rows were folded, which the
   * segment that is built from them must record too.
   *
   * @throws InvalidInputException if reading the file row by row would change what they mean
   */
  Folding foldingOf(InputFile file, LoadLimits limits) throws IOException {
    if (!SegmentReader.wasWrittenByCuvee(file.path())) {
      return Folding.NONE;
    }
    SegmentReader segment;
    try {
      segment = SegmentLimits.open(file.name(), file.path(), limits);
    } catch (CorruptSegmentException e) {
      throw file.refusal("it is a segment of Cuvée's that cannot be read: " + e.problem());
    }
    if (segment.layout() instanceof ForeignLayout) {
      return Folding.NONE;
    }
    List<String> helpers =
        segment.columns().stream().map(Column::name).filter(HelperColumn::isHidden).toList();
    if (!helpers.isEmpty()) {
      throw file.refusal(
          ("it is a merged segment, and loading its rows would lose the weights or times in %s."
                  + " Load the files that it was made from, or send it to POST /v2/segments of a"
                  + " table with the same columns and aggregationType settings")
              .formatted(helpers));
    }
    return checkMetrics(file, segment).folding();
  }
}
