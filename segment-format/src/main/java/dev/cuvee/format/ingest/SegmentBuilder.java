package dev.cuvee.format.ingest;

import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.ingest.csv.CsvSource;
import dev.cuvee.format.ingest.rows.InputFile;
import dev.cuvee.format.ingest.rows.Omissions;
import dev.cuvee.format.ingest.rows.RowSource;
import dev.cuvee.format.ingest.rows.RowWriter;
import dev.cuvee.format.segment.SegmentWriter;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.format.text.Excerpts;
import dev.cuvee.format.text.Settings;
import dev.cuvee.format.text.TextOptions;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.zip.ZipException;

/**
 * Builds a table's segments from files of one format, a row group at a time. Every way in uses it,
 * and threads may share it.
 */
public final class SegmentBuilder {
  private final TableConfig table;
  private final RowSource source;
  private final TextOptions textOptions;

  /** Growing the arrays anew for each file would cost more than filling them. */
  private final Queue<List<ColumnVector>> spareVectors = new ConcurrentLinkedQueue<>();

  /** Checks the format and its settings before any file is touched. */
  public SegmentBuilder(TableConfig table, String format, Map<String, String> readerSettings) {
    Settings settings = new Settings("reader setting", readerSettings);
    this.table = table;
    this.source =
        switch (format.toLowerCase(Locale.ROOT)) {
          case "csv", "tsv" -> new CsvSource(settings);
          default ->
              throw new InvalidInputException(
                  "the input format is " + Excerpts.of(format) + "; use csv or tsv");
        };
    this.textOptions = TextOptions.parse(settings);
    settings.refuseUnknown();
  }

  /**
   * Writes all of {@code file} to {@code target}, or leaves nothing there.
   *
   * @param originUri see {@link Origin#uri}
   * @throws InvalidInputException if the file is at fault
   */
  public BuiltSegment build(InputFile file, String originUri, Path target) throws IOException {
    List<ColumnVector> vectors = spareVectors.poll();
    if (vectors == null) {
      vectors = table.segmentSchema().columns().stream().map(ColumnVector::new).toList();
    }
    try (SegmentWriter segment = new SegmentWriter(target, table.segmentSchema());
        DigestedContent content = new DigestedContent(file)) {
      RowWriter rows = new RowWriter(file, table, textOptions, vectors, segment);
      source.read(file, content, rows);
      Omissions omissions = rows.finish();
      spareVectors.add(vectors);
      Origin origin = new Origin(originUri, content.sha256());
      return new BuiltSegment(target, segment.finish(origin.properties()), origin, omissions);
    } catch (EOFException e) {
      throw file.refusal("the file is cut short");
    } catch (ZipException e) {
      throw file.refusal("the file's gzip data is damaged: " + e.getMessage());
    }
  }
}
