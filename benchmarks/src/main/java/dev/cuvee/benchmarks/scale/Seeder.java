package dev.cuvee.benchmarks.scale;

import static dev.cuvee.benchmarks.scale.TinySegments.HOUR_MS;
import static dev.cuvee.benchmarks.scale.TinySegments.START_MS;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import dev.cuvee.controller.state.catalog.Catalog;
import dev.cuvee.controller.state.catalog.DefinitionWriter;
import dev.cuvee.controller.state.catalog.LoadedFiles;
import dev.cuvee.controller.state.catalog.SegmentSwap;
import dev.cuvee.controller.state.catalog.Transaction;
import dev.cuvee.controller.state.segments.ColumnTypes;
import dev.cuvee.controller.state.segments.SegmentRecords;
import dev.cuvee.controller.state.segments.StoredFile;
import dev.cuvee.controller.state.zookeeper.ZooKeeperStore;
import dev.cuvee.controller.tasktype.TaskTypes;
import dev.cuvee.format.segment.SegmentSummary;
import dev.cuvee.format.segment.SegmentWriter;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.format.time.TimeRange;
import dev.cuvee.ingest.BuiltSegment;
import dev.cuvee.ingest.Origin;
import dev.cuvee.proto.ColumnBounds;
import dev.cuvee.proto.LoadedFileRecord;
import dev.cuvee.proto.SegmentRecord;
import dev.cuvee.proto.client.Cluster;
import java.io.IOException;
import java.nio.file.Files;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.curator.framework.CuratorFramework;

/**
 * Writes the records that uploads would leave, through the controller's own catalog, before any
 * controller runs. Their files are left out: nobody reads them, and each would cost an fsync.
 */
final class Seeder implements AutoCloseable {
  /** So many fit one ZooKeeper transaction. */
  private static final int SEGMENTS_PER_WRITE = 250;

  private final CuratorFramework curator;
  private final Catalog catalog = new Catalog(InstantSource.system(), TaskTypes.onClassPath());
  private final BuiltSegment model;
  private final long modelBytes;
  private final String columnTypes;

  Seeder(Cluster cluster, BuiltSegment model) throws IOException {
    this.model = model;
    modelBytes = Files.size(model.path());
    TableConfig config = TinySegments.config("any");
    columnTypes = ColumnTypes.of(config.segmentSchema().columns(), config.schema());
    curator = cluster.connect();
    catalog.open(ZooKeeperStore.beginTerm(curator, cluster), () -> {});
  }

  void addTable(String table, int hours, int segmentsPerHour) {
    catalog.update(tx -> new DefinitionWriter(tx).putTable(TinySegments.config(table)));
    int count = hours * segmentsPerHour;
    for (int next = 0; next < count; next += SEGMENTS_PER_WRITE) {
      int first = next;
      catalog.update(
          tx -> {
            List<SegmentRecord> added = new ArrayList<>();
            for (int i = first; i < Math.min(count, first + SEGMENTS_PER_WRITE); i++) {
              added.add(load(tx, table, START_MS + i * (HOUR_MS / segmentsPerHour)));
            }
            tx.swap(table, SegmentSwap.publish(List.of(), added));
          });
    }
  }

  private SegmentRecord load(Transaction tx, String table, long timeMs) {
    String name = table + "_" + timeMs + "_" + timeMs + "_0";
    String sha256 = Hashing.sha256().hashString(name, UTF_8).toString();
    Origin origin = new Origin("file:/data/" + table + "/part-" + timeMs + ".csv", sha256);
    StoredFile file =
        new StoredFile(
            name + "." + sha256.substring(0, 40) + ".parquet", modelBytes, name.hashCode());
    SegmentSummary summary =
        new SegmentSummary(model.summary().ledger(), new TimeRange(timeMs, timeMs), Map.of());
    String time = Long.toString(timeMs);
    LoadedFileRecord source =
        LoadedFileRecord.newBuilder()
            .setId(UUID.randomUUID().toString())
            .setUri(origin.uri())
            .setSha256(sha256)
            .setSegmentName(name)
            .setSegmentFile(file.name())
            .setStartMs(timeMs)
            .setEndMs(timeMs)
            .setRows(summary.rows())
            .setLoadedMs(tx.now().toEpochMilli())
            .build();
    new LoadedFiles(tx, table).put(source);
    return SegmentRecords.describe(name, file, summary, tx.now())
        .setFormat(SegmentWriter.FORMAT)
        .setColumnTypes(columnTypes)
        .putBounds("ts", ColumnBounds.newBuilder().setMin(time).setMax(time).build())
        .putAllCustom(origin.properties())
        .setLoadedFileId(source.getId())
        .build();
  }

  @Override
  public void close() {
    curator.close();
  }
}
