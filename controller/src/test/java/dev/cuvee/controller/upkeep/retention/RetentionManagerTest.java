package dev.cuvee.controller.upkeep.retention;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cuvee.controller.state.backup.Restore;
import dev.cuvee.controller.state.catalog.Catalog;
import dev.cuvee.controller.state.catalog.DefinitionWriter;
import dev.cuvee.controller.state.catalog.OutcomeUnknownException;
import dev.cuvee.controller.state.catalog.SegmentSwap;
import dev.cuvee.controller.state.catalog.TestCatalog;
import dev.cuvee.controller.state.deepstore.DeepStore;
import dev.cuvee.controller.state.deepstore.DeepStore.ListedFile;
import dev.cuvee.controller.state.deepstore.DeepStore.NewFile;
import dev.cuvee.controller.state.deepstore.LocalDeepStore;
import dev.cuvee.controller.state.zookeeper.MemoryStore;
import dev.cuvee.proto.LineageEntry.Cause;
import dev.cuvee.proto.SegmentRecord;
import dev.cuvee.proto.SubtaskRecord;
import dev.cuvee.proto.TaskRecord;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RetentionManagerTest {
  @TempDir private Path root;
  private Instant now = Instant.parse("2024-06-01T00:00:00Z");
  private final MemoryStore metadata = new MemoryStore();
  private Catalog catalog;
  private DeepStore store;
  private RetentionManager retention;

  @BeforeEach
  void start() throws IOException {
    catalog = TestCatalog.open(metadata, () -> now, (type, table, changedFromMs, at) -> Map.of());
    store = new LocalDeepStore(root, () -> now);
    retention =
        new RetentionManager(
            catalog, store, root.resolve(".incoming"), () -> now, RetentionSettings.from(Map.of()));
  }

  @Test
  void aHalfReceivedUploadGoesOnceItIsADayOld() throws IOException {
    Path upload = Files.createDirectories(root.resolve(".incoming")).resolve("upload-1");
    Files.setLastModifiedTime(Files.writeString(upload, "half"), FileTime.from(now));

    runAfter(Duration.ofHours(23));
    assertThat(upload).exists();
    runAfter(Duration.ofHours(2));
    assertThat(upload).doesNotExist();
  }

  @Test
  void replacedSegmentsGoToTheTrashOnTheNextRunAndArePurgedAfterAWeek() throws IOException {
    addTable("t", "");
    SegmentRecord input = add("t", "input", now);
    SegmentRecord output = merge("t", input);

    retention.runForAll();
    assertThat(catalog.table("t").allSegments()).hasSize(1);
    assertThat(root.resolve("Deleted_Segments/t/" + input.getFile())).exists();
    assertThat(catalog.table("t").lineage()).hasSize(1);

    runAfter(Duration.ofDays(7).minusSeconds(1));
    assertThat(catalog.table("t").lineage()).isEmpty();
    assertThat(trash("t")).containsExactly(input.getFile());

    runAfter(Duration.ofSeconds(1));
    assertThat(trash("t")).isEmpty();
    assertThat(root.resolve("t").toFile().list()).containsExactly(output.getFile());
  }

  @Test
  void aLargeBacklogIsForgottenInSeveralTransactions() throws IOException {
    addTable("t", "");
    for (int merge = 0; merge < 3; merge++) {
      List<SegmentRecord> inputs =
          IntStream.range(merge * 1_000, (merge + 1) * 1_000)
              .mapToObj(i -> SegmentRecord.newBuilder().setName("s" + i).setFile("f" + i).build())
              .toList();
      catalog.update(tx -> tx.swap("t", SegmentSwap.publish(List.of(), inputs)));
      catalog.update(tx -> tx.swap("t", SegmentSwap.delete(inputs)));
    }
    metadata.failAfter(1, false);
    assertThatThrownBy(() -> retention.runFor("t")).isInstanceOf(OutcomeUnknownException.class);
    start();
    assertThat(catalog.table("t").allSegments()).hasSize(2_000);

    retention.runFor("t");
    assertThat(catalog.table("t").allSegments()).isEmpty();
    assertThat(catalog.table("t").lineage()).isEmpty();
  }

  @Test
  void aTableSetsItsOwnCleanUpPeriods() throws IOException {
    addTable(
        "t", "'replacedSegmentsRetentionPeriod': '4h', 'deletedSegmentsRetentionPeriod': '0d',");
    SegmentRecord input = add("t", "input", now);
    merge("t", input);

    runAfter(Duration.ofHours(3));
    assertThat(root.resolve("t/" + input.getFile())).exists();
    runAfter(Duration.ofHours(1));
    assertThat(root.resolve("t/" + input.getFile())).doesNotExist();
    assertThat(trash("t")).isEmpty();
  }

  @Test
  void aSegmentExpiresByItsLatestUnroundedTimeAndItsOwnTablesRetention() throws IOException {
    addTable("week", "'retentionTimeUnit': 'DAYS', 'retentionTimeValue': '7',");
    addTable("ever", "");
    Instant weekAgo = now.minus(Duration.ofDays(7));
    SegmentRecord expired = add("week", "expired", weekAgo.minusMillis(1));
    add("week", "onTheBorder", weekAgo);
    add("week", "wrongUnit", Instant.ofEpochMilli(1_700_000_000));
    add("ever", "old", weekAgo.minusMillis(1));

    retention.runForAll();

    assertThat(catalog.table("week").liveSegments())
        .extracting(SegmentRecord::getName)
        .containsExactlyInAnyOrder("onTheBorder", "wrongUnit");
    assertThat(trash("week")).containsExactly(expired.getFile());
    assertThat(catalog.table("ever").liveSegments()).hasSize(1);
  }

  @Test
  void aMoveThatFailedIsMadeByTheNextRunAndHoldsUpNoOtherTable() throws IOException {
    addTable("a", "");
    addTable("b", "");
    SegmentRecord stuck = add("a", "input", now);
    merge("a", stuck);
    merge("b", add("b", "input", now));
    Path inTheWay =
        Files.createFile(Files.createDirectory(root.resolve("Deleted_Segments")).resolve("a"));

    assertThatThrownBy(retention::runForAll).hasMessageContaining("Retention failed for a");
    assertThat(trash("b")).hasSize(1);
    Files.delete(inTheWay);
    retention.runForAll();
    assertThat(trash("a")).containsExactly(stuck.getFile());
  }

  @Test
  void theTrashOfADroppedTableIsEmptiedToo() throws IOException {
    addTable("t", "");
    merge("t", add("t", "input", now));
    retention.retireDropped(catalog.compute(tx -> new DefinitionWriter(tx).dropTable("t")));
    assertThat(trash("t")).hasSize(2);

    runAfter(Duration.ofDays(7));
    assertThat(trash("t")).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aCrashJustAfterADropLeavesNoFileAndSparesASuccessors(boolean succeeded) throws IOException {
    addTable("t", "");
    SegmentRecord old = add("t", "old", now);
    catalog.update(tx -> new DefinitionWriter(tx).dropTable("t"));
    catalog.update(tx -> new DefinitionWriter(tx).dropSchema("t"));

    start();
    assertThatThrownBy(() -> new Restore(catalog, store).fromStore(Set.of("other")))
        .hasMessageContaining("deleted table t");
    List<String> kept = new ArrayList<>();
    if (succeeded) {
      addTable("t", "");
      kept.add(add("t", "new", now).getFile());
    }
    retention.runForAll();

    assertThat(trash("t")).containsExactly(old.getFile());
    assertThat(root.resolve("t").toFile().list()).containsExactlyElementsOf(kept);
    assertThat(catalog.state().cluster().getDroppedTablesList()).isEmpty();
  }

  /** Expiry takes three writes: it hides the segment, forgets it, and forgets the lineage entry. */
  @ParameterizedTest
  @CsvSource({"0,false", "0,true", "1,false", "1,true", "2,false", "2,true"})
  void anExpiryThatIsCutShortAtAnyStepIsFinishedAfterARestart(int writes, boolean landed)
      throws IOException {
    addTable("t", "'retentionTimeUnit': 'DAYS', 'retentionTimeValue': '7',");
    SegmentRecord expired = add("t", "expired", now.minus(Duration.ofDays(8)));
    metadata.failAfter(writes, landed);
    assertThatThrownBy(retention::runForAll).isInstanceOf(OutcomeUnknownException.class);

    start();
    retention.runForAll();
    assertThat(trash("t")).containsExactly(expired.getFile());

    runAfter(Duration.ofDays(7));
    assertThat(trash("t")).isEmpty();
    assertThat(root.resolve("t")).isEmptyDirectory();
    assertThat(catalog.table("t").lineage()).isEmpty();
  }

  @Test
  void aShortRetentionTakesNoFileOfAnotherTableUnderTheSameRoot() throws IOException {
    addTable("t", "'retentionTimeUnit': 'DAYS', 'retentionTimeValue': '7',");
    addTable("t_long", "'retentionTimeUnit': 'DAYS', 'retentionTimeValue': '90',");
    add("t", "same", now);
    SegmentRecord kept = add("t_long", "same", now);
    now = now.plus(Duration.ofDays(85));
    SegmentRecord young = add("t", "young", now);

    runAfter(Duration.ofDays(4));

    assertThat(root.resolve("t").toFile().list()).containsExactly(young.getFile());
    assertThat(root.resolve("t_long").toFile().list()).containsExactly(kept.getFile());
  }

  @Test
  void anOrphanGoesAfterItsGraceAndNoOtherFileDoes() throws IOException {
    addTable("t", "");
    SegmentRecord live = add("t", "live", now);
    SegmentRecord orphan = stored("t", "orphan", now);
    Path notes = Files.createFile(root.resolve("t/notes.parquet"));
    NewFile foreign = new NewFile("foreign", Files.createTempFile(root, "foreign", ""));
    String ofAnotherCluster = store.put("t", "another id", List.of(foreign)).get(0).name();

    runAfter(Duration.ofDays(3));
    assertThat(trash("t")).isEmpty();
    runAfter(Duration.ofHours(1));
    assertThat(trash("t")).containsExactly(orphan.getFile());
    assertThat(root.resolve("t").toFile().list())
        .containsExactlyInAnyOrder(
            live.getFile(), ofAnotherCluster, notes.getFileName().toString());
  }

  @Test
  void theOutputOfARunningAttemptIsSparedHoweverOld() throws IOException {
    addTable("t", "");
    SubtaskRecord running =
        SubtaskRecord.newBuilder()
            .setTask("task")
            .setTableId(catalog.table("t").id())
            .setState(SubtaskRecord.State.RUNNING)
            .setStartMs(now.toEpochMilli())
            .build();
    catalog.update(
        tx -> {
          tx.putTask(TaskRecord.newBuilder().setName("task").build());
          tx.putSubtask(running);
        });
    SegmentRecord output = stored("t", "output", now);

    runAfter(Duration.ofDays(30));
    assertThat(trash("t")).isEmpty();
    catalog.update(tx -> tx.dropTask("task"));
    retention.runForAll();
    assertThat(trash("t")).containsExactly(output.getFile());
  }

  @Test
  void theOutputOfAFinishedPartIsSparedHoweverOld() throws IOException {
    addTable("t", "");
    SegmentRecord orphan = stored("t", "orphan", now);
    SubtaskRecord staged =
        SubtaskRecord.newBuilder()
            .setTask("task")
            .setTableId(catalog.table("t").id())
            .setState(SubtaskRecord.State.STAGED)
            .addStagedOutputs(stored("t", "output", now))
            .build();
    catalog.update(
        tx -> {
          tx.putTask(TaskRecord.newBuilder().setName("task").build());
          tx.putSubtask(staged);
        });

    runAfter(Duration.ofDays(30));
    assertThat(trash("t")).containsExactly(orphan.getFile());
  }

  @Test
  void aClusterPeriodIsAPeriodOrSeconds() {
    String key = "controller.retention.frequencyPeriod";

    assertThat(RetentionSettings.from(Map.of(key, "90")))
        .isEqualTo(RetentionSettings.from(Map.of(key, "1m30s")))
        .isEqualTo(
            new RetentionSettings(
                Duration.ofSeconds(90),
                Duration.ofSeconds(90),
                Duration.ofDays(7),
                Duration.ofDays(3),
                Duration.ofHours(1)));
    assertThatThrownBy(() -> RetentionSettings.from(Map.of(key, "soon"))).hasMessageContaining(key);
  }

  private void runAfter(Duration pause) throws IOException {
    now = now.plus(pause);
    retention.runForAll();
  }

  private List<String> trash(String table) throws IOException {
    return store.listTrash(table).stream().map(ListedFile::name).toList();
  }

  private void addTable(String name, String segmentsConfig) {
    String schema =
        "{'schemaName': '%s', 'dateTimeFieldSpecs': [{'name': 'ts', 'dataType': 'TIMESTAMP'}]}";
    String config =
        "{'tableName': '%s', 'tableType': 'OFFLINE', 'segmentsConfig': {%s 'timeColumnName': 'ts'}}";
    TestCatalog.addTable(
        catalog,
        schema.formatted(name).replace('\'', '"'),
        config.formatted(name, segmentsConfig).replace('\'', '"'));
  }

  private SegmentRecord add(String table, String name, Instant latest) throws IOException {
    SegmentRecord segment = stored(table, name, latest);
    catalog.update(tx -> tx.swap(table, SegmentSwap.publish(List.of(), List.of(segment))));
    return segment;
  }

  private SegmentRecord merge(String table, SegmentRecord input) throws IOException {
    SegmentRecord output = stored(table, "merged", now);
    catalog.update(
        tx ->
            tx.swap(
                table, new SegmentSwap(Cause.REPLACE, List.of(input), List.of(output), "", "")));
    return output;
  }

  /** Its rows were rounded down by a month. */
  private SegmentRecord stored(String table, String name, Instant latest) throws IOException {
    NewFile file = new NewFile(name, Files.createTempFile(root, name, ""));
    long roundedMs = latest.minus(Duration.ofDays(30)).toEpochMilli();
    return SegmentRecord.newBuilder()
        .setName(name)
        .setFile(store.put(table, catalog.table(table).id(), List.of(file)).get(0).name())
        .setStartMs(roundedMs)
        .setEndMs(roundedMs)
        .setExpiryBasisMs(latest.toEpochMilli())
        .build();
  }
}
