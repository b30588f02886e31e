package dev.cuvee.controller.api.loads;

import static dev.cuvee.controller.api.loads.IngestFixture.csv;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cuvee.controller.api.loads.IngestFixture.Answer;
import dev.cuvee.controller.api.loads.IngestFixture.Upload;
import dev.cuvee.controller.state.catalog.SegmentSwap;
import dev.cuvee.controller.state.catalog.TestCatalog;
import dev.cuvee.proto.LineageEntry.State;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Outside writers, and loads after expiry, on a table that starts with segments a and b. */
class ReplacementTest {
  private static final String BOTH = "{'segmentsFrom': ['a', 'b'], 'segmentsTo': ['%s']}";

  @TempDir private Path folder;
  private IngestFixture t;

  @BeforeEach
  void loadTwoSegments() throws Exception {
    t = new IngestFixture(folder);
    upload("a", "19000,1");
    upload("b", "19000,2");
  }

  @AfterEach
  void stop() {
    t.close();
  }

  @Test
  void aTargetIsHiddenUntilTheEndAndItsSourcesNeverLoadAgain() throws Exception {
    String id = start(BOTH.formatted("n"), "");
    assertThat(end(id, "").error()).startsWith("409").contains("has not been uploaded");
    assertThat(upload("n", "19000,8").outcomes()).containsExactly("staged");
    upload("n", "19000,9");
    t.retention.runForAll();
    assertThat(t.values()).containsExactly(1L, 2L);

    assertThat(end(id, "").code()).isEqualTo(200);
    assertThat(end(id, "").code()).isEqualTo(200);
    t.retention.runForAll();
    upload("other", "19000,5");
    t.catalog.update(tx -> tx.swap("t", SegmentSwap.delete(List.of(t.live().get(1)))));
    assertThat(upload("a", "19000,1").outcomes()).containsExactly("unchanged");
    assertThat(upload("n", "19000,9").outcomes()).containsExactly("unchanged");
    assertThat(t.values()).containsExactly(9L);
  }

  @Test
  void aPushedTargetMayRepeatTheContentOfItsSource() throws Exception {
    String id = start("{'segmentsFrom': ['a'], 'segmentsTo': ['t_0']}", "");
    assertThat(t.push(t.segment("/a.csv", "19000,1")).outcomes()).containsExactly("staged");
    end(id, "");
    assertThat(t.values()).containsExactly(2L, 1L);
  }

  @Test
  void aRetryTakesOverAndTheLosersLateUploadNeverShows() throws Exception {
    String slow = start(BOTH.formatted("slow"), "");
    assertThat(call("start", "", BOTH.formatted("n")).error()).startsWith("409").contains(slow);
    String retry = start(BOTH.formatted("n"), "forceCleanup=true");
    upload("n", "19000,3");
    end(retry, "");
    assertThat(end(slow, "").error()).startsWith("409").contains("reverted");
    t.retention.runForAll();
    t.retention.runForAll();
    assertThat(t.table().lineage()).isEmpty();

    assertThat(upload("slow", "19000,3").error()).startsWith("409").contains(slow);
    assertThat(t.values()).containsExactly(3L);
  }

  @Test
  void forceCannotReplaceWhatARivalHasReplaced() throws Exception {
    String id = start(BOTH.formatted("n"), "");
    upload("n", "19000,3");
    end(id, "");
    assertThat(call("start", "forceCleanup=true", BOTH.formatted("m")).error())
        .startsWith("404")
        .contains("already replaced");
  }

  @Test
  void aSourceThatWasOverwrittenMeanwhileWins() throws Exception {
    String id = start(BOTH.formatted("n"), "");
    upload("n", "19000,3");
    upload("a", "19000,7");
    assertThat(end(id, "").error()).startsWith("409 Segment a has since been");
    assertThat(t.values()).containsExactly(7L, 2L);
  }

  @Test
  void aRevertBringsTheSourcesBackUntilTheyAreCleanedUp() throws Exception {
    String first = start(BOTH.formatted("n"), "");
    upload("n", "19000,3");
    end(first, "");
    long version = t.table().version();
    assertThat(call("revert", "segmentLineageEntryId=" + first, "").code()).isEqualTo(200);
    assertThat(t.table().lineageEntry(first).orElseThrow().getState()).isEqualTo(State.REVERTED);
    assertThat(t.table().version()).isGreaterThan(version);
    assertThat(upload("n", "19000,3").code()).isEqualTo(409);
    assertThat(t.values()).containsExactly(1L, 2L);
    assertThat(folder.resolve("store/t").toFile().list()).hasSize(2);

    String second = start(BOTH.formatted("n"), "");
    upload("n", "19000,3");
    end(second, "");
    t.retention.runForAll();
    assertThat(call("revert", "segmentLineageEntryId=" + second, "").error())
        .startsWith("409")
        .contains("cleaned up");
    assertThat(t.values()).containsExactly(3L);
  }

