package dev.cuvee.controller.state.catalog;

import static dev.cuvee.controller.state.catalog.StoredRecords.record;
import static dev.cuvee.controller.state.catalog.StoredRecords.recordOf;

import com.google.common.collect.Iterables;
import dev.cuvee.controller.state.catalog.Committed.SubtaskChange;
import dev.cuvee.controller.state.zookeeper.MetadataStore;
import dev.cuvee.proto.AutoCompactionRecord;
import dev.cuvee.proto.CatalogIdentity;
import dev.cuvee.proto.ClusterRecord;
import dev.cuvee.proto.JournalEntry;
import dev.cuvee.proto.JournalPage.Write;
import dev.cuvee.proto.LineageEntry;
import dev.cuvee.proto.StoredRecord;
import dev.cuvee.proto.SubtaskRecord;
import dev.cuvee.proto.TableHead;
import dev.cuvee.proto.TaskRecord;
import dev.cuvee.proto.UndoRecord;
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

/**
 * Changes that are stored together or not at all. It does no I/O: it collects them as values, and
 * {@link #state} shows their effect at once. A method that throws has changed nothing.
 *
 * <p>Each kind of change to a table has a class that wraps the transaction: {@link
 * DefinitionWriter}, {@link HeadWriter}, {@link SwapWriter}, {@link LoadedFiles}, {@link
 * SegmentMarks}, {@link OutsideReplacements}, {@link HistoryRemoval}, {@link Reversal}, {@link
 * UndoHolds} and {@link IcebergWriter}.
 */
public final class Transaction {
  private final Instant now;
  private final Supplier<UUID> ids;
  private final Map<String, Write> writes = new LinkedHashMap<>();
  private final Set<String> tablesWithNewVersion = new HashSet<>();
  private final Map<String, Long> changedFromMsByTable = new LinkedHashMap<>();
  private final List<SubtaskChange> subtaskChanges = new ArrayList<>();
  private final List<SegmentSwap> swaps = new ArrayList<>();
  private CatalogState state;
  private boolean needsJournal;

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
    needsJournal |= nested.needsJournal;
    writes.putAll(nested.writes);
    tablesWithNewVersion.addAll(nested.tablesWithNewVersion);
    nested.changedFromMsByTable.forEach(this::outdateWatermarks);
    subtaskChanges.addAll(nested.subtaskChanges);
    swaps.addAll(nested.swaps);
  }

  /**
   * The one way in which live segments change, apart from a {@link Reversal}.
   *
   * @throws ConflictException if a segment to hide is not live, or a new one's name is taken
   */
  public void swap(String tableName, SegmentSwap swap) {
    new SwapWriter(this, tableName).apply(swap, "");
  }

  /** Changes a completed replacement, in the lineage or in the history. */
  void updateReplacement(String tableName, LineageEntry.Builder entry) {
    TableSnapshot table = table(tableName);
    put(
        table.lineageEntry(entry.getId()).isPresent()
            ? recordOf(table).setLineage(entry)
            : recordOf(table).setPastReplacement(entry));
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
      renameEarlierTask(task.getName());
    }
    put(record().setTask(task));
  }

  /**
   * A table's history outlives a task's record, so a new task may get a name that is still in use
   * there. This renames the earlier task to {@code NAME@MILLIS}, which no new task can be called.
   */
  private void renameEarlierTask(String task) {
    String earlier = task + "@" + now.toEpochMilli();
    for (TableSnapshot table : state.tables()) {
      for (LineageEntry entry : table.replacements().toList()) {
        if (entry.getSubtask().startsWith(task) && History.taskOf(entry).equals(task)) {
          String subtask = earlier + entry.getSubtask().substring(task.length());
          updateReplacement(table.name(), entry.toBuilder().setSubtask(subtask));
        }
      }
      Optional<UndoRecord> undo = table.history().undo(task);
      if (undo.isPresent()) {
        remove(recordOf(table).setUndo(undo.get()));
        put(recordOf(table).setUndo(undo.get().toBuilder().setTask(earlier)));
      }
    }
  }

  public void putSubtask(SubtaskRecord subtask) {
    TaskSnapshot task = state.task(subtask.getTask());
    task.subtask(subtask.getIndex())
        .ifPresent(before -> subtaskChanges.add(new SubtaskChange(task.type(), before, subtask)));
    put(record().setSubtask(subtask));
  }

  public void dropTask(String name) {
    TaskSnapshot task = state.task(name);
    task.subtasks().forEach(subtask -> removeStored(record().setSubtask(subtask)));
    remove(record().setTask(task.record()));
  }

  /** Adds the watermarks that follow from the changes, and returns all that must be stored. */
  Collection<Write> finish(WatermarkSource source) {
    changedFromMsByTable.forEach(
        (name, ms) -> new HeadWriter(this, name).updateWatermarks(source, ms));
    if (needsJournal && !state.identity().getId().isEmpty()) {
      putIdentity(
          state.identity().toBuilder().setSequence(state.identity().getSequence() + 1).build());
    }
    return writes.values();
  }

  void noteSwap(SegmentSwap swap) {
    swaps.add(swap);
  }

  Committed committed(Duration writeTime) {
    JournalEntry entry =
        needsJournal
            ? JournalEntry.newBuilder()
                .setSequence(state.identity().getSequence())
                .addAllWrites(
                    Iterables.filter(
                        writes.values(), write -> !StoredRecords.isOfTask(write.getKey())))
                .build()
            : null;
    return new Committed(writeTime, subtaskChanges, swaps, entry);
  }

  /** Gives the table a new version, at most once in a transaction. */
  void raiseVersion(String table, long changedFromMs) {
    if (tablesWithNewVersion.add(table)) {
      new HeadWriter(this, table).change(head -> head.setVersion(head.getVersion() + 1));
    }
    outdateWatermarks(table, changedFromMs);
  }

  /** Has {@link #finish} derive the table's watermarks again, from this time on. */
  void outdateWatermarks(String table, long changedFromMs) {
    changedFromMsByTable.merge(table, changedFromMs, Math::min);
  }

  /** For a table that this transaction drops. */
  void forgetChangesTo(String table) {
    tablesWithNewVersion.remove(table);
    changedFromMsByTable.remove(table);
  }

  void put(StoredRecord.Builder builder) {
    StoredRecord record = builder.build();
    String key = StoredRecords.key(record);
    needsJournal |= !StoredRecords.isOfTask(key) && !changesOnlyDerived(record);
    state = state.with(record);
    writes.put(key, MetadataStore.put(key, record.toByteString()));
  }

  /** Watermarks and Iceberg metadata follow from the segments, so a restore can do without them. */
  private boolean changesOnlyDerived(StoredRecord record) {
    return record.hasHead()
        && withoutDerived(record.getHead()).equals(withoutDerived(table(record.getTable()).head()));
  }

  private static TableHead withoutDerived(TableHead head) {
    return head.toBuilder().clearWatermarksByTaskType().clearIceberg().build();
  }

  void remove(StoredRecord.Builder record) {
    state = state.without(record.build());
    removeStored(record);
  }

  /**
   * Deletes a stored record but leaves it in the state, from which its table or task is being
   * removed.
   */
  void removeStored(StoredRecord.Builder record) {
    String key = StoredRecords.key(record.build());
    needsJournal |= !StoredRecords.isOfTask(key);
    writes.put(key, MetadataStore.delete(key));
  }

  /** An id for a new record. */
  public String newId() {
    return ids.get().toString();
  }
}
