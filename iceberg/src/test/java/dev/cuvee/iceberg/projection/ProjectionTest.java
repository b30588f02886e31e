package dev.cuvee.iceberg.projection;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cuvee.controller.state.catalog.DefinitionWriter;
import dev.cuvee.controller.state.catalog.SegmentSwap;
import dev.cuvee.format.merge.MergeType;
import dev.cuvee.proto.SegmentRecord;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.util.SnapshotUtil;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ProjectionTest {
  @TempDir Path root;
  private ProjectedTable t;

  @BeforeEach
  void start() throws IOException {
    t = new ProjectedTable(root, Projection.Limits.DEFAULT, "7d");
  }

  @Test
  void eachKindOfCommitHasItsOperationEvenIfNobodyHasReadTheTableBefore() throws IOException {
    List<SegmentRecord> loaded = List.of(t.load(), t.load());
    t.undo(t.merge(MergeType.CONCAT, loaded, 20));
    t.merge(MergeType.ROLLUP, loaded, 5);
    t.merge(MergeType.CONCAT, live(), 4);
    t.commit(SegmentSwap.publish(live(), List.of(t.newSegment(3))));
    t.commit(
        t.merging("Purge", MergeType.CONCAT, live(), 0),
        SegmentSwap.publish(List.of(), List.of(t.newSegment(7))));
    t.commit(SegmentSwap.delete(live()));

    assertThat(t.read().snapshots())
        .extracting(
            snapshot -> snapshot.operation() + " " + snapshot.summary().get("total-records"))
        .containsExactly(
            "append 10",
            "append 20",
            "replace 20",
            "replace 20",
            "overwrite 5",
            "overwrite 4",
            "overwrite 3",
            "append 10",
            "delete 7",
            "delete 0");
  }

  @Test
  void aTableThatNoReaderUsesIsRetiredAtOnceAndHasNoMetadata() throws IOException {
    SegmentRecord input = t.load();
    t.merge(MergeType.CONCAT, live(), 10);
    t.retention().runForAll();

    assertThat(root.resolve("Deleted_Segments/t/" + input.getFile())).exists();
    assertThat(t.metadataFiles()).isEmpty();
    assertThat(t.read().snapshots()).extracting(Snapshot::operation).containsExactly("append");
  }

  @Test
  void aReplacedFileSpendsItsTrashPeriodInPlaceAndIsThenDeleted() throws IOException {
    SegmentRecord input = t.load();
    long first = t.read().currentSnapshot().snapshotId();
    t.merge(MergeType.CONCAT, live(), 10);

    runAfter(Duration.ofDays(7).minusMinutes(1));
    assertThat(ProjectedTable.files(t.read(), first)).containsExactly(input.getFile());
    runAfter(Duration.ofHours(1));
    assertThat(root.resolve("t/" + input.getFile())).exists();
    assertThat(t.read().snapshot(first)).isNull();
    runAfter(Duration.ofMinutes(10));
    assertThat(t.store.has("t", input.getFile(), input.getBytes())).isFalse();
  }

  @Test
  void aTableThatIsNoLongerReadLosesItsMetadata() throws IOException {
    t.load();
    t.read();
    t.now = t.now.plus(Duration.ofDays(8));
    t.merge(MergeType.CONCAT, live(), 10);

    runAfter(Duration.ZERO);
    assertThat(t.store.listTrash("t")).hasSize(1);
    runAfter(Duration.ofHours(2));
    assertThat(t.metadataFiles()).isEmpty();
  }

  @Test
  void anErasureTakesTheFilesAndAllMetadataAtOnce() throws IOException {
    SegmentRecord input = t.load();
    t.read();
    t.merge(MergeType.CONCAT, live(), 9);
    t.read();

    t.retention().erase("t");

    assertThat(t.store.has("t", input.getFile(), input.getBytes())).isFalse();
    assertThat(t.metadataFiles()).isEmpty();
    assertThat(t.read().snapshots())
        .extracting(snapshot -> snapshot.summary().get("total-records"))
        .containsExactly("9");
  }

  @Test
  void aDroppedTableLeavesNoMetadata() throws IOException {
    t.load();
    t.read();
    t.retention().retireDropped(t.catalog.compute(tx -> new DefinitionWriter(tx).dropTable("t")));
    assertThat(t.metadataFiles()).isEmpty();
  }

  @Test
  void lostMetadataIsMadeAgain() throws IOException {
    t.load();
    t.read();
    for (Path file : t.metadataFiles()) {
      Files.delete(file);
    }
    t.restart();
    assertThat(t.read().currentSnapshot().summary()).containsEntry("total-records", "10");
  }

  @Test
  void metadataStaysBoundedUnderSteadyReads() throws IOException {
    t = new ProjectedTable(root.resolve("small"), new Projection.Limits(3, 3), "0d");
    for (int round = 0; round < 40; round++) {
      t.load();
      t.merge(MergeType.CONCAT, live(), ProjectedTable.rows(live()));
      assertThat(t.read().snapshots()).hasSizeLessThanOrEqualTo(3);
      runAfter(Duration.ofMinutes(30));
    }
    assertThat(t.metadataFiles()).hasSizeLessThan(40);
  }

  @Test
  void aCommitRewritesOnlyTheManifestsThatItTouches() throws IOException {
    SegmentRecord model = t.newSegment(1);
    Random random = new Random(1);
    t.commit(
        SegmentSwap.publish(
            List.of(),
            IntStream.range(0, 30_000)
                .mapToObj(
                    i ->
                        model.toBuilder()
                            .setName("n" + i)
                            .setFile(new BigInteger(160, random).toString(16))
                            .setStartMs(i)
                            .build())
                .toList()));
    int manifests = t.read().currentSnapshot().allManifests(t.read().io()).size();
    t.merge(MergeType.CONCAT, live().subList(100, 110), 10);

    Table table = t.read();
    Snapshot merged = table.currentSnapshot();
    assertThat(manifests).isGreaterThan(2);
    assertThat(merged.allManifests(table.io()))
        .filteredOn(manifest -> manifest.snapshotId() != merged.snapshotId())
        .hasSizeGreaterThanOrEqualTo(manifests - 2);
    assertThat(SnapshotUtil.currentAncestorIds(table)).hasSize(2);
  }

  private void runAfter(Duration pause) throws IOException {
    t.now = t.now.plus(pause);
    t.retention().runForAll();
  }

  private List<SegmentRecord> live() {
    return List.copyOf(t.table().liveSegments());
  }
}