  @Test
  void aRevertCannotDoubleAFileThatWasLoadedAgain() throws Exception {
    String id = start("{'segmentsFrom': ['a']}", "");
    end(id, "");
    t.deleteAll();
    t.ingest("{}", csv("a.csv", "19000,1"));

    assertThat(call("revert", "segmentLineageEntryId=" + id, "").code()).isEqualTo(409);
    assertThat(t.values()).containsExactly(1L);
  }

  @Test
  void theEndMayDropTargets() throws Exception {
    String id = start("{'segmentsFrom': ['a'], 'segmentsTo': ['x', 'y', 'z']}", "");
    upload("x", "19000,3");
    upload("y", "19000,4");
    assertThat(end(id, "{'segmentsTo': ['w']}").code()).isEqualTo(400);
    end(id, "{'segmentsTo': ['x']}");
    assertThat(upload("z", "19000,5").code()).isEqualTo(409);
    assertThat(t.values()).containsExactly(2L, 3L);
  }

  @Test
  void anAbandonedReplacementIsRevertedAfterItsPeriod() throws Exception {
    String id = start(BOTH.formatted("n"), "");
    upload("n", "19000,3");
    configure("'lineageEntryCleanupRetentionPeriod': '0s'");
    t.retention.runForAll();

    assertThat(end(id, "").code()).isEqualTo(404);
    assertThat(upload("n", "19000,3").code()).isEqualTo(409);
    assertThat(folder.resolve("store/t").toFile().list()).hasSize(2);
  }

  @Test
  void aCallersMistakeIsNamed() throws Exception {
    assertThat(call("start", "", "").error()).startsWith("400").contains("both empty");
    assertThat(call("start", "", "{").code()).isEqualTo(400);
    assertThat(call("start", "", "{'segmentFrom': ['a'], 'segmentsTo': ['n']}").error())
        .startsWith("400 'segmentFrom'");
    assertThat(call("start", "", "{'segmentsFrom': 'a'}").code()).isEqualTo(400);
    assertThat(call("start", "", BOTH.formatted("../n")).code()).isEqualTo(400);
    assertThat(call("start", "", BOTH.formatted("b")).error()).startsWith("409 Segment b");
    assertThat(end("nope", "").code()).isEqualTo(404);
    String open = "segmentLineageEntryId=" + start(BOTH.formatted("n"), "");
    assertThat(call("revert", open, "").error()).startsWith("409").contains("forceRevert");
    assertThat(call("revert", open + "&forceRevert=true", "").code()).isEqualTo(200);
    assertThat(call("revert", open + "&forceRevert=true", "").code()).isEqualTo(409);
  }

  @Test
  void expiredRowsStayAwayUntilTheRetentionIsRaised() throws Exception {
    Upload job = t.segment("/old.csv", "19001,4");
    t.push(job);
    t.mergeAndCleanUp(86_400_000);
    configure("'retentionTimeUnit': 'DAYS', 'retentionTimeValue': '7'");
    t.retention.runForAll();
    assertThat(t.table().loadedFiles()).isEmpty();

    assertThat(t.push(job).outcomes()).containsExactly("expired");
    assertThat(upload("a", "19000,1").outcomes()).containsExactly("expired");
    assertThat(t.values()).isEmpty();
    configure("'retentionTimeUnit': 'DAYS', 'retentionTimeValue': '70000'");
    t.push(job);
    assertThat(t.values()).containsExactly(4L);
  }

  @Test
  void announcedNamesAndTheirUploadsSurviveARestart() throws Exception {
    String id = start(BOTH.formatted("n"), "");
    upload("n", "19000,3");
    t.restartCatalog();

    assertThat(t.values()).containsExactly(1L, 2L);
    end(id, "");
    t.restartCatalog();
    assertThat(t.values()).containsExactly(3L);
  }

  private void configure(String keys) {
    String config = IngestFixture.CONFIG.replace("\"timeC", keys.replace('\'', '"') + ", \"timeC");
    TestCatalog.addTable(t.catalog, IngestFixture.SCHEMA, config);
  }

  private Answer upload(String name, String row) throws Exception {
    String config =
        "{'segmentNameGenerator.type': 'fixed', 'segmentNameGenerator.configs.segment.name': '%s'}";
    return t.ingest(config.formatted(name), csv(name + ".csv", row));
  }

  private String start(String body, String query) throws Exception {
    return call("start", query, body).body().required("segmentLineageEntryId").asText();
  }

  private Answer end(String id, String body) throws Exception {
    return call("end", "segmentLineageEntryId=" + id, body);
  }

  private Answer call(String step, String query, String body) throws Exception {
    String path = "/segments/t/" + step + "ReplaceSegments?type=OFFLINE&" + query;
    return t.post(path, "application/json", body.replace('\'', '"').getBytes(UTF_8));
  }
}
