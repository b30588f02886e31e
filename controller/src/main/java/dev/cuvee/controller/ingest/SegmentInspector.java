package dev.cuvee.controller.ingest;

import com.google.common.hash.Hashing;
import com.google.common.io.MoreFiles;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.column.Column;
import dev.cuvee.format.ingest.Origin;
import dev.cuvee.format.ingest.SegmentNames;
import dev.cuvee.format.ingest.rows.InputFile;
import dev.cuvee.format.merge.HelperColumn;
import dev.cuvee.format.segment.CorruptSegmentException;
import dev.cuvee.format.segment.SegmentBytes;
import dev.cuvee.format.segment.SegmentReader;
import dev.cuvee.format.segment.SegmentSchema;
import dev.cuvee.format.segment.SegmentSummary;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.format.text.TimeCheck;
import dev.cuvee.format.time.TimeRange;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** Checks a segment that was built elsewhere against a table, by decoding all of it. */
final class SegmentInspector {
  /** It goes into the catalog, whose records must stay small. */
  private static final int MAX_URI_CHARS = 16_384;

  private final TableConfig table;
  private final Map<String, Column> columns = new HashMap<>();

  SegmentInspector(TableConfig table) {
    this.table = table;
    SegmentSchema schema = table.segmentSchema();
    schema.columns().forEach(column -> columns.put(column.name(), column));
    for (String metric : schema.metrics()) {
      for (HelperColumn helper : HelperColumn.values()) {
        columns.put(helper.beside(metric).name(), helper.beside(metric));
      }
    }
  }

  /** The segment takes the upload's file name, without {@code .parquet}. */
  NewSegment inspect(InputFile upload) throws IOException {
    Path path = upload.path();
    if (upload.isGzipped()) {
      throw upload.refusal(
          "this is a gzip archive, as Pinot's segments are. Cuvée's are Parquet files: build them from the input files, with Cuvée's LaunchDataIngestionJob or /ingestFromFile");
    }
    String name = SegmentNames.checked(upload.name().replaceFirst("\\.parquet$", ""));
    try {
      SegmentReader reader = SegmentReader.open(name, Files.size(path), SegmentBytes.of(path));
      checkColumns(upload, reader);
      SegmentSummary summary = recount(upload, reader);
      TimeRange time = summary.time();
      if (time != null) {
        TimeCheck.of(
                table.ingestion().rowTimeValueCheck(), table.ingestion().segmentTimeValueCheck())
            .check(name, time);
      }
      return new NewSegment(name, path, summary, origin(name, path, reader));
    } catch (CorruptSegmentException e) {
      throw new InvalidInputException(String.valueOf(e.getMessage()), e);
    }
  }

  private void checkColumns(InputFile upload, SegmentReader reader) {
    for (Column column : reader.columns()) {
      Column expected = columns.get(column.name());
      if (expected == null) {
        throw upload.refusal("table %s has no column '%s'".formatted(table.name(), column.name()));
      }
      if (!expected.canRead(column)) {
        throw upload.refusal(
            "column '%s' is %s, but the table stores %s"
                .formatted(column.name(), typeOf(column), typeOf(expected)));
      }
    }
    String time = table.timeColumnName();
    if (time != null && reader.columns().stream().noneMatch(c -> c.name().equals(time))) {
      throw upload.refusal("the time column '" + time + "' is missing");
    }
  }

  private static String typeOf(Column column) {
    return (column.multiValue() ? "multi-value " : "")
        + column.type()
        + (column.scale() > 0 ? " of scale " + column.scale() : "");
  }

  private SegmentSummary recount(InputFile upload, SegmentReader reader) throws IOException {
    if (reader.summary().rows() == 0) {
      throw upload.refusal("the segment has no rows");
    }
    SegmentSummary counted;
    try {
      counted = reader.recount(table.segmentSchema());
    } catch (IllegalArgumentException | ArithmeticException e) {
      throw upload.refusal("its values do not suit the table: " + e.getMessage());
    }
    if (!counted.ledger().equals(reader.summary().ledger())
        || !Objects.equals(counted.time(), reader.summary().time())) {
      throw upload.refusal(
          "its footer's totals or times are not those of its rows; was it built with other metrics or another time format than table %s has?"
              .formatted(table.name()));
    }
    return counted;
  }

  /** A segment that names no input file is known by its own name and bytes. */
  private static Origin origin(String name, Path path, SegmentReader reader) throws IOException {
    Optional<Origin> declared =
        Origin.fromProperties(reader.properties())
            .filter(origin -> origin.sha256().matches("[0-9a-f]{64}"))
            .filter(origin -> origin.uri().length() <= MAX_URI_CHARS);
    if (declared.isEmpty()) {
      String sha256 = MoreFiles.asByteSource(path).hash(Hashing.sha256()).toString();
      return new Origin(Origin.uriOfFixedName(name), sha256);
    }
    Origin origin = declared.get();
    return origin.hasFixedName()
        ? new Origin(Origin.uriOfFixedName(name), origin.sha256())
        : origin;
  }
}
