package dev.cuvee.ingest.csv;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvRecordHandler;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.limits.Limit;
import dev.cuvee.format.text.Excerpts;
import dev.cuvee.ingest.rows.ColumnMatcher;
import dev.cuvee.ingest.rows.InputFile;
import java.io.IOException;
import java.io.Reader;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Finds a file's header and separator. There is no guessing from the data: the header is the line,
 * among the first hundred, that names the most columns of the schema. For a sample, which has no
 * schema, it is the first of the widest lines above the data.
 */
final class HeaderFinder {
  private static final int MAX_LINES = 100;
  private static final int MAX_CHARS = 1 << 20;
  private static final Pattern LINE_END = Pattern.compile("\r\n?|\n");

  private final InputFile file;
  private final CsvOptions options;
  private final @Nullable ColumnMatcher matcher;
  private final String head;
  private final List<Integer> lineStarts = new ArrayList<>();

  HeaderFinder(InputFile file, Reader text, CsvOptions options, @Nullable ColumnMatcher matcher)
      throws IOException {
    this.file = file;
    this.options = options;
    this.matcher = matcher;
    this.head = readHead(text);
    lineStarts.add(head.startsWith("\uFEFF") ? 1 : 0);
    Matcher lineEnd = LINE_END.matcher(head);
    while (lineStarts.size() < MAX_LINES && lineEnd.find()) {
      lineStarts.add(lineEnd.end());
    }
  }

  private static String readHead(Reader text) throws IOException {
    StringBuilder head = new StringBuilder();
    char[] chunk = new char[4096];
    int lines = 0;
    for (int count; lines <= MAX_LINES && head.length() <= MAX_CHARS; ) {
      if ((count = text.read(chunk)) < 0) {
        break;
      }
      head.append(chunk, 0, count);
      for (int i = 0; i < count; i++) {
        lines += chunk[i] == '\n' ? 1 : 0;
      }
    }
    return head.toString();
  }

  CsvLayout find() throws IOException {
    String declared = options.header;
    return declared == null ? search() : declared(declared);
  }

  private CsvLayout declared(String header) throws IOException {
    CsvLayout best = null;
    for (char delimiter : options.delimiters) {
      List<String> names = cellsAt(header, 0, delimiter);
      best =
          better(best, new CsvLayout(delimiter, names, lineStarts.get(0), 0, options.skipHeader));
    }
    if (best == null) {
      throw noColumns("the header setting " + Excerpts.of(header));
    }
    return best;
  }

  private CsvLayout search() throws IOException {
    String firstLine =
        head.substring(lineStarts.get(0)).lines().filter(l -> !l.isBlank()).findFirst().orElse("");
    if (firstLine.isEmpty()) {
      throw file.refusal("the file is empty");
    }
    CsvLayout best = null;
    for (int line = 0; line < lineStarts.size() && !namesMostColumns(best); line++) {
      int offset = lineStarts.get(line);
      if (matcher == null && best != null && isDataUnder(best, offset)) {
        break;
      }
      for (char delimiter : options.delimiters) {
        List<String> names = cellsAt(head, offset, delimiter);
        best = better(best, new CsvLayout(delimiter, names, offset, line, true));
      }
    }
    if (best == null) {
      throw noColumns("the file, which starts with " + Excerpts.of(firstLine) + ",");
    }
    checkHeaderLength(best);
    checkNoDataAbove(best);
    return best;
  }

  /** A header that runs past the part that was read would lose its last names. */
  private void checkHeaderLength(CsvLayout header) {
    Matcher lineEnd = LINE_END.matcher(head);
    Limit.fixed("the header, with what is above it,", MAX_CHARS, "characters")
        .check(lineEnd.find(header.offset()) ? lineEnd.start() : head.length());
  }

  private boolean isDataUnder(CsvLayout header, int offset) throws IOException {
    List<String> cells = cellsAt(head, offset, header.delimiter());
    return header.names().size() > 1
        && header.names().size() == cells.size()
        && header.names().stream().noneMatch(HeaderFinder::startsWithDigit)
        && cells.stream().anyMatch(HeaderFinder::startsWithDigit);
  }

  /** With more than half of the columns found, no row of data can pass for a better header. */
  private boolean namesMostColumns(@Nullable CsvLayout layout) {
    return matcher != null && 2 * columnsNamed(layout) > matcher.columns().size() + 1;
  }

  private @Nullable CsvLayout better(@Nullable CsvLayout best, CsvLayout candidate) {
    return columnsNamed(candidate) > columnsNamed(best) ? candidate : best;
  }

  private int columnsNamed(@Nullable CsvLayout layout) {
    if (layout == null) {
      return 0;
    }
    return matcher == null
        ? widthUnlessAllNumbers(layout.names())
        : matcher.countMatches(layout.names());
  }

  /** A line of nothing but numbers cannot be a header. */
  private static int widthUnlessAllNumbers(List<String> cells) {
    long numbers = cells.stream().filter(HeaderFinder::startsWithDigit).count();
    return numbers == cells.size() ? 0 : cells.size();
  }

  /** Lines above the header are dropped, so none of them may look like a row of the table. */
  private void checkNoDataAbove(CsvLayout layout) throws IOException {
    int width = layout.names().size();
    for (int line = 0; line < layout.linesAbove(); line++) {
      List<String> cells = cellsAt(head, lineStarts.get(line), layout.delimiter());
      boolean isLabelAndValue =
          cells.size() <= 2 && !cells.isEmpty() && !startsWithDigit(cells.get(0));
      if (cells.size() >= width
          && !isLabelAndValue
          && cells.stream().anyMatch(HeaderFinder::startsWithDigit)) {
        throw file.refusal(
            line + 1,
            "this looks like data, but the header is further down, on line %d; move the header up"
                .formatted(layout.linesAbove() + 1));
      }
    }
  }

  private static boolean startsWithDigit(String cell) {
    return !cell.isEmpty() && Character.isDigit(cell.charAt(0));
  }

  /** The cells of the record at {@code offset}; none if that line is empty, a comment or no CSV. */
  private List<String> cellsAt(String text, int offset, char delimiter) throws IOException {
    Reader reader = new StringReader(text);
    reader.skip(offset);
    CsvRecordHandler handler = CsvRecordHandler.of(limits -> limits.maxFields(MAX_CHARS));
    try (var records = options.parser(delimiter).build(handler, reader)) {
      return records.stream()
          .findFirst()
          .filter(record -> record.getStartingLineNumber() == 1)
          .map(record -> trimmed(record.getFields()))
          .orElse(List.of());
    } catch (CsvParseException e) {
      return List.of();
    }
  }

  /** Trims the cells, and drops the empty ones that spreadsheets leave at the end. */
  private static List<String> trimmed(List<String> cells) {
    int count = cells.size();
    while (count > 0 && cells.get(count - 1).isBlank()) {
      count--;
    }
    return cells.stream().limit(count).map(String::strip).toList();
  }

  private InvalidInputException noColumns(String place) {
    if (matcher == null) {
      return file.refusal(place + " has no header; name the columns with the header setting");
    }
    return file.refusal(
        "%s names none of the table's columns (%s); check the delimiter setting, or name the columns with the header setting"
            .formatted(place, Excerpts.of(matcher.columns())));
  }
}
