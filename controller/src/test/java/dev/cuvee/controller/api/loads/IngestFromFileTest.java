package dev.cuvee.controller.api.loads;

import static dev.cuvee.controller.api.loads.IngestFixture.csv;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cuvee.controller.api.loads.IngestFixture.Answer;
import dev.cuvee.controller.api.loads.IngestFixture.Upload;
import dev.cuvee.controller.state.catalog.SegmentMarks;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class IngestFromFileTest {
  private static final String CSV = "{'inputFormat':'csv'}";

  @TempDir private Path folder;
  private IngestFixture api;

  @BeforeEach
  void start() throws IOException {
    api = new IngestFixture(folder);
  }

  @AfterEach
  void stop() {
    api.close();
  }

  private static String fixed(String name) {
    return "{'segmentNameGenerator.type':'fixed','segmentNameGenerator.configs.segment.name':'%s'}"
        .formatted(name);
  }

  @Test
  void answersAsPinotDoes() throws Exception {
    Answer answer = api.ingest(CSV, csv("a.csv", "19002,1", "19000,2"));
    assertThat(answer.body().path("status").asText())
        .matches(
            "Successfully ingested file into table: t_OFFLINE as segment: t_19000_19002_\\d{13}");
    assertThat(api.values()).containsExactly(1L, 2L);
    assertThat(api.filesOnDisk()).isEqualTo(1);
  }

  @Test
  void aCommittedUploadSucceedsThoughItsScratchFolderCannotBeRemoved() throws Exception {
    // The removal fails for any user once the folder is no longer where it was made.
    api.catalog.onCommit(
        committed ->
            assertThat(folder.resolve("tmp").toFile().renameTo(folder.resolve("moved").toFile()))
                .isTrue());

    assertThat(api.ingest(CSV, csv("a.csv", "19000,7")).code()).isEqualTo(200);
    assertThat(api.values()).containsExactly(7L);
  }

  @Test
  void anUploadIsKnownByItsContentAndNotByItsName() throws Exception {
    api.ingest(CSV, csv("data.csv", "19000,1"));
    Answer namesake = api.ingest(CSV, csv("data.csv", "19000,2"));
    assertThat(namesake.body().at("/segments/0/notes/0").asText()).contains("an earlier upload");

    byte[] again = csv("", "19000,1").content();
    assertThat(api.post("/ingestFromFile?tableNameWithType=t", "text/csv", again).outcomes())
        .containsExactly("unchanged");
    assertThat(api.values()).containsExactlyInAnyOrder(1L, 2L);
  }

  @Test
  void pinotsHeaderKeepsASegmentFromMergesUntilAnotherTakesThatBack() throws Exception {
    String optOut = "{'mapModifyMode':'UPDATE','map':{'shouldNotMerge':'true'}}";
    assertThat(uploadWithModifier(optOut).outcomes()).containsExactly("added");
    assertThat(api.live()).singleElement().matches(SegmentMarks::isOptedOut);

    uploadWithModifier("{'mapModifyMode':'UPDATE','map':{'other':'key'}}");
    String name = api.live().get(0).getName();
    assertThat(api.ingest(fixed(name), csv("b.csv", "19000,2")).outcomes())
        .containsExactly("replaced");
    assertThat(api.live()).singleElement().matches(SegmentMarks::isOptedOut);

    api.deleteAll();
    uploadWithModifier(optOut);
    assertThat(uploadWithModifier("{'mapModifyMode':'REPLACE','map':null}").outcomes())
        .containsExactly("unchanged");
    assertThat(api.live()).hasSize(1).noneMatch(SegmentMarks::isOptedOut);
    uploadWithModifier(optOut);
    assertThat(api.live()).singleElement().matches(SegmentMarks::isOptedOut);
  }

  @Test
  void aModifierThatIsNotUnderstoodLoadsNothing() throws Exception {
    for (String modifier :
        List.of(
            "shouldNotMerge",
            "{'shouldNotMerge':'true'}",
            "{'mapModifyMode':'UPDATE','map':{'shouldNotMerge':'yes'}}")) {
      assertThat(uploadWithModifier(modifier).code()).isEqualTo(400);
    }
    assertThat(api.live()).isEmpty();
  }

  private Answer uploadWithModifier(String modifier) throws Exception {
    return api.post(
        "/ingestFromFile?tableNameWithType=t",
        "text/csv",
        csv("", "19000,1").content(),
        "Pinot-SegmentZKMetadataCustomMapModifier",
        modifier.replace('\'', '"'));
  }

  @Test
  void aFixedNameIsOverwrittenUntilItIsMerged() throws Exception {
    api.ingest(fixed("s1"), csv("a.csv", "19000,1"));
    api.ingest(fixed("s2"), csv("a.csv", "19000,1"));
    api.ingest(fixed("s1"), csv("b.csv", "19005,2"));
    assertThat(api.values()).containsExactly(1L, 2L);

    api.mergeAndCleanUp(0);
    assertThat(api.ingest(fixed("s2"), csv("a.csv", "19000,1")).outcomes())
        .containsExactly("unchanged");
    assertThat(api.ingest(fixed("s1"), csv("b.csv", "19005,3")).code()).isEqualTo(409);
    assertThat(api.ingest(fixed("merged"), csv("b.csv", "19005,3")).code()).isEqualTo(409);
  }

  @Test
  void theSameFileWithMendedSettingsReplacesItsSegment() throws Exception {
    Upload file = csv("a.csv", "19000,1.000");
    api.ingest("{'recordReader.prop.decimalSeparator':'.'}", file);
    api.ingest("{'recordReader.prop.decimalSeparator':','}", file);
    assertThat(api.values()).containsExactly(1000L);
  }

  @Test
  void oneBadFileRefusesAllOfThem() throws Exception {
    assertThat(api.ingest(CSV, csv("a.csv", "19000,1"), csv("../b.csv", "19000,x")).error())
        .startsWith("400 b.csv, line 2, column 'n': 'x' is not a number");
    assertThat(api.live()).isEmpty();
    assertThat(api.filesOnDisk()).isZero();
  }

  @Test
  void aHeaderAloneMakesNoSegment() throws Exception {
    assertThat(api.ingest(CSV, csv("a.csv")).code()).isEqualTo(200);
    assertThat(api.live()).isEmpty();
  }

  @Test
  void aMistakenRequestNamesItsMistake() throws Exception {
    Upload file = csv("a.csv", "19000,1");
    assertThat(api.postForm("/ingestFromFile", file).error()).contains("400", "tableNameWithType");
    assertThat(api.postForm("/ingestFromFile?tableNameWithType=u", file).code()).isEqualTo(404);
    assertThat(api.ingest("{", file).error()).startsWith("400 batchConfigMapStr");
    assertThat(api.ingest("{'inputFormat':'orc'}", file).error()).contains("400", "'orc'");
    assertThat(api.ingest("{'delimiter':';'}", file).error()).contains("recordReader.prop.*");
    assertThat(api.ingest(fixed("s"), file, file).error()).contains("400", "can serve one file");
    assertThat(api.ingest(CSV).code()).isEqualTo(400);
    String path = "/ingestFromFile?tableNameWithType=t";
    assertThat(api.post(path, "multipart/form-data; boundary=B", file.content()).code())
        .isEqualTo(400);
  }
}
