package dev.cuvee.ingest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Pinot's complexTypeConfig and enrichmentConfigs, and a transform in the schema. */
class ReshapingTest {
  private static final String ORDERS =
      """
      {"id": 1, "to": {"city": "Oslo", "geo": {"lat": 59.9}}, "items": [
        {"sku": "a", "parts": [1, 2], "notes": [{"k": 1}]}, {"sku": "b", "parts": []}]}
      {"id": 2, "items": []}
      """;
  private static final String ENRICHER =
      "{'enricherType':'generateColumn','preComplexTypeTransform':%s,'properties':{'fieldToFunctionMap':{%s}}}";

  @TempDir Path folder;

  private Loader loader(String names, String config) {
    String fields =
        names.replaceAll("[^ ]+", "{'name':'$0','dataType':'STRING'}").replace(' ', ',');
    return new Loader(folder, "'dimensionFieldSpecs':[" + fields + "]", config);
  }

  private Path json(String text) throws IOException {
    return Files.writeString(folder.resolve("in.json"), text);
  }

  @Test
  void objectsBecomeColumnsAndListsBecomeRowsInEveryFormat() throws Exception {
    Loader loader =
        loader(
            "id to.city to.geo.lat items.sku items.parts items.notes",
            "'complexTypeConfig':{'fieldsToUnnest':['items.parts','items']}");
    Path parquet = folder.resolve("in.parquet");
    Loader.execute("copy (from '%s') to '%s'".formatted(json(ORDERS), parquet));

    for (Path file : List.of(json(ORDERS), parquet)) {
      BuiltSegment segment = loader.build(file);
      assertThat(Loader.rows(segment))
          .containsExactly(
              "1|Oslo|59.9|a|1|[{\"k\":1}]",
              "1|Oslo|59.9|a|2|[{\"k\":1}]",
              "1|Oslo|59.9|b|NULL|NULL",
              "2|NULL|NULL|NULL|NULL|NULL");
      assertThat(segment.omissions().notes()).isEmpty();
    }
  }

  @Test
  void prefixesAreRenamedAndAClashIsABadRow() throws IOException {
    Loader loader =
        loader("id city", "'complexTypeConfig':{'delimiter':'__','prefixesToRename':{'to__':''}}");
    assertThat(Loader.rows(loader.build(json(ORDERS)))).containsExactly("1|Oslo", "2|NULL");
    assertThatThrownBy(() -> loader.build(json("{\"id\": 1, \"to\": {\"id\": 2}}")))
        .hasMessage("in.json, line 1: prefixesToRename gives two columns the name 'id'");
  }

  @Test
  void enrichersRunBeforeOrAfterTheFlattening() throws IOException {
    Loader loader =
        loader(
            "id list.name",
            "'complexTypeConfig':{'fieldsToUnnest':['list']},'enrichmentConfigs':[%s,%s]"
                .formatted(
                    ENRICHER.formatted(false, "'list.name':'upper(list.name)'"),
                    ENRICHER.formatted(true, "'list':'jsonStringToListOrMap(text)'")));
    assertThat(loader.rows("id\ttext\n7\t[{\"name\":\"a\"},{\"name\":\"b\"}]"))
        .containsExactly("7|A", "7|B");
    assertThatThrownBy(() -> loader.rows("id\ttext\n7\t[oops"))
        .hasMessageContainingAll("line 2", "column 'list'", "not JSON");
  }

  @Test
  void aRecordThatWouldGiveTooManyRowsIsRefused() {
    String list = Collections.nCopies(1100, 1).toString();
    Loader loader = loader("a b", "'complexTypeConfig':{'fieldsToUnnest':['a','b']}");
    assertThatThrownBy(() -> loader.build(json("{\"a\": %1$s, \"b\": %1$s}".formatted(list))))
        .hasMessageContaining("over the limit of 1048576 values");
  }

  @Test
  void aFieldsOwnTransformYieldsToTheTables() throws IOException {
    String field =
        "'dimensionFieldSpecs':[{'name':'out','dataType':'INT','transformFunction':'n + 1'}]";
    String transform = "'transformConfigs':[{'columnName':'out','transformFunction':'n * 2'}]";
    assertThat(new Loader(folder, field, "").rows("n\n5")).containsExactly("6");
    assertThat(new Loader(folder, field, transform).rows("n\n5")).containsExactly("10");
  }
}
