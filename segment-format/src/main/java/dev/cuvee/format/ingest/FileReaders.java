package dev.cuvee.format.ingest;

import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.ingest.avro.AvroSource;
import dev.cuvee.format.ingest.csv.CsvSource;
import dev.cuvee.format.ingest.json.JsonSource;
import dev.cuvee.format.ingest.parquet.ParquetSource;
import dev.cuvee.format.ingest.rows.InputFile;
import dev.cuvee.format.ingest.rows.RowSink;
import dev.cuvee.format.ingest.rows.RowSource;
import dev.cuvee.format.text.Excerpts;
import dev.cuvee.format.text.Settings;
import dev.cuvee.format.text.TextOptions;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Picks each file's reader, with settings that are checked once. */
final class FileReaders {
  private final @Nullable InputFormat declared;
  private final TextOptions textOptions;
  private final CsvSource csv;

  FileReaders(String format, Map<String, String> readerSettings) {
    this.declared = InputFormat.named(format).orElse(null);
    if (declared == null && !format.equalsIgnoreCase(InputFormat.AUTO)) {
      throw new InvalidInputException(
          "the input format is "
              + Excerpts.of(format)
              + "; use csv, tsv, json, avro, parquet or auto");
    }
    Settings settings = new Settings("reader setting", readerSettings);
    this.textOptions = TextOptions.parse(settings);
    if (declared != null && declared != InputFormat.CSV) {
      settings.refuseUnknown();
    }
    this.csv = new CsvSource(settings, textOptions.nullText());
    settings.refuseUnknown();
  }

  TextOptions textOptions() {
    return textOptions;
  }

  /** Reads the rows, and returns the format that they were in. */
  InputFormat read(InputFile file, InputStream content, RowSink rows) throws IOException {
    InputFormat format = declared == null ? InputFormat.of(file) : declared;
    RowSource source =
        switch (format) {
          case CSV -> csv;
          case JSON -> new JsonSource();
          case AVRO -> new AvroSource();
          case PARQUET -> new ParquetSource();
        };
    source.read(file, content, rows);
    return format;
  }

  static InvalidInputException damaged(InputFile file, IOException failure) {
    return file.refusal(
        failure instanceof EOFException
            ? "the file is cut short"
            : "the file's gzip data is damaged: " + failure.getMessage());
  }
}
