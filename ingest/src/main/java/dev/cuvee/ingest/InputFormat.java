package dev.cuvee.ingest;

import dev.cuvee.ingest.rows.InputFile;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/** The kinds of file that can be loaded. */
public enum InputFormat {
  CSV,
  JSON,
  AVRO,
  PARQUET;

  /** In place of a format's name: tell the format from each file. */
  public static final String AUTO = "auto";

  private static final Pattern ENDING = Pattern.compile("(?i).*\\.([a-z]+)(?<!\\.gz)(\\.gz)?");
  private static final Pattern JSON_START =
      Pattern.compile("\uFEFF?\\s*(\\[\\s*)?(\\{\\s*[\"}]|]\\s*$)");
  private static final int HEAD_BYTES = 4096;

  static Optional<InputFormat> named(String name) {
    return Optional.ofNullable(
        switch (name.toLowerCase(Locale.ROOT)) {
          case "csv", "tsv" -> CSV;
          case "json", "jsonl", "ndjson" -> JSON;
          case "avro", "gzipped_avro" -> AVRO;
          case "parquet" -> PARQUET;
          default -> null;
        });
  }

  /**
   * Detects the format from the start of the content, then from the name's ending. The default is
   * CSV.
   */
  static InputFormat of(InputFile file) throws IOException {
    String head;
    try (InputStream content = file.open()) {
      head = new String(content.readNBytes(HEAD_BYTES), StandardCharsets.UTF_8);
    }
    if (head.startsWith("Obj\1")) {
      return AVRO;
    } else if (head.startsWith("PAR1\25")) {
      return PARQUET;
    } else if (JSON_START.matcher(head).lookingAt()) {
      return JSON;
    }
    var ending = ENDING.matcher(file.name());
    return ending.matches() ? named(ending.group(1)).orElse(CSV) : CSV;
  }
}
