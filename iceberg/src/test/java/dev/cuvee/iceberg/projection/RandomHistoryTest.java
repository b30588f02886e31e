package dev.cuvee.iceberg.projection;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Streams;
import dev.cuvee.controller.state.catalog.ConflictException;
import dev.cuvee.controller.state.catalog.NotFoundException;
import dev.cuvee.controller.state.catalog.SegmentSwap;
import dev.cuvee.format.merge.MergeType;
import dev.cuvee.proto.SegmentRecord;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotChanges;
import org.apache.iceberg.Table;
import org.apache.iceberg.util.SnapshotUtil;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Seeded runs of loads, merges, undos, retention, restarts and reads, held against what the catalog
 * had.
 */
class RandomHistoryTest {
  private record Given(Instant at, Served served) {}

  private final NavigableMap<Instant, Set<String>> liveAt = new TreeMap<>();
  private final Map<Long, Set<String>> filesOfSnapshot = new HashMap<>();
  private final List<String> loadedSinceRead = new ArrayList<>();
  private final List<String> tasks = new ArrayList<>();
  private final List<Given> given = new ArrayList<>();
  private Random random;
  private ProjectedTable t;
  private Duration history;
  private boolean joins;

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("iceberg.seeds", 4));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void readersSeeWhatTheCatalogHadAndFindEveryFile(int seed, @TempDir Path root)
      throws IOException {
    random = new Random(seed * 7919L);
    joins = seed % 2 == 0;
    history = seed % 3 == 0 ? Duration.ofHours(1) : Duration.ofHours(5);
    t =
        new ProjectedTable(
            root, new Projection.Limits(10_000, joins ? 1 : 1_000), seed % 3 == 0 ? "0d" : "5h");
    for (int step = 0; step < 70; step++) {
      act();
      liveAt.put(
          t.now, t.table().liveSegments().stream().map(SegmentRecord::getFile).collect(toSet()));
    }
    read();
  }

  private void act() throws IOException {
    List<SegmentRecord> some =
        t.table().liveSegments().stream().filter(segment -> random.nextBoolean()).toList();
    long rows = ProjectedTable.rows(some);
    switch (some.isEmpty() ? 0 : random.nextInt(15)) {
      case 0, 1, 2 -> loadedSinceRead.add(t.load().getFile());
      case 3, 4 -> tasks.add(t.merge(MergeType.CONCAT, some, rows));
      case 5 ->
          tasks.add(
              t.merge(random.nextBoolean() ? MergeType.ROLLUP : MergeType.CONCAT, some, rows / 2));
      case 6 ->
          t.commit(
              random.nextBoolean()
                  ? SegmentSwap.delete(some)
                  : SegmentSwap.publish(some, List.of(t.newSegment(3))));
      case 7 -> {
        SegmentRecord loaded = t.newSegment(4);
        t.commit(
            t.merging("Beside", MergeType.CONCAT, some, rows),
            SegmentSwap.publish(List.of(), List.of(loaded)));
        loadedSinceRead.add(loaded.getFile());
      }
      case 8, 9 -> undo();
      case 10, 11 -> {
        t.now = t.now.plus(Duration.ofMinutes(random.nextInt(100)));
        t.retention().runForAll();
        checkGivenFiles();
      }
      case 12 -> t.restart();
      default -> read();
    }
  }

  private void undo() throws IOException {
    try {
      if (!tasks.isEmpty()) {
        t.undo(tasks.remove(tasks.size() - 1));
      }
    } catch (ConflictException | NotFoundException refused) {
      // Later work has taken its outputs, or the trash has lost its inputs.
    }
  }

  private void read() throws IOException {
    String generation = t.table().iceberg().map(state -> state.getGeneration()).orElse("");
    Served served = t.served();
    Table table = t.open(served);
    if (table.currentSnapshot() == null) {
      assertThat(t.table().liveSegments()).isEmpty();
      return;
    }
    assertThat(ProjectedTable.files(table, table.currentSnapshot().snapshotId()))
        .containsExactlyInAnyOrderElementsOf(
            t.table().liveSegments().stream().map(SegmentRecord::getFile).toList());
    for (Snapshot snapshot : table.snapshots()) {
      List<String> files = ProjectedTable.files(table, snapshot.snapshotId());
      assertThat(files)
          .containsExactlyInAnyOrderElementsOf(
              filesOfSnapshot.computeIfAbsent(snapshot.snapshotId(), id -> Set.copyOf(files)));
    }
    checkTimes(table);
    if (!given.isEmpty() && given.get(given.size() - 1).at().plus(history).isAfter(t.now)) {
      assertThat(t.table().iceberg().orElseThrow().getGeneration()).isEqualTo(generation);
      checkAppendsSince(t.open(given.get(given.size() - 1).served()).currentSnapshot(), table);
    }
    loadedSinceRead.clear();
    given.add(new Given(t.now, served));
    checkGivenFiles();
  }

  /**
   * Joined commits leave times without a snapshot of their own, but no snapshot with a wrong time.
   */
  private void checkTimes(Table table) {
    List<Long> snapshotTimes =
        table.history().stream().map(entry -> entry.timestampMillis()).toList();
    Stream<Long> commitTimes =
        liveAt.keySet().stream()
            .map(Instant::toEpochMilli)
            .filter(millis -> !joins && millis >= snapshotTimes.get(0));
    // Commits are at whole seconds. The first half of one is a millisecond earlier.
    Stream.concat(snapshotTimes.stream().filter(millis -> millis % 1000 != 999), commitTimes)
        .forEach(
            millis ->
                assertThat(filesOfSnapshot.get(SnapshotUtil.snapshotIdAsOfTime(table, millis)))
                    .as("as of %s", Instant.ofEpochMilli(millis))
                    .isEqualTo(liveAt.floorEntry(Instant.ofEpochMilli(millis)).getValue()));
  }

  private void checkAppendsSince(Snapshot last, Table table) {
    assertThat(table.snapshot(last.snapshotId())).isNotNull();
    assertThat(
            Streams.stream(
                    SnapshotUtil.ancestorsBetween(
                        table, table.currentSnapshot().snapshotId(), last.snapshotId()))
                .filter(snapshot -> snapshot.operation().equals("append"))
                .flatMap(
                    snapshot ->
                        Streams.stream(
                            SnapshotChanges.builderFor(table)
                                .snapshot(snapshot)
                                .build()
                                .addedDataFiles()))
                .map(file -> StoreIO.nameOf(file.location())))
        .containsExactlyInAnyOrderElementsOf(loadedSinceRead);
  }

  /** All that a reader was given in the last hour can still be planned and opened. */
  private void checkGivenFiles() {
    given.stream()
        .filter(each -> each.at().plus(Duration.ofHours(1)).isAfter(t.now))
        .map(Given::served)
        .distinct()
        .map(t::open)
        .forEach(
            table -> {
              for (Snapshot snapshot : table.snapshots()) {
                ProjectedTable.files(table, snapshot.snapshotId())
                    .forEach(file -> assertThat(t.root.resolve("t").resolve(file)).exists());
              }
            });
  }
}
