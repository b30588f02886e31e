package dev.cuvee.controller.state.catalog;

import static dev.cuvee.controller.Clicks.TABLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Iterables;
import dev.cuvee.controller.Clicks;
import dev.cuvee.controller.state.zookeeper.MemoryStore;
import dev.cuvee.controller.state.zookeeper.MetadataStore;
import dev.cuvee.proto.LineageEntry;
import dev.cuvee.proto.LineageEntry.Cause;
import dev.cuvee.proto.LoadedFileRecord;
import dev.cuvee.proto.SegmentRecord;
import dev.cuvee.proto.StoredRecord;
import java.io.IOException;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CatalogTest {
  private static final SegmentRecord A = segment("a", "a1", 30);
  private static final SegmentRecord CORRECTED_A = segment("a", "a2", 30);
  private static final SegmentRecord B = segment("b", "b1", -10);
  private static final SegmentRecord MERGED = segment("m", "m1", 0);

  private final MemoryStore store = new MemoryStore();
  private final Catalog catalog = open();

  @BeforeEach
  void addTable() {
    catalog.update(tx -> new DefinitionWriter(tx).putTable(Clicks.config(1)));
    apply(SegmentSwap.publish(List.of(), List.of(A, B)));
  }

  @Test
  void aSnapshotKeepsShowingItsOwnVersionInTimeOrder() {
    TableSnapshot before = catalog.table(TABLE);
    apply(merge());
    TableSnapshot after = catalog.table(TABLE + "_OFFLINE");

    assertThat(liveFiles(before)).containsExactly("b1", "a1");
    assertThat(liveFiles(after)).containsExactly("m1");
    assertThat(after.version()).isEqualTo(before.version() + 1);
    assertThat(after.allSegments()).hasSize(3);
  }

  @Test
  void aCorrectedFileTakesOverItsNameAlsoAfterARestart() {
    apply(SegmentSwap.publish(List.of(A), List.of(CORRECTED_A)));

    for (TableSnapshot table : List.of(catalog.table(TABLE), open().table(TABLE))) {
      assertThat(table.liveSegmentNamed("a").orElseThrow().getFile()).isEqualTo("a2");
      assertThat(liveFiles(table)).containsExactly("b1", "a2");
      assertThat(table.version()).isEqualTo(3);
    }
    assertThatThrownBy(() -> apply(merge())).isInstanceOf(ConflictException.class);
  }

  @Test
  void aRefusalUndoesTheWholeTransaction() {
    int writes = store.writeCount();
    assertThatThrownBy(
            () ->
                catalog.update(
                    tx -> {
                      tx.swap(TABLE, SegmentSwap.delete(List.of(B)));
                      tx.swap(TABLE, SegmentSwap.publish(List.of(), List.of(CORRECTED_A)));
                    }))
        .isInstanceOf(ConflictException.class)
        .hasMessage("Table clicks already has segment a");

    assertThat(liveFiles(catalog.table(TABLE))).containsExactly("b1", "a1");
    assertThat(store.writeCount()).isEqualTo(writes);
  }

  @Test
  void cleaningUpCanNeitherLoseNorRevealASegment() {
    apply(merge());
    LineageEntry entry = Iterables.getOnlyElement(catalog.table(TABLE).lineage());

    assertThatThrownBy(
            () ->
                catalog.update(tx -> new HistoryRemoval(tx, TABLE).forgetSegments(List.of(MERGED))))
        .isInstanceOf(ConflictException.class);
    assertThatThrownBy(
            () -> catalog.update(tx -> new HistoryRemoval(tx, TABLE).forgetLineage(entry.getId())))
        .isInstanceOf(ConflictException.class);
    catalog.update(
        tx -> {
          new HistoryRemoval(tx, TABLE).forgetSegments(tx.table(TABLE).hiddenBy(entry));
          new HistoryRemoval(tx, TABLE).forgetLineage(entry.getId());
        });

    TableSnapshot reloaded = open().table(TABLE);
    assertThat(reloaded.allSegments()).extracting(SegmentRecord::getFile).containsExactly("m1");
    assertThat(reloaded.lineage()).isEmpty();
  }

  @Test
  void aSwapWithoutAVersionIsBarredByAnEarlierReleasesPurgeOrByAnyOfOurs() {
    LineageEntry before = LineageEntry.newBuilder().setTimestampMs(100).build();
    LineageEntry after = LineageEntry.newBuilder().setTimestampMs(Long.MAX_VALUE).build();
    catalog.update(tx -> new HeadWriter(tx, TABLE).change(head -> head.setPurgedThroughMs(100)));
    assertThat(open().table(TABLE).wasPurgedAfter(before)).isTrue();
    assertThat(open().table(TABLE).wasPurgedAfter(after)).isFalse();

    Catalog reopened = open();
    reopened.update(tx -> new HeadWriter(tx, TABLE).markPurged());
    assertThat(reopened.table(TABLE).wasPurgedAfter(after)).isTrue();
  }

  @Test
  void aSourceOutlivesAMergeButNotADelete() {
    catalog.update(
        tx -> List.of(A, B).forEach(segment -> new LoadedFiles(tx, TABLE).put(sourceOf(segment))));
    apply(SegmentSwap.delete(List.of(A)));
    apply(new SegmentSwap(Cause.REPLACE, List.of(B), List.of(MERGED), "", ""));
    catalog.update(tx -> new HistoryRemoval(tx, TABLE).forgetSegments(List.of(A, B)));

    assertThat(open().table(TABLE).loadedFiles())
        .map(LoadedFileRecord::getId)
        .containsExactly("source of b1");
  }

  @Test
  void watermarksChangeInTheSameWriteAsTheSegments() {
    catalog.update(tx -> new HeadWriter(tx, TABLE).trackWatermarks("Any"));
    int writes = store.writeCount();
    apply(merge());

    assertThat(store.writeCount()).isEqualTo(writes + 1);
    assertThat(open().table(TABLE).watermarks("Any")).isEqualTo(Map.of("live", 1L));
  }

  @Test
  void onlyARealEditChangesTheConfigVersion() {
    long before = catalog.table(TABLE).configVersion();
    catalog.update(tx -> new DefinitionWriter(tx).putTable(Clicks.config(1)));
    catalog.update(tx -> new DefinitionWriter(tx).putSchema(Clicks.config(1).schema()));
    assertThat(catalog.table(TABLE).configVersion()).isEqualTo(before);

    catalog.update(tx -> new DefinitionWriter(tx).putTable(Clicks.sorted()));
    assertThat(catalog.table(TABLE).configVersion()).isGreaterThan(before);
  }

  @Test
  void aDroppedTableLeavesNothingForItsSuccessor() {
    apply(merge());
    catalog.update(tx -> new LoadedFiles(tx, TABLE).put(sourceOf(A)));
    String firstId = catalog.compute(tx -> new DefinitionWriter(tx).dropTable(TABLE)).id();
    catalog.update(tx -> new DefinitionWriter(tx).dropSchema(TABLE));
    catalog.update(tx -> new DefinitionWriter(tx).forgetDroppedTable(firstId));
    assertThat(store.readAll().keySet()).allMatch(key -> key.startsWith("cluster-"));

    catalog.update(tx -> new DefinitionWriter(tx).putTable(Clicks.config(1)));
    assertThat(catalog.table(TABLE).id()).isNotEqualTo(firstId);
  }

  @Test
  void thousandsOfSegmentsComeAndGoTogether() {
    List<SegmentRecord> many =
        IntStream.range(0, 10_000).mapToObj(i -> segment("n".repeat(60) + i, "f" + i, i)).toList();
    apply(SegmentSwap.publish(List.of(A, B), many));
    assertThat(open().table(TABLE).liveSegments()).hasSize(10_000);

    apply(SegmentSwap.delete(many));
    assertThat(open().table(TABLE).liveSegments()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void afterAFailedWriteItServesNothingUntilItHasLoadedAgain(boolean landed) {
    store.failAfter(0, landed);
    assertThatThrownBy(() -> apply(merge())).isInstanceOf(OutcomeUnknownException.class);

    assertThatThrownBy(catalog::state).isInstanceOf(NotLeaderException.class);
    assertThat(liveFiles(open().table(TABLE)))
        .isEqualTo(landed ? List.of("m1") : List.of("b1", "a1"));
  }

  @Test
  void aNewerFormatIsRefused() throws IOException {
    StoredRecord newer = StoredRecord.newBuilder().setFormatVersion(4).setSegment(A).build();
    store.write(List.of(MetadataStore.put("newer", newer.toByteString())));

    assertThatThrownBy(this::open).hasMessageContaining("newer Cuvée (record format 4");
  }

  private Catalog open() {
    return TestCatalog.open(
        store,
        InstantSource.fixed(Instant.EPOCH),
        (type, table, changedFromMs, now) -> Map.of("live", (long) table.liveSegments().size()));
  }

  private void apply(SegmentSwap change) {
    catalog.update(tx -> tx.swap(TABLE, change));
  }

  private static SegmentSwap merge() {
    return new SegmentSwap(Cause.REPLACE, List.of(A, B), List.of(MERGED), "", "");
  }

  private static List<String> liveFiles(TableSnapshot table) {
    return table.liveSegments().stream().map(SegmentRecord::getFile).toList();
  }

  private static LoadedFileRecord sourceOf(SegmentRecord segment) {
    return LoadedFileRecord.newBuilder()
        .setId(segment.getLoadedFileId())
        .setSegmentFile(segment.getFile())
        .build();
  }

  private static SegmentRecord segment(String name, String file, long startMs) {
    return SegmentRecord.newBuilder()
        .setName(name)
        .setFile(file)
        .setLoadedFileId("source of " + file)
        .setStartMs(startMs)
        .setEndMs(startMs + 5)
        .build();
  }
}
