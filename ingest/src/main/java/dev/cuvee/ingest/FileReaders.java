package dev.cuvee.ingest;

import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.limits.Limits;
import dev.cuvee.format.text.Excerpts;
import dev.cuvee.format.text.Settings;
import dev.cuvee.format.text.TextOptions;
import dev.cuvee.ingest.avro.AvroSource;
import dev.cuvee.ingest.csv.CsvSource;
import dev.cuvee.ingest.json.JsonSource;
import dev.cuvee.ingest.parquet.ParquetSource;
import dev.cuvee.ingest.rows.FolderColumns;
import dev.cuvee.ingest.rows.InputFile;
import dev.cuvee.ingest.rows.RowSink;
import dev.cuvee.ingest.rows.RowSource;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Picks each file's reader, with settings that are checked once. */
final class FileReaders {
  private static final String KIND = "reader setting";

  private final @Nullable InputFormat declared;
  private final TextOptions textOptions;
  private final CsvSource csv;

  /** A table's {@code defaults} may be meant for files of another format. */
  FileReaders(String format, Map<String, String> given, Map<String, String> defaults) {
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
    this.csv = new CsvSource(settings, textOptions.nullText());
    settings.refuseUnknown();
  }

  TextOptions textOptions() {
    return textOptions;
  }

  /** Reads the rows, and returns the format that they were in. */
  InputFormat read(InputFile file, InputStream content, RowSink rows, Limits limits)
      throws IOException {
    InputFormat format = declared == null ? InputFormat.of(file) : declared;
    RowSource source =
        switch (format) {
          case CSV -> csv;
          case JSON -> new JsonSource();
          case AVRO -> new AvroSource();
          case PARQUET -> new ParquetSource();
        };
    source.read(file, content, FolderColumns.addedTo(rows, file.partition()), limits);
    return format;
  }

  static InvalidInputException damaged(InputFile file, IOException failure) {
    return file.refusal(
        failure instanceof EOFException
            ? "the file is cut short"
            : "the file's gzip data is damaged: " + failure.getMessage());
  }
}
