package dev.cuvee.format.ingest;

import dev.cuvee.format.InvalidInputException;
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
import java.util.Locale;
import java.util.Map;
import java.util.zip.ZipException;

/**
 * Builds a table's segments from files of one format, a row group at a time. Every way in uses it,
 * and threads may share it.
 */
public final class SegmentBuilder {
  private final TableConfig table;
  private final RowSource source;
  private final TextOptions textOptions;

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
    try (SegmentWriter segment = new SegmentWriter(target, table.segmentSchema());
        DigestedContent content = new DigestedContent(file)) {
      RowWriter rows = new RowWriter(file, table, textOptions, segment);
      source.read(file, content, rows);
      Omissions omissions = rows.finish();
      Origin origin = new Origin(originUri, content.sha256());
      return new BuiltSegment(target, segment.finish(origin.properties()), origin, omissions);
    } catch (EOFException e) {
      throw file.refusal("the file is cut short");
    } catch (ZipException e) {
      throw file.refusal("the file's gzip data is damaged: " + e.getMessage());
    }
  }
}
