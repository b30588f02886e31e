package dev.cuvee.ingest;

import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.table.JsonSection;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.format.text.Excerpts;
import dev.cuvee.format.text.Settings;
import dev.cuvee.format.text.TextOptions;
import dev.cuvee.format.time.TimeFormat;
import dev.cuvee.ingest.avro.AvroRowReader;
import dev.cuvee.ingest.csv.CsvRowReader;
import dev.cuvee.ingest.json.JsonRowReader;
import dev.cuvee.ingest.parquet.ParquetReader;
import dev.cuvee.ingest.rows.FolderColumns;
import dev.cuvee.ingest.rows.InputFile;
import dev.cuvee.ingest.rows.LoadLimits;
import dev.cuvee.ingest.rows.RowReader;
import dev.cuvee.ingest.rows.RowSink;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.zip.ZipException;
import org.jspecify.annotations.Nullable;

/** Picks each file's reader, with settings that are checked once. */
public final class FileReaders {
  /** What a reader setting's key starts with, in a batch config or a table config. */
  public static final String SETTING_PREFIX = "recordReader.prop.";

  /** Where a table's config keeps the reader settings for all its loads. */
  public static final String STORED_AT = "/metadata/customConfigs";

  private static final String KIND = "reader setting";

  private final @Nullable InputFormat declared;
  private final TextOptions textOptions;
  private final CsvRowReader csv;

  /** A table's {@code defaults} may be meant for files of another format. */
  public FileReaders(String format, Map<String, String> given, Map<String, String> defaults) {
    this.declared = InputFormat.named(format).orElse(null);
    if (declared == null && !format.equalsIgnoreCase(InputFormat.AUTO)) {
      throw new InvalidInputException(
          "the input format is "
              + Excerpts.of(format)
              + "; use csv, tsv, json, avro, parquet or auto");
    }
    if (declared != null && declared != InputFormat.CSV) {
      Settings own = new Settings(KIND, given);
      TextOptions unused = TextOptions.parse(own);
      own.refuseUnknown();
    }
    Map<String, String> all = new HashMap<>(defaults);
    all.putAll(given);
    Settings settings = new Settings(KIND, all);
    this.textOptions = TextOptions.parse(settings);
    this.csv = new CsvRowReader(settings, textOptions.nullText());
    settings.refuseUnknown();
  }

  static Map<String, String> settingsStoredIn(TableConfig table) {
    Map<String, String> settings = new HashMap<>();
    for (var entry :
        JsonSection.parse(table.json(), "table config").node().at(STORED_AT).properties()) {
      if (entry.getKey().startsWith(SETTING_PREFIX)) {
        settings.put(entry.getKey().substring(SETTING_PREFIX.length()), entry.getValue().asText());
      }
    }
    return settings;
  }

  public TextOptions textOptions() {
    return textOptions;
  }

  /**
   * Hands the file's rows to the sink. Returns the SHA-256 of the unpacked content, or nothing if
   * the sink had enough before the end.
   */
  public Optional<String> read(InputFile file, RowSink rows, LoadLimits limits) throws IOException {
    try (DigestedContent content = new DigestedContent(file)) {
      readRows(file, content, rows, limits);
      return rows.hasEnough() ? Optional.empty() : Optional.of(content.sha256());
    } catch (EOFException e) {
      throw file.refusal("the file is cut short");
    } catch (ZipException e) {
      throw file.refusal("the file's gzip data is damaged: " + e.getMessage());
    }
  }

  void readPart(InputFile file, RowSink rows, LoadLimits limits) throws IOException {
    try (InputStream content = file.openPart()) {
      readRows(file, content, rows, limits);
    }
  }

  private void readRows(InputFile file, InputStream content, RowSink rows, LoadLimits limits)
      throws IOException {
    RowReader reader =
        switch (formatOf(file)) {
          case CSV -> csv;
          case JSON -> new JsonRowReader();
          case AVRO -> new AvroRowReader();
          case PARQUET -> new ParquetReader();
        };
    reader.read(file, content, FolderColumns.addedTo(rows, file.partition()), limits);
  }

  private InputFormat formatOf(InputFile file) throws IOException {
    return declared == null ? InputFormat.of(file) : declared;
  }

  /** The parts in which a large file can be read at once. None if it must be read whole. */
  List<InputFile.Part> partsOf(InputFile file) throws IOException {
    TimeFormat pattern = textOptions.timePattern();
    // A column's first number decides whether all of them are dates of such a pattern.
    boolean hasDigitDates =
        pattern != null && pattern.patternText().matches("\\p{Alpha}*\\.?\\p{Alpha}*");
    if (!FileParts.isLarge(file) || file.isGzipped() || hasDigitDates) {
      return List.of();
    }
    return switch (formatOf(file)) {
      case CSV -> csv.canReadParts() ? FileParts.ofLines(file) : List.of();
      case JSON -> FileParts.ofLines(file);
      case PARQUET -> FileParts.ofBytes(file);
      case AVRO -> List.of();
    };
  }
}
