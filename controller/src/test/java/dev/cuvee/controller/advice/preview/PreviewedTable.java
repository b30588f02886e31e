package dev.cuvee.controller.advice.preview;

import dev.cuvee.controller.advice.preview.DryRun.Budget;
import dev.cuvee.controller.queue.tasks.TaskOrder;
import dev.cuvee.controller.state.catalog.Catalog;
import dev.cuvee.controller.state.catalog.SegmentSwap;
import dev.cuvee.controller.state.catalog.TestCatalog;
import dev.cuvee.controller.state.deepstore.DeepStore;
import dev.cuvee.controller.state.deepstore.DeepStore.NewFile;
import dev.cuvee.controller.state.deepstore.LocalDeepStore;
import dev.cuvee.controller.state.segments.SegmentRecords;
import dev.cuvee.controller.tasktype.TaskGenerator;
import dev.cuvee.controller.tasktype.TaskGenerator.Request;
import dev.cuvee.controller.work.levels.MergeRollupGenerator;
import dev.cuvee.engine.LocalMerge;
import dev.cuvee.engine.MergeEngine;
import dev.cuvee.format.MemoryBudget;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.segment.SegmentReader;
import dev.cuvee.format.segment.SegmentSchema;
import dev.cuvee.format.segment.SegmentSummary;
import dev.cuvee.format.segment.SegmentWriter;
import dev.cuvee.format.table.MergeLevel;
import dev.cuvee.proto.SegmentRecord;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;

/** A table {@code t} with a LONG time column {@code ts}, in a real catalog and deep store. */
final class PreviewedTable {
  static final InstantSource CLOCK = InstantSource.fixed(Instant.parse("2030-01-01T00:00:00Z"));

  final DeepStore store;
  final Path tempDir;
  private final Path folder;
  private final String fields;
  private final Catalog catalog = TestCatalog.open(CLOCK);
  private final List<Path> loaded = new ArrayList<>();

  /**
   * Takes the schema's other fields and the keys of MergeRollupTask, in JSON with single quotes.
   */
  PreviewedTable(Path folder, String fields, String keys) throws IOException {
    this.folder = Files.createTempDirectory(folder, "table");
    this.store = new LocalDeepStore(this.folder.resolve("store"), CLOCK);
    this.tempDir = Files.createDirectory(this.folder.resolve("temp"));
    this.fields = fields;
    configure(keys);
  }

  void configure(String keys) {
    String schema =
        """
        {'schemaName': 't', %s,
         'dateTimeFieldSpecs': [{'name': 'ts', 'dataType': 'LONG', 'format': '1:MILLISECONDS:EPOCH'}]}
        """;
    String config =
        """
        {'tableName': 't', 'tableType': 'OFFLINE', 'segmentsConfig': {'timeColumnName': 'ts'},
         'task': {'taskTypeConfigsMap': {'MergeRollupTask': {%s}}}}
        """;
    TestCatalog.addTable(
        catalog,
        schema.formatted(fields).replace('\'', '"'),
        config.formatted(keys).replace('\'', '"'));
  }

  /** Loads one segment. A row has its dimensions, its metrics and then its time. */
  void load(int rows, IntFunction<List<Object>> rowAt) throws IOException {
    SegmentSchema schema = catalog.table("t").config().segmentSchema();
    List<ColumnVector> vectors = schema.columns().stream().map(ColumnVector::new).toList();
    String name = "loaded" + loaded.size();
    Path file = folder.resolve(name + ".parquet");
    SegmentSummary summary;
    try (SegmentWriter writer = new SegmentWriter(file, schema)) {
      for (int row = 0; row < rows; row++) {
        List<Object> values = rowAt.apply(row);
        for (int column = 0; column < vectors.size(); column++) {
          add(values.get(column), vectors.get(column));
        }
        if (SegmentWriter.isFull(vectors) || row == rows - 1) {
          writer.write(vectors);
          vectors.forEach(ColumnVector::clear);
        }
      }
      summary = writer.finish();
    }
    loaded.add(Files.copy(file, folder.resolve(name + ".copy")));
    var stored = store.put("t", "id", List.of(new NewFile(name, file))).get(0);
    publish(List.of(SegmentRecords.describe(name, stored, summary, Instant.EPOCH).build()));
  }

  private static void add(Object value, ColumnVector vector) {
    if (value instanceof String text) {
      vector.addString(text);
    } else if (value instanceof byte[] bytes) {
      vector.addBytes(bytes);
    } else if (value instanceof Double number) {
      vector.addDouble(number);
    } else {
      vector.addLong(((Number) value).longValue());
    }
  }

  void publish(List<SegmentRecord> segments) {
    catalog.update(tx -> tx.swap("t", SegmentSwap.publish(List.of(), segments)));
  }

  Preview preview(Budget budget) throws IOException {
    return preview(new MergeRollupGenerator(), store, budget);
  }

  Preview preview(TaskGenerator generator, DeepStore from, Budget budget) throws IOException {
    Instant now = CLOCK.instant();
    return new DryRun(
            generator,
            TaskOrder.manual(generator.taskType(), Set.of("t"), ""),
            new Request(catalog.table("t"), Set.of(), List.of(), now, now),
            InstantSource.system(),
            budget)
        .run(from, tempDir);
  }

  /** Merges the loaded segments through all levels, with as much memory as a preview has. */
  Volume merge() throws IOException {
    List<Path> files = loaded;
    try (LocalMerge engine =
        new LocalMerge(MergeEngine.DEFAULT, MemoryBudget.PROCESS.totalBytes() / 4, 2)) {
      for (MergeLevel level : catalog.table("t").config().mergeRollup().orElseThrow().levels()) {
        files = engine.merge(level.spec(), files, Files.createTempDirectory(folder, "merged"));
      }
    }
    Volume written = Volume.NONE;
    for (Path file : files) {
      written =
          written.plus(new Volume(1, SegmentReader.open(file).summary().rows(), Files.size(file)));
    }
    return written;
  }
}
