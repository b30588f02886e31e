package dev.cuvee.controller.state.catalog;

import static com.google.common.base.Preconditions.checkArgument;
import static dev.cuvee.controller.state.catalog.StoredRecords.record;
import static dev.cuvee.controller.state.catalog.StoredRecords.recordOf;

import com.google.common.collect.Iterables;
import dev.cuvee.controller.state.catalog.Committed.SubtaskChange;
import dev.cuvee.controller.state.zookeeper.MetadataStore;
import dev.cuvee.format.schema.Schema;
import dev.cuvee.format.table.SchemaJson;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.format.table.TableNames;
import dev.cuvee.proto.AutoCompactionRecord;
import dev.cuvee.proto.CatalogIdentity;
import dev.cuvee.proto.ClusterRecord;
import dev.cuvee.proto.DroppedTable;
import dev.cuvee.proto.JournalEntry;
import dev.cuvee.proto.JournalPage.Write;
import dev.cuvee.proto.LineageEntry;
import dev.cuvee.proto.StoredRecord;
import dev.cuvee.proto.SubtaskRecord;
import dev.cuvee.proto.TableHead;
import dev.cuvee.proto.TableRecord;
import dev.cuvee.proto.TaskRecord;
import dev.cuvee.proto.Watermarks;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Changes that are stored together or not at all. It does no I/O: it collects them as values, and
 * {@link #state} shows their effect at once. A method that throws has changed nothing.
 *
 * <p>Narrower concerns have a class that wraps a transaction and a table: {@link LoadedFiles},
 * {@link SegmentMarks}, {@link HistoryRemoval}, {@link UndoHolds}, {@link Reversal} and {@link
 * OutsideReplacements}.
 */
public final class Transaction {
  private static final Logger LOG = LoggerFactory.getLogger(Transaction.class);

  private final Instant now;
  private final Supplier<UUID> ids;
  private final Map<String, Write> writes = new LinkedHashMap<>();
  private final Set<String> tablesWithNewVersion = new HashSet<>();
  private final Map<String, Long> changedFromMsByTable = new LinkedHashMap<>();
  private final List<SubtaskChange> subtaskChanges = new ArrayList<>();
  private final List<Replacement> replacements = new ArrayList<>();
  private CatalogState state;
  private boolean concernsRestore;

  Transaction(CatalogState state, Instant now, Supplier<UUID> ids) {
    this.ids = ids;
    this.state = state;
    this.now = now;
  }

  /** The catalog with this transaction's changes so far. */
  public CatalogState state() {
    return state;
  }

  /** Short for {@code state().table(name)}. */
  public TableSnapshot table(String name) {
    return state.table(name);
  }

  /** The one instant at which the whole transaction happens. */
  public Instant now() {
    return now;
  }

  /**
   * Makes some changes whole or not at all. If they throw, the transaction goes on without them.
   */
  public void atomically(Consumer<Transaction> changes) {
    Transaction nested = new Transaction(state, now, ids);
    nested.tablesWithNewVersion.addAll(tablesWithNewVersion);
    changes.accept(nested);
    state = nested.state;
    concernsRestore |= nested.concernsRestore;
    writes.putAll(nested.writes);
    tablesWithNewVersion.addAll(nested.tablesWithNewVersion);
    nested.changedFromMsByTable.forEach(
        (name, ms) -> changedFromMsByTable.merge(name, ms, Math::min));
    subtaskChanges.addAll(nested.subtaskChanges);
    replacements.addAll(nested.replacements);
  }

  /** Adds or changes a schema, and with it the table of the same name, if there is one. */
  public void putSchema(Schema schema) {
    Optional<TableSnapshot> table = state.findTable(schema.name());
    if (table.isPresent()) {
      putTable(TableConfig.parse(table.get().storedConfig().json(), schema));
    } else {
      put(schemaRecord(schema));
    }
  }

  public void dropSchema(String name) {
    StoredDefinition<Schema> schema =
        state
            .findSchema(name)
            .orElseThrow(() -> new NotFoundException("Schema %s not found".formatted(name)));
    if (state.findTable(name).isPresent()) {
      throw new ConflictException(
          "Cannot delete schema %s, as it is associated with table %s"
              .formatted(name, TableNames.typed(name)));
    }
    remove(StoredRecords.schemaRecord(name, schema.json()));
  }

  /** Adds or changes a table and its schema. Only an edit that bears on tasks outdates them. */
  public void putTable(TableConfig table) {
    String name = table.name();
    checkArgument(name.equals(table.schema().name()), "Table %s has another's schema", name);
    Optional<TableSnapshot> before = state.findTable(name);
    TableRecord config =
        TableRecord.newBuilder()
            .setId(before.map(TableSnapshot::id).orElseGet(this::newId))
            .setConfigJson(table.json())
            .setMetricsJson(TableMetrics.jsonAfterSaving(before, table))
            .build();
    boolean sameWork = before.isPresent() && before.get().asksForSameWork(table);
    if (sameWork && before.get().record().equals(config)) {
      return;
    }
    put(schemaRecord(table.schema()));
    put(record().setTable(name).setTableConfig(config));
    raiseVersion(name, WatermarkSource.EVERYTHING);
    if (!sameWork) {
      TableSnapshot after = table(name);
      putHead(after, after.head().toBuilder().setConfigVersion(after.version()));
    }
  }

  /** Forgets a table, but not its schema. Returns it as it was, so that its files can follow. */
  public TableSnapshot dropTable(String name) {
    TableSnapshot table = table(name);
    table.allSegments().forEach(segment -> erase(recordOf(table).setSegment(segment)));
    table.lineage().forEach(entry -> erase(recordOf(table).setLineage(entry)));
    table.sources().forEach(source -> erase(recordOf(table).setSource(source)));
    table.targets().forEach(target -> erase(recordOf(table).setTarget(target)));
    History.recordsOf(table).forEach(this::erase);
    erase(recordOf(table).setHead(table.head()));
    remove(recordOf(table).setTableConfig(table.record()));
    // Its filter or rollup must not meet the rows of a later table of the same name.
    Optional.ofNullable(state.autoCompactions().get(table.name()))
        .ifPresent(config -> remove(record().setAutoCompaction(config)));
    tablesWithNewVersion.remove(table.name());
    changedFromMsByTable.remove(table.name());
    DroppedTable.Builder dropped =
        DroppedTable.newBuilder().setName(table.name()).setId(table.id());
    putCluster(state.cluster().toBuilder().addDroppedTables(dropped).build());
    return table;
  }

  /** For when all the files of a dropped table are in the trash. */
  public void forgetDroppedTable(String id) {
    List<DroppedTable> others =
        state.cluster().getDroppedTablesList().stream()
            .filter(dropped -> !dropped.getId().equals(id))
            .toList();
    putCluster(
        state.cluster().toBuilder().clearDroppedTables().addAllDroppedTables(others).build());
  }

  /**
   * The one way in which live segments change. It sets the new segments' push time. Segments that
   * go for any cause but a rewrite take along the records of the files whose last rows they held,
   * so that those files can be loaded again.
   *
   * @throws ConflictException if a segment to hide is not live, or a new one's name is taken
   */
  public void replace(String tableName, Replacement change) {
    new ReplacementWriter(this, tableName).apply(change, "");
  }

  /** Changes a completed rewrite, be it in the lineage or past. */
  void updateRewrite(String tableName, LineageEntry.Builder rewrite) {
    TableSnapshot table = table(tableName);
    put(
        table.lineageEntry(rewrite.getId()).isPresent()
            ? recordOf(table).setLineage(rewrite)
            : recordOf(table).setPastRewrite(rewrite));
  }

  /** Stops the files that writers are storing now from entering the table. */
  public void markSwept(String tableName) {
    TableSnapshot table = table(tableName);
    putHead(table, table.head().toBuilder().setSweeps(table.sweeps() + 1));
  }

  /**
   * Likewise for a table that is restored. A writer may have read any count of sweeps that the lost
   * catalog reached after its last backup, so the count starts again at a random number.
   */
  public void markRestored(String tableName) {
    TableSnapshot table = table(tableName);
    putHead(table, table.head().toBuilder().setSweeps(ids.get().getLeastSignificantBits() >>> 16));
  }

  /** Stops the segments that are hidden by now from becoming live again. */
  public void markPurged(String tableName) {
    TableSnapshot table = table(tableName);
    // Written even if it is unchanged, so that a deposed leader fails here and erases nothing.
    put(recordOf(table).setHead(table.head().toBuilder().setPurgedThroughVersion(table.version())));
  }

  /** Brings a task type's watermarks up to date, now and with each later change to the table. */
  public void trackWatermarks(String tableName, String taskType) {
    TableSnapshot table = table(tableName);
    if (!table.head().containsWatermarksByTaskType(taskType)) {
      putHead(
          table,
          table.head().toBuilder()
              .putWatermarksByTaskType(taskType, Watermarks.getDefaultInstance()));
    }
    changedFromMsByTable.put(table.name(), WatermarkSource.EVERYTHING);
  }

  /** Removes a task type's watermarks until it is next scheduled. */
  public void clearWatermarks(String tableName, String taskType) {
    TableSnapshot table = table(tableName);
    putHead(table, table.head().toBuilder().removeWatermarksByTaskType(taskType));
  }

  public void putCluster(ClusterRecord cluster) {
    put(record().setCluster(cluster));
  }

  public void putIdentity(CatalogIdentity identity) {
    putCluster(state.cluster().toBuilder().setIdentity(identity).build());
  }

  public void putAutoCompaction(AutoCompactionRecord config) {
    put(record().setAutoCompaction(config));
  }

  public void putTask(TaskRecord task) {
    if (state.findTask(task.getName()).isEmpty()) {
      ReusedTaskNames.rename(this, task.getName());
    }
    put(record().setTask(task));
  }

  public void putSubtask(SubtaskRecord subtask) {
    TaskSnapshot task = state.task(subtask.getTask());
    task.subtask(subtask.getIndex())
        .ifPresent(before -> subtaskChanges.add(new SubtaskChange(task.type(), before, subtask)));
    put(record().setSubtask(subtask));
  }

  public void dropTask(String name) {
    TaskSnapshot task = state.task(name);
    task.subtasks().forEach(subtask -> erase(record().setSubtask(subtask)));
    remove(record().setTask(task.record()));
  }

  /** Adds the watermarks that follow from the changes, and returns all that must be stored. */
  Collection<Write> finish(WatermarkSource source) {
    for (Map.Entry<String, Long> changed : changedFromMsByTable.entrySet()) {
      String name = changed.getKey();
      TableSnapshot table = table(name);
      TableHead.Builder head = table.head().toBuilder();
      for (String type : table.head().getWatermarksByTaskTypeMap().keySet()) {
        try {
          Map<String, Long> levels = source.watermarks(type, table, changed.getValue(), now);
          head.putWatermarksByTaskType(
              type, Watermarks.newBuilder().putAllMsByLevel(levels).build());
        } catch (RuntimeException e) {
          // Watermarks are derived, so they are no reason to refuse the change itself.
          LOG.error("Could not derive the {} watermarks of {}", type, name, e);
        }
      }
      putHead(table, head);
    }
    if (concernsRestore && !state.identity().getId().isEmpty()) {
      putIdentity(
          state.identity().toBuilder().setSequence(state.identity().getSequence() + 1).build());
    }
    return writes.values();
  }

  void noteReplacement(Replacement change) {
    replacements.add(change);
  }

  Committed committed(Duration writeTime) {
    JournalEntry entry =
        concernsRestore
            ? JournalEntry.newBuilder()
                .setSequence(state.identity().getSequence())
                .addAllWrites(
                    Iterables.filter(
                        writes.values(), write -> !StoredRecords.isOfTask(write.getKey())))
                .build()
            : null;
    return new Committed(writeTime, subtaskChanges, replacements, entry);
  }

  void raiseVersion(String name, long changedFromMs) {
    if (tablesWithNewVersion.add(name)) {
      TableSnapshot table = table(name);
      putHead(table, table.head().toBuilder().setVersion(table.version() + 1));
    }
    changedFromMsByTable.merge(name, changedFromMs, Math::min);
  }

  void putHead(TableSnapshot table, TableHead.Builder changed) {
    TableHead head = changed.build();
    if (!head.equals(table.head())) {
      put(recordOf(table).setHead(head));
    }
  }

  private static StoredRecord.Builder schemaRecord(Schema schema) {
    return StoredRecords.schemaRecord(schema.name(), checkedJson(schema));
  }

  /** The stored text is longer than what a user posts, and must still be readable. */
  private static String checkedJson(Schema schema) {
    String json = SchemaJson.write(schema);
    var unused = SchemaJson.parse(json);
    return json;
  }

  void put(StoredRecord.Builder builder) {
    StoredRecord record = builder.build();
    String key = StoredRecords.key(record);
    concernsRestore |= !StoredRecords.isOfTask(key) && !movesOnlyWatermarks(record);
    state = state.with(record);
    writes.put(key, MetadataStore.put(key, record.toByteString()));
  }

  /** Watermarks follow from the segments, so a restore can do without their latest values. */
  private boolean movesOnlyWatermarks(StoredRecord record) {
    return record.hasHead()
        && record.getHead().toBuilder()
            .clearWatermarksByTaskType()
            .build()
            .equals(
                table(record.getTable()).head().toBuilder().clearWatermarksByTaskType().build());
  }

  void remove(StoredRecord.Builder record) {
    state = state.without(record.build());
    erase(record);
  }

  /** For a record whose owner leaves the state in this transaction. */
  private void erase(StoredRecord.Builder record) {
    String key = StoredRecords.key(record.build());
    concernsRestore |= !StoredRecords.isOfTask(key);
    writes.put(key, MetadataStore.delete(key));
  }

  /** An id for a new record. */
  public String newId() {
    return ids.get().toString();
  }
}
