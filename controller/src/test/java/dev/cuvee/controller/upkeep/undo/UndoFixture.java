package dev.cuvee.controller.upkeep.undo;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cuvee.controller.state.catalog.Catalog;
import dev.cuvee.controller.state.catalog.LoadedFiles;
import dev.cuvee.controller.state.catalog.SegmentSwap;
import dev.cuvee.controller.state.catalog.TestCatalog;
import dev.cuvee.controller.state.deepstore.DeepStore;
import dev.cuvee.controller.state.deepstore.DeepStore.NewFile;
import dev.cuvee.controller.state.deepstore.LocalDeepStore;
import dev.cuvee.controller.state.segments.StoredFile;
import dev.cuvee.controller.state.zookeeper.MemoryStore;
import dev.cuvee.controller.upkeep.retention.RetentionManager;
import dev.cuvee.controller.upkeep.retention.RetentionSettings;
import dev.cuvee.format.Json;
import dev.cuvee.format.merge.Receipt;
import dev.cuvee.proto.LineageEntry.Cause;
import dev.cuvee.proto.LoadedFileRecord;
import dev.cuvee.proto.SegmentRecord;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;

/** The table {@code t} in a real catalog and folder. A segment's file holds its name. */
abstract class UndoFixture {
  @TempDir Path root;
  Instant now = Instant.parse("2024-06-01T00:00:00Z");
  final MemoryStore metadata = new MemoryStore();
  Catalog catalog;
  DeepStore store;
  private int subtasks;

  @BeforeEach
  void start() throws IOException {
    store = new LocalDeepStore(root, () -> now);
    restart();
    addTable("t");
  }

  void restart() {
    catalog = TestCatalog.open(metadata, () -> now, (type, table, changedFromMs, at) -> Map.of());
  }

  void addTable(String name) {
    String schema =
        "{'schemaName': '%s', 'dateTimeFieldSpecs': [{'name': 'ts', 'dataType': 'TIMESTAMP'}]}";
    String config =
        "{'tableName': '%s', 'tableType': 'OFFLINE', 'segmentsConfig': {'timeColumnName': 'ts'}}";
    TestCatalog.addTable(
        catalog,
        schema.formatted(name).replace('\'', '"'),
        config.formatted(name).replace('\'', '"'));
  }

  RetentionManager retention(DeepStore through) {
    return new RetentionManager(
        catalog, through, root.resolve(".incoming"), () -> now, RetentionSettings.from(Map.of()));
  }

  /** Two runs, so that entries leave the lineage too. */
  void cleanUpAfter(Duration pause) throws IOException {
    now = now.plus(pause);
    retention(store).runForAll();
    retention(store).runForAll();
  }

  UndoReport undo(String task) throws IOException {
    return undo(new UndoRequest(task, false, false, false));
  }

  UndoReport undo(UndoRequest request) throws IOException {
    return new Undo(catalog, store).run(request);
  }

  /** Loads a segment of ten rows at one time. */
  SegmentRecord load(String table, String name, long timeMs) throws IOException {
    SegmentRecord segment = stored(table, name, 10, timeMs, timeMs).setLoadedFileId(name).build();
    LoadedFileRecord source =
        LoadedFileRecord.newBuilder()
            .setId(name)
            .setUri("file:/" + name)
            .setSegmentName(name)
            .setSegmentFile(segment.getFile())
            .setStartMs(timeMs)
            .setEndMs(timeMs)
            .build();
    catalog.update(
        tx -> {
          new LoadedFiles(tx, table).put(source);
          tx.swap(table, SegmentSwap.publish(List.of(), List.of(segment)));
        });
    return segment;
  }

  void loadAll(String... names) throws IOException {
    for (String name : names) {
      load("t", name, name.charAt(0));
    }
  }

  /** Rolls live segments up into one row. */
  void merge(String task, String output, String... inputs) throws IOException {
    mergeIn("t", task, output, inputs);
  }

  void mergeIn(String table, String task, String output, String... inputs) throws IOException {
    List<SegmentRecord> from = Stream.of(inputs).map(name -> named(table, name)).toList();
    long startMs = from.stream().mapToLong(SegmentRecord::getStartMs).min().orElseThrow();
    long endMs = from.stream().mapToLong(SegmentRecord::getEndMs).max().orElseThrow();
    rewrite(table, task, from, List.of(stored(table, output, 1, startMs, endMs).build()), 0);
  }

  void rewrite(
      String table, String task, List<SegmentRecord> from, List<SegmentRecord> to, long dropped) {
    long before = from.stream().mapToLong(SegmentRecord::getRows).sum();
    long after = to.stream().mapToLong(SegmentRecord::getRows).sum();
    String receipt =
        "{'inputRows': %d, 'outputRows': %d, 'foldedRows': %d, 'droppedRows': %d, 'lines': []}"
            .formatted(before, after, before - after - dropped, dropped)
            .replace('\'', '"');
    SegmentSwap change =
        new SegmentSwap(
            Cause.REPLACE,
            from,
            to,
            task + "_" + subtasks++,
            Json.write(Json.read(receipt, Receipt.class)));
    now = now.plusSeconds(1);
    catalog.update(tx -> tx.swap(table, change));
  }

  void delete(String name) {
    catalog.update(tx -> tx.swap("t", SegmentSwap.delete(List.of(named("t", name)))));
  }

  SegmentRecord named(String table, String name) {
    return catalog.table(table).liveSegmentNamed(name).orElseThrow();
  }

  /** The names of the live segments, each of which must have its file in the table's folder. */
  List<String> live(String table) {
    for (SegmentRecord segment : catalog.table(table).liveSegments()) {
      assertThat(root.resolve(table).resolve(segment.getFile())).hasContent(segment.getName());
      assertThat(named(table, segment.getName())).isEqualTo(segment);
    }
    return catalog.table(table).liveSegments().stream().map(SegmentRecord::getName).toList();
  }

  /** The store, but the event happens just before the first call of this method. */
  DeepStore storeWith(String method, Executable event) {
    return storeWith(method, event, () -> {});
  }

  /** Likewise, just after that call. */
  DeepStore storeWithAfter(String method, Executable event) {
    return storeWith(method, () -> {}, event);
  }

  private DeepStore storeWith(String method, Executable before, Executable after) {
    AtomicBoolean happened = new AtomicBoolean();
    return (DeepStore)
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {DeepStore.class},
            (proxy, called, arguments) -> {
              boolean first = called.getName().equals(method) && !happened.getAndSet(true);
              if (first) {
                before.execute();
              }
              try {
                return called.invoke(store, arguments);
              } catch (InvocationTargetException e) {
                throw e.getTargetException();
              } finally {
                if (first) {
                  after.execute();
                }
              }
            });
  }

  private SegmentRecord.Builder stored(
      String table, String name, long rows, long startMs, long endMs) throws IOException {
    NewFile file = new NewFile(name, Files.writeString(root.resolve("new"), name));
    StoredFile stored = store.put(table, catalog.table(table).id(), List.of(file)).get(0);
    return SegmentRecord.newBuilder()
        .setName(name)
        .setFile(stored.name())
        .setBytes(stored.bytes())
        .setCrc(stored.crc())
        .setRows(rows)
        .setStartMs(startMs)
        .setEndMs(endMs)
        .setExpiryBasisMs(endMs);
  }
}
