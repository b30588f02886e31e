package dev.cuvee.controller.catalog;

import static com.google.common.base.Preconditions.checkArgument;
import static dev.cuvee.controller.catalog.StoredRecords.record;
import static dev.cuvee.controller.catalog.StoredRecords.recordOf;

import com.google.common.collect.Range;
import dev.cuvee.controller.catalog.Committed.SubtaskChange;
import dev.cuvee.controller.metadata.MetadataStore;
import dev.cuvee.format.schema.Schema;
import dev.cuvee.format.table.SchemaJson;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.format.table.TableNames;
import dev.cuvee.proto.AutoCompactionRecord;
import dev.cuvee.proto.ClusterRecord;
import dev.cuvee.proto.DroppedTable;
import dev.cuvee.proto.JournalPage.Write;
import dev.cuvee.proto.LineageEntry;
import dev.cuvee.proto.LineageEntry.Cause;
import dev.cuvee.proto.Saving;
import dev.cuvee.proto.SchemaRecord;
import dev.cuvee.proto.SegmentRecord;
import dev.cuvee.proto.SourceRecord;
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
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Changes that are stored together or not at all. It does no I/O: it collects them as values, and
 * {@link #state} shows their effect at once. A method that throws has changed nothing.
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

  /** Adds or changes a schema, and with it the table of the same name, if there is one. */
  public void putSchema(Schema schema) {
    Optional<TableSnapshot> table = state.findTable(schema.name());
    if (table.isPresent()) {
      putTable(TableConfig.parse(table.get().config().json(), schema));
    } else {
      put(schemaRecord(schema));
    }
  }

  public void dropSchema(String name) {
    Schema schema =
        state
            .findSchema(name)
            .orElseThrow(() -> new NotFoundException("Schema %s not found".formatted(name)));
    if (state.findTable(name).isPresent()) {
      throw new ConflictException(
          "Cannot delete schema %s, as it is associated with table %s"
              .formatted(name, TableNames.typed(name)));
    }
    remove(schemaRecord(schema));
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
            .build();
    boolean sameWork = before.isPresent() && before.get().config().asksForSameWork(table);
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
    replace(tableName, change, "");
  }

  /** Completes the lineage entry {@code openEntryId}, or writes a new one if that is empty. */
  void replace(String tableName, Replacement change, String openEntryId) {
    TableSnapshot table = table(tableName);
    checkApplies(table, change);
    if (change.cause() == Cause.DELETE && change.from().size() == table.liveSegments().size()) {
      new Reversal(this, tableName).seal(Range.all());
    }
    if (change.from().isEmpty() && change.to().isEmpty()) {
      return;
    }
    replacements.add(change);
    if (!openEntryId.isEmpty()) {
      put(recordOf(table).setLineage(completedEntry(change).setId(openEntryId)));
    } else if (!change.from().isEmpty()) {
      put(recordOf(table).setLineage(completedEntry(change)));
    }
    for (SegmentRecord segment : change.to()) {
      put(recordOf(table).setSegment(segment.toBuilder().setPushMs(now.toEpochMilli())));
    }
    if (!change.subtask().isEmpty()) {
      addSaving(tableName, change.saving(), 1);
    }
    if (change.cause() == Cause.EXPIRE) {
      recordExpiry(table(tableName), change.from());
    }
    if (change.cause() != Cause.REPLACE) {
      forgetSourcesOf(table(tableName), change);
    }
    raiseVersion(
        table.name(),
        Stream.concat(change.from().stream(), change.to().stream())
            .mapToLong(SegmentRecord::getStartMs)
            .min()
            .orElseThrow());
  }

  /** Quarantines a segment for a problem, or without one releases it, if it is still live. */
  public void setQuarantine(String tableName, String file, Optional<String> problem) {
    TableSnapshot table = table(tableName);
    if (!table.isLive(file)) {
      return;
    }
    SegmentRecord before = table.segment(file).orElseThrow();
    SegmentRecord.Builder after = before.toBuilder();
    if (problem.isPresent() && !before.hasQuarantine()) {
      after.getQuarantineBuilder().setSinceMs(now.toEpochMilli());
    }
    problem.ifPresentOrElse(
        reason -> after.getQuarantineBuilder().setReason(reason), after::clearQuarantine);
    if (!after.build().equals(before)) {
      put(recordOf(table).setSegment(after));
      raiseVersion(table.name(), before.getStartMs());
    }
  }

  /** Removes the records of hidden segments. Their files may be deleted after the commit. */
  public void forgetSegments(String tableName, Collection<SegmentRecord> segments) {
    TableSnapshot table = table(tableName);
    for (SegmentRecord segment : segments) {
      if (table.isLive(segment.getFile())) {
        throw new ConflictException("Segment %s is live".formatted(segment.getName()));
      }
    }
    segments.forEach(segment -> remove(recordOf(table).setSegment(segment)));
  }

  /**
   * Forgets the segments that a lineage entry hides. The records of a subtask's inputs are put by,
   * so that it can be undone from the trash.
   */
  public void retireHidden(String tableName, LineageEntry entry) {
    TableSnapshot table = table(tableName);
    List<SegmentRecord> hidden = table.hiddenBy(entry);
    forgetSegments(tableName, hidden);
    if (History.isRewrite(entry) && !entry.getSubtask().isEmpty() && !hidden.isEmpty()) {
      put(recordOf(table).setRetiredInputs(History.pack(entry.getId(), hidden)));
    }
  }

  /** For when the trash no longer has their files. */
  public void forgetRetiredInputs(String tableName, String entryId) {
    TableSnapshot table = table(tableName);
    table
        .history()
        .retiredInputs(entryId)
        .ifPresent(inputs -> remove(recordOf(table).setRetiredInputs(inputs)));
  }

  public void forgetPastRewrite(String tableName, String entryId) {
    TableSnapshot table = table(tableName);
    table
        .history()
        .pastRewrite(entryId)
        .ifPresent(entry -> remove(recordOf(table).setPastRewrite(entry)));
  }

  /**
   * Removes a lineage entry, if it exists; a completed rewrite passes into the history. The
   * segments that it hid must be forgotten first.
   */
  public void forgetLineage(String tableName, String entryId) {
    TableSnapshot table = table(tableName);
    Optional<LineageEntry> entry = table.lineageEntry(entryId);
    if (entry.isPresent()) {
      if (!table.hiddenBy(entry.get()).isEmpty()) {
        throw new ConflictException("Lineage entry %s still hides segments".formatted(entryId));
      }
      remove(recordOf(table).setLineage(entry.get()));
      if (History.isRewrite(entry.get()) && entry.get().getFromCount() > 0) {
        put(recordOf(table).setPastRewrite(entry.get()));
      }
    }
  }

  /** Changes a completed rewrite, be it in the lineage or past. */
  void updateRewrite(String tableName, LineageEntry.Builder rewrite) {
    TableSnapshot table = table(tableName);
    put(
        table.lineageEntry(rewrite.getId()).isPresent()
            ? recordOf(table).setLineage(rewrite)
            : recordOf(table).setPastRewrite(rewrite));
  }

  public void putSource(String tableName, SourceRecord source) {
    put(recordOf(table(tableName)).setSource(source));
  }

  public void forgetSource(String tableName, String sourceId) {
    TableSnapshot table = table(tableName);
    table.source(sourceId).ifPresent(source -> remove(recordOf(table).setSource(source)));
  }

  /** Stops files that were stored before this time from entering the table. */
  public void markSwept(String tableName, long beforeMs) {
    TableSnapshot table = table(tableName);
    putHead(
        table,
        table.head().toBuilder().setSweptBeforeMs(Math.max(beforeMs, table.sweptBeforeMs())));
  }

  /** Stops the segments that are hidden by now from becoming live again. */
  public void markPurged(String tableName) {
    TableSnapshot table = table(tableName);
    // An earlier leader's clock may have been ahead.
    long throughMs =
        Stream.concat(table.lineage().stream(), table.history().pastRewrites().stream())
            .mapToLong(LineageEntry::getTimestampMs)
            .reduce(Math.max(now.toEpochMilli(), table.purgedThroughMs()), Math::max);
    putHead(table, table.head().toBuilder().setPurgedThroughMs(throughMs));
  }

  /** Pins the records of the files whose rows these segments held before a purge replaced them. */
  public void markSourcesPurged(String tableName, List<SegmentRecord> replaced) {
    TableSnapshot table = table(tableName);
    Coverage merged = new Coverage(replaced.stream().filter(Coverage::isMerged).toList());
    Set<String> ownIds = new HashSet<>();
    replaced.forEach(segment -> ownIds.add(segment.getSourceId()));
    for (SourceRecord source : table.sources()) {
      if (!source.getPurged()
          && !table.isLive(source.getSegmentFile())
          && (ownIds.contains(source.getId()) || merged.overlaps(source))) {
        putSource(tableName, source.toBuilder().setPurged(true).build());
      }
    }
  }

  /** Changes only a segment's {@code examined} marks, which no reader depends on. */
  public void markExamined(String tableName, String file, List<String> marks) {
    TableSnapshot table = table(tableName);
    SegmentRecord.Builder segment = table.segment(file).orElseThrow().toBuilder();
    put(recordOf(table).setSegment(segment.clearExamined().addAllExamined(marks)));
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

  public void putAutoCompaction(AutoCompactionRecord config) {
    put(record().setAutoCompaction(config));
  }

  public void putTask(TaskRecord task) {
    if (state.findTask(task.getName()).isEmpty()) {
      Namesakes.rename(this, task.getName());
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
    return writes.values();
  }

  Committed committed(Duration writeTime) {
    return new Committed(writeTime, subtaskChanges, replacements);
  }

  private void recordExpiry(TableSnapshot table, List<SegmentRecord> expired) {
    long latestMs = expired.stream().mapToLong(SegmentRecord::getExpiryBasisMs).max().orElseThrow();
    if (!table.hasExpiredThrough(latestMs)) {
      putHead(table, table.head().toBuilder().setExpiredThroughMs(latestMs));
    }
  }

  /** {@code table} shows the change already. */
  private void forgetSourcesOf(TableSnapshot table, Replacement change) {
    change.from().forEach(segment -> forgetSource(table.name(), segment.getSourceId()));
    if (change.cause() == Cause.OVERWRITE) {
      return;
    }
    Coverage removed = new Coverage(change.from());
    Coverage kept = Coverage.ofMerged(table);
    List<SourceRecord> released = new ArrayList<>();
    for (SourceRecord source : table.sources()) {
      boolean emptied = table.liveSegments().isEmpty();
      // Without times there is no ingest --replace, so emptying the table stands for it.
      boolean affected =
          (source.getPurged()
                  ? emptied && !source.hasStartMs()
                  : emptied || removed.overlaps(source))
              || table.hasExpiredThrough(source.getEndMs());
      if (affected && !table.isLive(source.getSegmentFile()) && !kept.overlaps(source)) {
        forgetSource(table.name(), source.getId());
        released.add(source);
      }
    }
    new Reversal(this, table.name()).sealOver(released);
  }

  private static void checkApplies(TableSnapshot table, Replacement change) {
    Set<String> hiddenFiles = new HashSet<>();
    for (SegmentRecord segment : change.from()) {
      if (!table.isLive(segment.getFile()) || !hiddenFiles.add(segment.getFile())) {
        throw new ConflictException(
            "Segment %s of table %s was already replaced or deleted"
                .formatted(segment.getName(), table.name()));
      }
    }
    Set<String> names = new HashSet<>();
    Set<String> files = new HashSet<>();
    for (SegmentRecord segment : change.to()) {
      boolean nameTaken =
          table
              .liveSegmentNamed(segment.getName())
              .filter(holder -> !hiddenFiles.contains(holder.getFile()))
              .isPresent();
      if (nameTaken
          || !names.add(segment.getName())
          || !files.add(segment.getFile())
          || table.segment(segment.getFile()).isPresent()) {
        throw new ConflictException(
            "Table %s already has segment %s".formatted(table.name(), segment.getName()));
      }
    }
  }

  LineageEntry.Builder completedEntry(Replacement change) {
    LineageEntry.Builder entry = LineageEntry.newBuilder();
    change.times().ifPresent(entry::setTimes);
    if (!change.subtask().isEmpty()) {
      entry.setSaving(change.saving());
    }
    return entry
        .setId(newId())
        .setState(LineageEntry.State.COMPLETED)
        .setCause(change.cause())
        .setTimestampMs(now.toEpochMilli())
        .addAllFrom(Replacement.refs(change.from()))
        .addAllTo(Replacement.refs(change.to()))
        .setSubtask(change.subtask())
        .setReceipt(change.receipt());
  }

  /** The sign is -1 to take a saving back. */
  void addSaving(String name, Saving saving, int sign) {
    TableSnapshot table = table(name);
    Saving.Builder sum =
        Saving.newBuilder()
            .setRows(table.saving().getRows() + sign * saving.getRows())
            .setBytes(table.saving().getBytes() + sign * saving.getBytes());
    putHead(table, table.head().toBuilder().setSaving(sum));
  }

  void raiseVersion(String name, long changedFromMs) {
    if (tablesWithNewVersion.add(name)) {
      TableSnapshot table = table(name);
      putHead(table, table.head().toBuilder().setVersion(table.version() + 1));
    }
    changedFromMsByTable.merge(name, changedFromMs, Math::min);
  }

  private void putHead(TableSnapshot table, TableHead.Builder changed) {
    TableHead head = changed.build();
    if (!head.equals(table.head())) {
      put(recordOf(table).setHead(head));
    }
  }

  static StoredRecord.Builder schemaRecord(Schema schema) {
    return record()
        .setSchema(
            SchemaRecord.newBuilder().setName(schema.name()).setJson(SchemaJson.write(schema)));
  }

  void put(StoredRecord.Builder builder) {
    StoredRecord record = builder.build();
    state = state.with(record);
    String key = StoredRecords.key(record);
    writes.put(key, MetadataStore.put(key, record.toByteString()));
  }

  void remove(StoredRecord.Builder record) {
    state = state.without(record.build());
    erase(record);
  }

  /** For a record whose owner leaves the state in this transaction. */
  private void erase(StoredRecord.Builder record) {
    String key = StoredRecords.key(record.build());
    writes.put(key, MetadataStore.delete(key));
  }

  /** An id for a new record. */
  public String newId() {
    return ids.get().toString();
  }
}
