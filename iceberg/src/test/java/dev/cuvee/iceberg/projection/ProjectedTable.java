package dev.cuvee.iceberg.projection;

import com.google.common.collect.Streams;
import com.google.common.util.concurrent.MoreExecutors;
import dev.cuvee.controller.state.catalog.Catalog;
import dev.cuvee.controller.state.catalog.SegmentSwap;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.controller.state.catalog.TestCatalog;
import dev.cuvee.controller.state.deepstore.DeepStore;
import dev.cuvee.controller.state.deepstore.DeepStore.NewFile;
import dev.cuvee.controller.state.deepstore.LocalDeepStore;
import dev.cuvee.controller.state.segments.StoredFile;
import dev.cuvee.controller.state.zookeeper.MemoryStore;
import dev.cuvee.controller.upkeep.retention.ReaderHolds;
import dev.cuvee.controller.upkeep.retention.RetentionManager;
import dev.cuvee.controller.upkeep.retention.RetentionSettings;
import dev.cuvee.controller.upkeep.undo.Undo;
import dev.cuvee.controller.upkeep.undo.UndoRequest;
import dev.cuvee.format.Json;
import dev.cuvee.format.merge.MergeType;
import dev.cuvee.format.merge.Receipt;
import dev.cuvee.format.segment.SegmentWriter;
import dev.cuvee.proto.LineageEntry.Cause;
import dev.cuvee.proto.SegmentRecord;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadataParser;

/**
 * The table {@code t} in a real catalog and folder, with a clock that the test moves. Its files
 * hold no rows.
 */
final class ProjectedTable {
  static final RetentionSettings SETTINGS = RetentionSettings.from(Map.of());

  final Path root;
  final DeepStore store;
  private final MemoryStore zooKeeper = new MemoryStore();
  private final Projection.Limits limits;
  Instant now = Instant.parse("2024-06-01T00:00:00Z");
  Catalog catalog;
  private Projection projection;
  private int names;

  ProjectedTable(Path root, Projection.Limits limits, String trashPeriod) throws IOException {
    this.root = root;
    this.limits = limits;
    store = new LocalDeepStore(root, () -> now);
    catalog = TestCatalog.open(zooKeeper, () -> now, (type, table, fromMs, at) -> Map.of());
    TestCatalog.addTable(
        catalog,
        "{'schemaName': 't', 'dateTimeFieldSpecs': [{'name': 'ts', 'dataType': 'TIMESTAMP'}]}"
            .replace('\'', '"'),
        "{'tableName': 't', 'tableType': 'OFFLINE', 'segmentsConfig': {'timeColumnName': 'ts', 'deletedSegmentsRetentionPeriod': '%s'}}"
            .formatted(trashPeriod)
            .replace('\'', '"'));
    restart();
  }

  /** A new leader takes over. */
  void restart() {
    catalog = TestCatalog.open(zooKeeper, () -> now, (type, table, fromMs, at) -> Map.of());
    projection =
        new Projection(catalog, store, new ReaderHolds(SETTINGS), () -> now, limits, table());
  }

  TableSnapshot table() {
    return catalog.table("t");
  }

  RetentionManager retention() {
    return new RetentionManager(catalog, store, root.resolve(".incoming"), () -> now, SETTINGS);
  }

  /** As a reader gets it. Each call reads the stored files anew. */
  Table read() throws IOException {
    return open(projection.load());
  }

  Served served() throws IOException {
    return projection.load();
  }

  Table open(Served served) {
    StoreIO io = new StoreIO(store, store.icebergFolder("t", table().id()));
    return new BaseTable(
        new StaticTableOperations(
            TableMetadataParser.fromJson(served.location(), served.json(false, false)), io, null),
        "t",
        report -> {});
  }

  SegmentRecord load() throws IOException {
    SegmentRecord segment = newSegment(10);
    commit(SegmentSwap.publish(List.of(), List.of(segment)));
    return segment;
  }

  /** Returns the task's name. */
  String merge(MergeType type, List<SegmentRecord> inputs, long rowsOut) throws IOException {
    String task = "Task" + names++;
    commit(merging(task, type, inputs, rowsOut));
    return task;
  }

  SegmentSwap merging(String task, MergeType type, List<SegmentRecord> inputs, long rowsOut)
      throws IOException {
    long rows = rows(inputs);
    long folded = type == MergeType.ROLLUP ? rows - rowsOut : 0;
    Receipt receipt =
        new Receipt(type, rows, rowsOut, folded, rows - rowsOut - folded, null, List.of());
    return new SegmentSwap(
        Cause.REPLACE,
        inputs,
        rowsOut == 0 ? List.of() : List.of(newSegment(rowsOut)),
        task + "_0",
        Json.write(receipt));
  }

  /** All in one transaction, a second after the last. */
  void commit(SegmentSwap... swaps) {
    now = now.plusSeconds(1);
    catalog.update(tx -> List.of(swaps).forEach(swap -> tx.swap("t", swap)));
  }

  void undo(String task) throws IOException {
    now = now.plusSeconds(1);
    new Undo(catalog, store).run(new UndoRequest(task, false, false, false));
  }

  static long rows(Collection<SegmentRecord> segments) {
    return segments.stream().mapToLong(SegmentRecord::getRows).sum();
  }

  SegmentRecord newSegment(long rows) throws IOException {
    String name = "s" + names++;
    StoredFile file =
        store
            .put(
                "t",
                table().id(),
                List.of(new NewFile(name, Files.writeString(root.resolve("new"), name))))
            .get(0);
    return SegmentRecord.newBuilder()
        .setName(name)
        .setFile(file.name())
        .setBytes(file.bytes())
        .setCrc(file.crc())
        .setRows(rows)
        .setStartMs(names)
        .setEndMs(names)
        .setExpiryBasisMs(names)
        .setUnrecordedJson("")
        .setFormat(SegmentWriter.FORMAT)
        .setColumnTypes("t")
        .build();
  }

  List<Path> metadataFiles() throws IOException {
    try (Stream<Path> files = Files.walk(root)) {
      return files
          .filter(file -> file.getParent().getFileName().toString().startsWith("_iceberg"))
          .toList();
    }
  }

  /** The names of the files that a scan of the snapshot reads. */
  static List<String> files(Table table, long snapshotId) {
    return Streams.stream(
            table
                .newScan()
                .useSnapshot(snapshotId)
                .planWith(MoreExecutors.newDirectExecutorService())
                .planFiles())
        .map(task -> StoreIO.nameOf(task.file().location()))
        .toList();
  }
}
