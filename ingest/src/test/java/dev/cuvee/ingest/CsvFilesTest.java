package dev.cuvee.ingest;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.segment.SegmentReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Whole files: their layouts, their faults, and the settings that describe them. */
class CsvFilesTest {
  private static final String FIELDS =
      """
      'dimensionFieldSpecs':[{'name':'shopName','dataType':'STRING'}],
      'metricFieldSpecs':[{'name':'sold','dataType':'LONG'}],
      'dateTimeFieldSpecs':[
        {'name':'ts','dataType':'LONG','format':'EPOCH|SECONDS','granularity':'SECONDS'}]
      """;
  private static final String HEADER = "shopName,sold,ts\n";
  private static final String BODY = "\"Café, Lyon\",3,1709251200\nBath,4,1709251260\n";
  private static final String CLEAN = HEADER + BODY;
  private static final List<String> ROWS = List.of("Café, Lyon|3|1709251200", "Bath|4|1709251260");

  @TempDir Path folder;

  private Loader loader() {
    return new Loader(folder, FIELDS, "");
  }

  static Stream<Arguments> savedForms() {
    return Stream.of(
        arguments("clean", CLEAN),
        arguments("byte-order mark", "\uFEFF\"shopName\",sold,ts\n" + BODY),
        arguments("CRLF", CLEAN.replace("\n", "\r\n")),
        arguments("CR", CLEAN.replace("\n", "\r")),
        arguments("no last line end", CLEAN.strip()),
        arguments("semicolons", "shopName;sold;ts\nCafé, Lyon;3;1709251200\nBath;4;1709251260"),
        arguments("tabs", "shopName\tsold\tts\nCafé, Lyon\t3\t1709251200\nBath\t4\t1709251260"),
        arguments("sep line", "sep=,\n" + CLEAN),
        arguments("title", "\"Sales\" of March\nsold,all\nExported,2024-03-02\n\n" + CLEAN),
        arguments("empty rows", "\n" + CLEAN.replace("\n", "\n\n,,\n  \n\"\",\"\"\n")),
        arguments("header spelling", " Shop Name ,SOLD,Ts\n" + BODY),
        arguments("wrapped header", "\"shop\nname\",sold,ts\n" + BODY),
        arguments("order", "ts,sold,shopName\n1709251200,3,\"Café, Lyon\"\n1709251260,4,Bath\n"),
        arguments("spaces", HEADER + " \"Café, Lyon\" , 3 ,1709251200 \n Bath , \" 4\",1709251260"),
        arguments("trailing separators", CLEAN.replace("\n", ",\n")),
        arguments("index column", "," + HEADER + "0," + BODY.replace("\nB", "\n1,B")),
        arguments("extra column", CLEAN.replace("\n", ",other\n")));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("savedForms")
  void aSavedFormGivesTheCleanRows(String form, String text) throws IOException {
    assertThat(loader().rows(text)).isEqualTo(ROWS);
  }

  static Stream<Arguments> faults() {
    return Stream.of(
        arguments("", "in.csv: the file is empty"),
        arguments("a,b\n1,2\n", "names none of the table's columns ('shopName', 'sold', 'ts')"),
        arguments("shopName,sold\nBath,4\n", "the time column 'ts' is missing"),
        arguments("sold,ts,sold\n1,1709251200,2\n", "'sold' and 'sold' would fill the same field"),
        arguments(CLEAN + "York,5", "line 4: the row has 2 of the header's 3 cells"),
        arguments("sold,ts,shopName\n1,1709251200,\"Yo", "line 2: cell 3 opens a quote that never"),
        arguments(CLEAN + "York, UK,5,1709251200", "line 4: the row has 4 cells and the header 3"),
        arguments(CLEAN + "\"York\" UK,5,1709251200", "line 4: cell 1 has text after its closing"),
        arguments(CLEAN + "# note\n", "set commentMarker"),
        arguments(
            "Title\n\n" + CLEAN + "\"a\nb\",1,1709251200\nc,x,1", "line 8, column 'sold': 'x'"),
        arguments(CLEAN + "Total,7,\n", "line 4, column 'ts': the time is missing"),
        arguments(CLEAN + "York,5,1709251200000", "the right unit (seconds or milliseconds)"),
        arguments(CLEAN + ",".repeat(20_000), "line 4: the row is over the limit of 20000 cells"),
        arguments(BODY + CLEAN, "line 1: this looks like data"));
  }

  @ParameterizedTest(name = "{1}")
  @MethodSource("faults")
  void aFaultRefusesTheFileAndLeavesNoSegment(String text, String message) {
    assertThatThrownBy(() -> loader().build(text))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageStartingWith("in.csv")
        .hasMessageContaining(message);
    assertThat(folder.toFile().list()).containsExactly("in.csv");
  }

  @Test
  void aCellOverTheLimitIsRefused() {
    assertThatThrownBy(() -> loader().build(HEADER + "x".repeat(17 << 20) + ",1,1709251200"))
        .hasMessageContaining("line 2: cell 1 is over the limit of 16777216 characters");
  }

  @Test
  void gzipGivesTheSameRowsAndOriginUnlessItIsCutShort() throws IOException {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(packed)) {
      out.write(CLEAN.getBytes(UTF_8));
    }
    BuiltSegment segment = loader().build(packed.toByteArray());
    assertThat(Loader.rows(segment)).isEqualTo(ROWS);
    assertThat(segment.origin()).isEqualTo(loader().build(CLEAN).origin());
    assertThat(segment.origin().sha256())
        .isEqualTo(Loader.query("select sha256('" + CLEAN + "')").get(0));
    assertThat(Origin.fromProperties(SegmentReader.open(segment.path()).properties()))
        .contains(segment.origin());

    byte[] cut = Arrays.copyOf(packed.toByteArray(), packed.size() - 4);
    assertThatThrownBy(() -> loader().build(cut)).hasMessage("in.csv: the file is cut short");
  }

