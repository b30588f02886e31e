package dev.cuvee.ingest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cuvee.format.InvalidInputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JsonFilesTest {
  private static final String FIELDS =
      """
      'dimensionFieldSpecs':[{'name':'userName','dataType':'STRING'},
        {'name':'tags','dataType':'STRING','singleValueField':false},{'name':'doc','dataType':'JSON'}],
      'metricFieldSpecs':[{'name':'n','dataType':'LONG'}],
      'dateTimeFieldSpecs':[{'name':'ts','dataType':'TIMESTAMP','format':'TIMESTAMP','granularity':'1:DAYS'}]
      """;

  @TempDir Path folder;

  private Path file(String json) throws IOException {
    return Files.writeString(folder.resolve("in"), json.replace('\'', '"').replace("~", "\r\n"));
  }

  private BuiltSegment build(String json, String ingestion) throws IOException {
    return new Loader(folder, FIELDS, ingestion).build(file(json));
  }

  @ParameterizedTest
  @ValueSource(strings = {"%s~%s~", "\uFEFF~%s~~{}~%s", "[%s,%s]", "[~%s,~%s,~]"})
  void linesAndArraysGiveTheSameRows(String layout) throws IOException {
    String first =
        "{'User Name':'é;x','tags':['a;b',null,'c'],'doc':{'k':[1.10,null]},'n':9007199254740993,'TS':'2024-03-01T01:00:00+01:00'}";
    String second = "{'ts':1709251200001,'n':'7','userName':'','tags':[],'other':{'n':1}}";
    BuiltSegment segment = build(layout.formatted(first, second), "");
    assertThat(Loader.rows(segment))
        .containsExactly(
            "é;x|[a;b, NULL, c]|{\"k\":[1.10,null]}|9007199254740993|2024-03-01 00:00:00",
            "|[]|NULL|7|2024-03-01 00:00:00.001");
    assertThat(segment.omissions().notes())
        .containsExactly("left out columns that the schema lacks: 'other'");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      {'ts':'2024-03-01'}~{'ts':'2024-03-01','n':1.5}  | in, line 2, column 'n': '1.5' is not a whole number
      [{'ts':'2024-03-01'},{'ts':'03/04/2024'}]        | in, line 1 (record 2), column 'ts'
      [{'ts':'2024-03-01'},                            | cut short
      {'ts':'2024-03-01'}~{'ts':'2024-03               | line 2: the file is cut short
      {'ts':'2024-03-01'} oops                         | this is not JSON
      {'ts':'2024-03-01','n':1,'N':2}                  | 'n' and 'N' would fill the same field
      {'ts':'2024-03-01','userName':['a','b']}         | is a list
      {'ts':'2024-03-01','userName':'\\ud800'}         | half of a Unicode character
      {'ts':1709251200}                                | right unit
      {'data':[{'ts':'2024-03-01'}]}                   | the time column 'ts' is missing; the file's columns are 'data'
      {'ts':'2024-03-01'} 5                            | must be a JSON object
      """)
  void aBadFileIsRefusedWithItsPlace(String json, String message) {
    assertThatThrownBy(() -> build(json, ""))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining(message);
  }

  @Test
  void deepValuesAreRefused() {
    assertThatThrownBy(() -> build("{'doc':" + "[".repeat(5000), ""))
        .hasMessageContaining("over a limit");
  }

  @Test
  void badRowsCanBeSkipped() throws IOException {
    BuiltSegment segment =
        build(
            "{'tags':['a'],'ts':'2024-03-01','n':'x'}~{'ts':'2024-03-02','n':2}",
            "'continueOnError':true");
    assertThat(Loader.rows(segment)).containsExactly("NULL|NULL|NULL|2|2024-03-02 00:00:00");
    assertThat(segment.omissions().skippedRows()).isEqualTo(1);
  }
}
