package dev.cuvee.ingest.csv;

import de.siegmar.fastcsv.reader.CommentStrategy;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvReader.CsvReaderBuilder;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.text.Settings;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How delimited text is laid out, under the names of Pinot's CSV reader. */
final class CsvOptions {
  /** A noncharacter, which stands for "cells are never quoted". */
  private static final char NO_QUOTE = '\uFDEF';

  static final List<Character> USUAL_DELIMITERS = List.of(',', ';', '\t', '|');

  /** The separators to try on the header: the declared one, or the usual ones. */
  final List<Character> delimiters;

  /** The column names, for files that have none or wrong ones. */
  final @Nullable String header;

  final boolean skipHeader;
  final char quote;
  final @Nullable Character escape;
  final @Nullable String nullText;
  final boolean trimsSpaces;
  final boolean allowsShortRows;
  final Charset encoding;
  private final @Nullable Character commentMarker;

  CsvOptions(Settings settings, @Nullable String nullText) {
    String dialect = settings.text("fileFormat", "default").toLowerCase(Locale.ROOT);
    if (!List.of("default", "excel", "rfc4180", "tdf", "mysql").contains(dialect)) {
      throw settings.refusal("fileFormat", dialect, "use default, excel, rfc4180, tdf or mysql");
    }
    boolean mysql = dialect.equals("mysql");
    Character delimiter = settings.character("delimiter");
    if (delimiter == null && (mysql || dialect.equals("tdf"))) {
      delimiter = '\t';
    }
    String quoteText = settings.text("quoteCharacter", mysql ? "" : "\"");
    if (quoteText.length() > 1 || (quoteText.isBlank() && !quoteText.isEmpty())) {
      throw settings.refusal("quoteCharacter", quoteText, "use one character, or '' for none");
    }
    this.quote = quoteText.isEmpty() ? NO_QUOTE : quoteText.charAt(0);
    Character escape = settings.character("escapeCharacter");
    if (escape == null && mysql) {
      escape = '\\';
    } else if (escape != null && escape == quote) {
      escape = null; // Doubled quotes are always read.
    }
    this.commentMarker = settings.character("commentMarker");
    List<Character> special =
        Stream.of(delimiter, quote, escape, commentMarker).filter(Objects::nonNull).toList();
    if (special.stream().distinct().count() < special.size()) {
      throw new InvalidInputException(
          "delimiter, quoteCharacter, escapeCharacter and commentMarker must all differ");
    }
    checkSettingsWithoutEffect(settings);
    this.escape = escape;
    this.delimiters =
        delimiter != null
            ? List.of(delimiter)
            : USUAL_DELIMITERS.stream().filter(usual -> !special.contains(usual)).toList();
    this.header = settings.text("header");
    this.skipHeader = settings.flag("skipHeader", false);
    this.nullText = nullText == null && mysql ? "\\N" : nullText;
    this.trimsSpaces = settings.flag("ignoreSurroundingSpaces", true);
    this.allowsShortRows = settings.flag("allowShortRows", false);
    this.encoding = encoding(settings);
  }

  private static void checkSettingsWithoutEffect(Settings settings) {
    // Pinot takes these two, but they only govern writing.
    settings.text("quoteMode");
    settings.text("recordSeparator");
    if (!settings.flag("ignoreEmptyLines", true)) {
      throw settings.refusal("ignoreEmptyLines", "false", "empty lines are never rows; remove it");
    }
    for (String key : List.of("stopOnError", "skipUnParseableLines")) {
      if (settings.flag(key, false)) {
        throw settings.refusal(
            key,
            "true",
            "that would drop rows unreported; set the table's ingestionConfig.continueOnError");
      }
    }
  }

  private static Charset encoding(Settings settings) {
    String name = settings.text("encoding", "UTF-8");
    try {
      return Charset.forName(name);
    } catch (IllegalArgumentException e) {
      throw settings.refusal("encoding", name, "use one such as UTF-8, UTF-16 or windows-1252");
    }
  }

  CsvReaderBuilder parser(char delimiter) {
    CsvReaderBuilder parser =
        CsvReader.builder()
            .fieldSeparator(delimiter)
            .quoteCharacter(quote)
            .trimWhitespacesAroundQuotes(trimsSpaces)
            .allowUnclosedQuote(false)
            .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
            .missingFieldStrategy(FieldMismatchStrategy.IGNORE);
    return commentMarker == null
        ? parser
        : parser.commentStrategy(CommentStrategy.SKIP).commentCharacter(commentMarker);
  }
}