  @Test
  void anotherEncodingMustBeNamed() throws IOException {
    assertThatThrownBy(() -> loader().build(CLEAN.getBytes(ISO_8859_1)))
        .hasMessageContainingAll("not UTF-8", "encoding setting");
    assertThat(Loader.rows(loader().with("encoding", "UTF-16").build(CLEAN.getBytes(UTF_16))))
        .isEqualTo(ROWS);
  }

  @Test
  void aDeclaredDelimiterIsNotSecondGuessed() {
    assertThatThrownBy(() -> loader().with("delimiter", ",").build("shopName;sold;ts\na;1;2\n"))
        .hasMessageContainingAll("'shopName', 'sold', 'ts'", "delimiter");
  }

  @Test
  void theHeaderSettingNamesTheColumns() throws IOException {
    Loader loader = loader().with("header", HEADER.strip());
    assertThat(loader.rows("\uFEFF" + BODY)).isEqualTo(ROWS);
    assertThat(loader.with("skipHeader", "true").rows("a,b,c\n" + BODY)).isEqualTo(ROWS);
  }

  @Test
  void readsOtherQuotesCommentsNullsAndShortRows() throws IOException {
    Loader loader =
        loader()
            .with("quoteCharacter", "'")
            .with("commentMarker", "#")
            .with("nullStringValue", "n/a")
            .with("allowShortRows", "true")
            .with("ignoreSurroundingSpaces", "false");
    assertThat(loader.rows("#ts\nts,shopName,sold\n1709251200,'a,''b',n/a\n#x\n1709251201, \"c \n"))
        .containsExactly("a,'b|NULL|1709251200", " \"c |NULL|1709251201");
  }

  @Test
  void readsEscapes() throws IOException {
    assertThat(
            loader()
                .with("escapeCharacter", "\\")
                .rows(HEADER + "\"a\\\"b\\\\\",1,1709251200\nc\\,d\\n,2,1709251200\n"))
        .containsExactly("a\"b\\|1|1709251200", "c,d\n|2|1709251200");
    assertThat(
            loader().with("fileFormat", "MySQL").rows("shopName\tsold\tts\n\"a\t\\N\t1709251200"))
        .containsExactly("\"a|NULL|1709251200");
  }

  @Test
  void refusesSettingsThatAreMisspeltOrWouldDropRows() {
    assertThatThrownBy(() -> loader().with("delimeter", ";").build(CLEAN))
        .hasMessageContainingAll("unknown reader setting 'delimeter'", "delimiter");
    assertThatThrownBy(() -> loader().with("stopOnError", "true").build(CLEAN))
        .hasMessageContaining("continueOnError");
  }

  @Test
  void notesColumnsThatOnlyOneSideHas() throws IOException {
    BuiltSegment segment = loader().build("shopName,sodl,ts\nBath,4,1709251260\n");
    assertThat(Loader.rows(segment)).containsExactly("Bath|NULL|1709251260");
    assertThat(segment.omissions().notes())
        .containsExactly(
            "left out columns that the schema lacks: 'sodl'", "the file has no values for 'sold'");
  }

  @Test
  void continueOnErrorSkipsAndCountsBadRows() throws IOException {
    Loader loader = new Loader(folder, FIELDS, "'continueOnError':true");
    BuiltSegment segment = loader.build(HEADER + "a,x,1709251200\nb,1\n,,\nc,1,\n" + BODY);
    assertThat(Loader.rows(segment)).isEqualTo(ROWS);
    assertThat(segment.omissions().skippedRows()).isEqualTo(3);
    assertThat(segment.omissions().notes().get(0))
        .startsWith("skipped 3 bad rows, the first on line 2, column 'sold'");

    assertThatThrownBy(() -> loader.build(HEADER + "a,x,1709251200\n"))
        .hasMessageContaining("all of its 1 rows are bad");
    assertThatThrownBy(() -> loader.build(CLEAN + "a,1,5\n")).hasMessageContaining("1971 to 2071");
  }

  @Test
  void theTimeChecksCanSkipRowsOrBeTurnedOff() throws IOException {
    String early = CLEAN + "a,1,-5\n";
    assertThat(
            new Loader(folder, FIELDS, "'continueOnError':true,'rowTimeValueCheck':true")
                .rows(early))
        .isEqualTo(ROWS);
    assertThat(new Loader(folder, FIELDS, "'segmentTimeValueCheck':false").rows(early))
        .endsWith("a|1|-5");
  }

  @Test
  void aFileOfSeveralRowGroupsAgreesWithDuckDb() throws IOException {
    SplittableRandom random = new SplittableRandom(7);
    List<String> pieces = List.of("a", "é", "🍇", ",", "\"\"", "\n", " ", ";");
    StringBuilder text = new StringBuilder(HEADER);
    for (int row = 0; row < 550_000; row++) {
      text.append("\"s");
      random.ints(3, 0, pieces.size()).forEach(piece -> text.append(pieces.get(piece)));
      text.append("\",").append(row % 11 == 0 ? "" : random.nextLong());
      text.append(',').append(1_709_251_200 + row).append('\n');
    }
    BuiltSegment segment = loader().build(text.toString());
    Path csv = Files.writeString(folder.resolve("copy.csv"), text);

    assertThat(SegmentReader.open(segment.path()).rowGroups()).hasSize(2);
    String digest = "select count(*), sum(hash(shopName, sold, ts)) from ";
    assertThat(Loader.query(digest + "'" + segment.path() + "'"))
        .isEqualTo(Loader.query(digest + "read_csv('" + csv + "', quote='\"', delim=',')"));
  }
}
