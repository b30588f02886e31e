package dev.cuvee.ingest;

import com.google.common.hash.Hashing;
import com.google.common.io.MoreFiles;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.column.Column;
import dev.cuvee.format.merge.Recount;
import dev.cuvee.format.merge.SegmentMetrics;
import dev.cuvee.format.segment.CorruptSegmentException;
import dev.cuvee.format.segment.Folding;
import dev.cuvee.format.segment.HelperColumn;
import dev.cuvee.format.segment.SegmentReader;
import dev.cuvee.format.segment.SegmentSchema;
import dev.cuvee.format.segment.SegmentSummary;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.format.time.TimeRange;
import dev.cuvee.ingest.rows.InputFile;
import dev.cuvee.ingest.rows.LoadLimits;
import dev.cuvee.ingest.rows.LoadMemory;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Checks a segment that was built elsewhere against a table, by decoding all of it. */
public final class SegmentInspector {
  /** An origin's URI goes into the catalog, whose records must stay small. */
  private static final int MAX_URI_CHARS = 16_384;

  private final TableConfig table;
  private final TableColumns columns;

  public SegmentInspector(TableConfig table) {
    this.table = table;
    this.columns = new TableColumns(table);
  }

  /** The segment takes the upload's file name, without {@code .parquet}. */
  public NewSegment inspect(InputFile upload) throws IOException {
    return LoadMemory.run(upload.name(), limits -> inspect(upload, limits));
  }

  private NewSegment inspect(InputFile upload, LoadLimits limits) throws IOException {
    Path path = upload.path();
    if (upload.isGzipped()) {
      throw upload.refusal(
          "this is a gzip archive, as Pinot's segments are. Cuvée's are Parquet files: build them from the input files, with Cuvée's LaunchDataIngestionJob or /ingestFromFile");
    }
    String name = SegmentNames.checked(upload.name().replaceFirst("\\.parquet$", ""));
    try {
      SegmentReader reader = SegmentLimits.open(name, path, limits);
      columns.check(upload, reader);
      SegmentSummary summary = recount(upload, reader, limits);
      TimeRange time = summary.time();
      if (time != null) {
        table.ingestion().timeCheck().check(name, time);
      }
      return new NewSegment(name, path, summary, origin(name, path, reader));
    } catch (CorruptSegmentException e) {
      throw new InvalidInputException(String.valueOf(e.getMessage()), e);
    }
  }

  private SegmentSummary recount(InputFile upload, SegmentReader reader, LoadLimits limits)
      throws IOException {
    if (reader.summary().rows() == 0) {
      throw upload.refusal("the segment has no rows");
    }
    SegmentSummary counted;
    try {
      counted = reader.recount(storedSchema(reader), new SegmentLimits(limits));
    } catch (IllegalArgumentException | ArithmeticException e) {
      throw upload.refusal("its values do not suit the table: " + e.getMessage());
    }
    if (!Recount.agrees(reader.summary(), counted)) {
      throw upload.refusal(
          "its footer's totals or times are not those of its rows; was it built with other metrics or another time format than table %s has?"
              .formatted(table.name()));
    }
    return counted;
  }

  /**
   * The table's schema, with the segment's folding and the helper columns that its ledger covers.
   */
  private SegmentSchema storedSchema(SegmentReader reader) {
    SegmentSchema schema = table.segmentSchema();
    List<String> totalled = new ArrayList<>(schema.metrics());
    reader.columns().stream()
        .map(Column::name)
        .filter(HelperColumn::isTotalled)
        .forEach(totalled::add);
    Folding folding = SegmentMetrics.of(reader).only(schema.metrics()).folding();
    return schema.with(reader.columns(), totalled).with(folding);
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
        ? new Origin(Origin.uriOfFixedName(name), origin.sha256(), origin.currencies())
        : origin;
  }
}
