package dev.cuvee.ingest;

import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.column.Column;
import dev.cuvee.format.limits.Limits;
import dev.cuvee.format.merge.HelperColumn;
import dev.cuvee.format.segment.CorruptSegmentException;
import dev.cuvee.format.segment.Folding;
import dev.cuvee.format.segment.SegmentLimits;
import dev.cuvee.format.segment.SegmentReader;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.ingest.rows.InputFile;
import java.io.IOException;
import java.util.List;

/** An input file may be one of Cuvée's own segments, whose rows must not pass for loaded ones. */
final class OwnSegments {
  private OwnSegments() {}

  /**
   * How the file's rows were folded, which the segment that is built from them must record too.
   *
   * @throws InvalidInputException if reading the file row by row would change what they mean
   */
  static Folding foldingOf(InputFile file, TableConfig table, Limits limits) throws IOException {
    if (!SegmentReader.wasWrittenByCuvee(file.path())) {
      return Folding.NONE;
    }
    SegmentReader segment;
    try {
      segment = SegmentLimits.open(file.name(), file.path(), limits);
    } catch (CorruptSegmentException e) {
      throw file.refusal("it is a segment of Cuvée's that cannot be read: " + e.problem());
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
    return new TableColumns(table).checkMetrics(file, segment).folding();
  }
}
