package dev.cuvee.ingest.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Throwables;
import de.siegmar.fastcsv.reader.CsvParseException;
import dev.cuvee.format.limits.OverLimitException;
import dev.cuvee.format.text.Settings;
import dev.cuvee.ingest.rows.InputFile;
import dev.cuvee.ingest.rows.LoadLimits;
import dev.cuvee.ingest.rows.RowReader;
import dev.cuvee.ingest.rows.RowSink;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import org.jspecify.annotations.Nullable;

/** Reads CSV, TSV and other delimited text. */
public final class CsvRowReader implements RowReader {
  /** The parser's buffer holds a whole cell, and what has been read beyond it. */
  private static final int READ_AHEAD_CHARS = 1 << 16;

  private final CsvOptions options;

  public CsvRowReader(Settings settings, @Nullable String nullText) {
    this.options = new CsvOptions(settings, nullText);
  }

  /** Whether a line break's byte ends a row, unless it stands between quotes. */
  public boolean canReadParts() {
    return options.escape == null && options.encoding.equals(UTF_8);
  }

  @Override
  public void read(InputFile file, InputStream content, RowSink rows, LoadLimits limits)
      throws IOException {
    try {
      CsvLayout layout;
      try (Reader text = decode(file.open())) {
        layout = new HeaderFinder(file, text, options, rows.matcher()).find();
      }
      InputFile.Part part = file.part();
      if (part != null && part.from() > 0) {
        layout = layout.belowHeader();
      }
      readRecords(file, decode(content), layout, rows, limits);
    } catch (CharacterCodingException e) {
      throw file.refusal(
          "the file is not %s text; save it as CSV in UTF-8, or name its encoding (such as UTF-16 or windows-1252) with the encoding setting"
              .formatted(options.encoding));
    }
  }

  private Reader decode(InputStream bytes) {
    return new InputStreamReader(bytes, options.encoding.newDecoder());
  }

  private void readRecords(
      InputFile file, Reader text, CsvLayout layout, RowSink rows, LoadLimits limits)
      throws IOException {
    text.skip(layout.offset());
    Character escape = options.escape;
    EscapeReader escapes =
        escape == null ? null : new EscapeReader(text, escape, layout.delimiter(), options.quote);
    CellHandler cells = new CellHandler(rows, layout, options, escapes, limits);
    try {
      for (CellHandler record :
          options
              .parser(layout.delimiter())
              .maxBufferSize((int) limits.row().cellChars().max() + READ_AHEAD_CHARS)
              .build(cells, escapes == null ? text : escapes)) {
        record.endRecord();
        if (rows.hasEnough()) {
          break;
        }
      }
    } catch (UncheckedIOException e) {
      throw e.getCause();
    } catch (CsvParseException e) {
      throw explain(e, file, cells, limits);
    } catch (OverLimitException e) {
      throw e.at("line " + cells.line());
    }
  }

  /** Broken quoting hides where rows end, so it refuses the file even under continueOnError. */
  private static RuntimeException explain(
      CsvParseException failure, InputFile file, CellHandler cells, LoadLimits limits) {
    // The parser wraps whatever is thrown while it runs, a lack of memory too.
    Throwable cause = Throwables.getRootCause(failure);
    if (cause instanceof OverLimitException over) {
      return over.at("line " + cells.line());
    } else if (!(cause instanceof CsvParseException)) {
      Throwables.throwIfUnchecked(cause);
    }
    String message = String.valueOf(cause.getMessage());
    String fault;
    if (message.startsWith("Unclosed")) {
      fault = "opens a quote that never closes; is the file cut short?";
    } else if (message.contains("maximum buffer size")) {
      return limits
          .row()
          .cellChars()
          .exceeded("cell " + cells.cell(), ", or opens a quote that never closes")
          .at("line " + cells.line());
    } else {
      fault =
          "has text after its closing quote; double the quotes inside a cell, or set escapeCharacter or quoteCharacter";
    }
    return file.refusal(cells.line(), "cell " + cells.cell() + " " + fault);
  }
}
