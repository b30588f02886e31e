package dev.cuvee.iceberg.projection;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.util.concurrent.MoreExecutors;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ExecutorService;
import java.util.function.UnaryOperator;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.OverwriteFiles;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;
import org.apache.iceberg.util.JsonUtil;
import org.jspecify.annotations.Nullable;

/** A table's Iceberg metadata while it is brought up to date. Iceberg's operations commit to it. */
final class Draft implements TableOperations {
  /** The key of {@link Step#version} in a snapshot's summary. */
  private static final String VERSION = "cuvee.version";

  /** A removal rewrites the manifests that it touches, so they are kept to some thousand files. */
  private static final long MANIFEST_BYTES = 256 << 10;

  /** Each manifest holds the schema. One of a wide table must still have room to be merged. */
  private static final int SCHEMAS_IN_A_MANIFEST = 32;

  private final StoreIO io;
  private final String filePrefix;
  private final Table table;
  private TableMetadata metadata;
  private boolean isChanged;

  /** The step that Iceberg is committing. */
  private @Nullable Step step;

  Draft(TableMetadata metadata, StoreIO io, String filePrefix) {
    this.metadata = metadata;
    this.io = io;
    this.filePrefix = filePrefix;
    table = new BaseTable(this, metadata.uuid(), report -> {});
  }

  /**
   * {@link TableMetadata#newTableMetadata} would number the fields anew. With garbage collection
   * off, Spark refuses to remove the files that it takes for orphans.
   */
  static TableMetadata empty(String tableId, String location, Schema schema) {
    return TableMetadata.buildFromEmpty(2)
        .assignUUID(UUID.nameUUIDFromBytes(tableId.getBytes(UTF_8)).toString())
        .setLocation(location)
        .setCurrentSchema(schema, schema.highestFieldId())
        .setDefaultPartitionSpec(PartitionSpec.unpartitioned())
        .setDefaultSortOrder(SortOrder.unsorted())
        .setProperties(
            Map.of(
                TableProperties.PARQUET_VECTORIZATION_ENABLED,
                "false",
                TableProperties.GC_ENABLED,
                "false"))
        .discardChanges()
        .build();
  }

  static long versionOf(Snapshot snapshot) {
    return Long.parseLong(snapshot.summary().get(VERSION));
  }

  boolean isChanged() {
    return isChanged;
  }

  Table table() {
    return table;
  }

  void setSchema(Schema schema) {
    long manifestBytes =
        MANIFEST_BYTES + (long) SCHEMAS_IN_A_MANIFEST * SchemaParser.toJson(schema).length();
    String size = Long.toString(manifestBytes);
    if (!schema.sameSchema(metadata.schema())
        || !size.equals(metadata.properties().get(TableProperties.MANIFEST_TARGET_SIZE_BYTES))) {
      edit(
          edited ->
              edited
                  .setCurrentSchema(
                      schema, Math.max(metadata.lastColumnId(), schema.highestFieldId()))
                  .setProperties(Map.of(TableProperties.MANIFEST_TARGET_SIZE_BYTES, size)));
    }
  }

  /** Adds the step's snapshot. The files to remove are as the current manifests have them. */
  void add(Step next, List<DataFile> added, List<DataFile> removed) {
    step = next;
    SnapshotUpdate<?> update;
    if (next.operation().equals(DataOperations.APPEND)) {
      AppendFiles append = table.newAppend();
      added.forEach(append::appendFile);
      update = append;
    } else {
      OverwriteFiles overwrite = table.newOverwrite();
      added.forEach(overwrite::addFile);
      removed.forEach(overwrite::deleteFile);
      update = overwrite;
    }
    // On its own pools, Iceberg waits for each part of a commit in steps of 10 ms.
    ExecutorService thisThread = MoreExecutors.newDirectExecutorService();
    update.scanManifestsWith(thisThread);
    update.writeManifestsWith(thisThread, 1);
    update.set(VERSION, Long.toString(next.version()));
    update.commit();
  }

  /**
   * Drops the snapshots of earlier versions, and the oldest beyond a number. The current one stays.
   */
  void expire(long beforeVersion, int kept) {
    List<Snapshot> all = metadata.snapshots();
    int count = Math.max(0, all.size() - kept);
    while (count < all.size() - 1 && versionOf(all.get(count)) < beforeVersion) {
      count++;
    }
    List<Snapshot> expired = all.subList(0, count);
    if (!expired.isEmpty()) {
      edit(edited -> edited.removeSnapshots(expired));
    }
  }

  /**
   * Iceberg gives a snapshot the time of day, and guesses its operation from its files. It gets the
   * time and the operation of the catalog's commit here. Times must rise, since readers differ on
   * which of two equal ones they take.
   */
  @Override
  public void commit(TableMetadata base, TableMetadata committed) {
    Step made = requireNonNull(step);
    Snapshot written = committed.currentSnapshot();
    long earliestMs =
        base.currentSnapshot() == null ? 0 : base.currentSnapshot().timestampMillis() + 1;
    ObjectNode json = JsonUtil.parse(SnapshotParser.toJson(written, false), ObjectNode.class::cast);
    json.put(
        "timestamp-ms", Math.max(earliestMs, Math.min(made.timeMs(), written.timestampMillis())));
    json.withObjectProperty("summary").put("operation", made.operation());
    edit(
        edited ->
            edited.setBranchSnapshot(
                SnapshotParser.fromJson(json.toString()), SnapshotRef.MAIN_BRANCH));
  }

  private void edit(UnaryOperator<TableMetadata.Builder> change) {
    metadata = change.apply(TableMetadata.buildFrom(metadata)).discardChanges().build();
    isChanged = true;
  }

  @Override
  public TableMetadata current() {
    return metadata;
  }

  @Override
  public TableMetadata refresh() {
    return metadata;
  }

  @Override
  public FileIO io() {
    return io;
  }

  @Override
  public String metadataFileLocation(String fileName) {
    return io.locationOf(filePrefix + fileName);
  }

  @Override
  public LocationProvider locationProvider() {
    throw new UnsupportedOperationException("No data is written through Iceberg");
  }
}
