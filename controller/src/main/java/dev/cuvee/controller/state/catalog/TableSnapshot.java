package dev.cuvee.controller.state.catalog;

import com.google.common.collect.Range;
import dev.cuvee.format.schema.Schema;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.format.table.TableNames;
import dev.cuvee.proto.IcebergState;
import dev.cuvee.proto.LineageEntry;
import dev.cuvee.proto.LoadedFileRecord;
import dev.cuvee.proto.Saving;
import dev.cuvee.proto.SegmentRecord;
import dev.cuvee.proto.SegmentRef;
import dev.cuvee.proto.StoredRecord;
import dev.cuvee.proto.TableHead;
import dev.cuvee.proto.TableRecord;
import dev.cuvee.proto.TargetRecord;
import dev.cuvee.proto.UndoRecord;
import dev.cuvee.proto.Watermarks;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.stream.Stream;
import org.pcollections.HashTreePMap;
import org.pcollections.PMap;

/** One table at one version. It is immutable, and its collections are views rather than copies. */
public final class TableSnapshot {
  /**
   * Segments before this never expire: their times more likely have a wrong unit than such an age.
   */
  private static final long EARLIEST_EXPIRING_MS =
      Instant.parse("1971-01-01T00:00:00Z").toEpochMilli();

  private record Definition(
      String name, TableRecord record, StoredDefinition<TableConfig> config) {}

  private final Definition definition;
  private final TableHead head;
  private final SegmentIndex segments;
  private final LoadedFileIndex loadedFiles;
  private final PMap<String, TargetRecord> targets;
  private final History history;

  private TableSnapshot(
      Definition definition,
      TableHead head,
      SegmentIndex segments,
      LoadedFileIndex loadedFiles,
      PMap<String, TargetRecord> targets,
      History history) {
    this.definition = definition;
    this.head = head;
    this.segments = segments;
    this.loadedFiles = loadedFiles;
    this.targets = targets;
    this.history = history;
  }

  static TableSnapshot empty(
      String name, TableRecord record, StoredDefinition<TableConfig> config) {
    return new TableSnapshot(
        new Definition(name, record, config),
        TableHead.getDefaultInstance(),
        SegmentIndex.EMPTY,
        LoadedFileIndex.EMPTY,
        HashTreePMap.empty(),
        History.EMPTY);
  }

  /** The raw name, such as {@code matches}. */
  public String name() {
    return definition.name();
  }

  /** Such as {@code matches_OFFLINE}. */
  public String nameWithType() {
    return TableNames.typed(name());
  }

  /** Tells this table from an earlier one of the same name. */
  public String id() {
    return definition.record().getId();
  }

  public Schema schema() {
    return config().schema();
  }

  /**
   * Throws a {@link ConflictException} if this release cannot use the stored config or schema, so
   * nothing acts on a guess. Code that visits every table asks {@link #hasUsableConfig} first.
   */
  public TableConfig config() {
    return definition.config().get();
  }

  public StoredDefinition<TableConfig> storedConfig() {
    return definition.config();
  }

  public boolean hasUsableConfig() {
    return definition.config().problem().isEmpty();
  }

  public boolean isAttached() {
    return hasUsableConfig() && config().isAttached();
  }

  /** Refuses what needs the table's rows to be in the deep store. */
  public TableSnapshot requireOwn() {
    if (isAttached()) {
      throw new ConflictException(
          "Table %s is an attached Iceberg table. Cuvée only compacts it; read and write its rows through its own catalog"
              .formatted(name()));
    }
    return this;
  }

  /** An attached table with its catalog's files as segments. Nothing is stored. */
  public TableSnapshot mirroring(List<SegmentRecord> files, long filesVersion) {
    return new TableSnapshot(
        definition,
        head.toBuilder().setVersion(filesVersion).build(),
        segments.withOnly(files),
        loadedFiles,
        targets,
        history);
  }

  /** Whether work that was planned under the table's config is right under the edited one. */
  boolean asksForSameWork(TableConfig edited) {
    return hasUsableConfig() && config().asksForSameWork(edited);
  }

  /** Rises with each change to the live segments, the schema or the config. */
  public long version() {
    return head.getVersion();
  }

  /** The version at which the schema or the config last changed. */
  public long configVersion() {
    return head.getConfigVersion();
  }

  /** What a reader sees, in order of start, end and name. */
  public NavigableSet<SegmentRecord> liveSegments() {
    return segments.live();
  }

  /** The live segments whose files are known to be damaged or missing, in the same order. */
  public NavigableSet<SegmentRecord> quarantined() {
    return segments.quarantined();
  }

  /** No two live segments have the same name. */
  public Optional<SegmentRecord> liveSegmentNamed(String name) {
    return Optional.ofNullable(segments.liveByName().get(name));
  }

  public boolean isLive(String file) {
    return segments.isLive(file);
  }

  /** Finds a live segment by its file. */
  public Optional<SegmentRecord> liveSegment(String file) {
    return isLive(file) ? segment(file) : Optional.empty();
  }

  /** The live and the hidden ones, in no order. */
  public Collection<SegmentRecord> allSegments() {
    return segments.byFile().values();
  }

  /** Finds a live or hidden segment by its file. */
  public Optional<SegmentRecord> segment(String file) {
    return Optional.ofNullable(segments.byFile().get(file));
  }

  /** In no order. */
  public Collection<LineageEntry> lineage() {
    return segments.lineage().values();
  }

  public Optional<LineageEntry> lineageEntry(String id) {
    return Optional.ofNullable(segments.lineage().get(id));
  }

  /** The segments that the entry hides and that retention has not yet retired. */
  public List<SegmentRecord> hiddenBy(LineageEntry entry) {
    return hiddenRefs(entry).stream().flatMap(ref -> segment(ref.getFile()).stream()).toList();
  }

  /** The input files that were loaded, in no order. */
  public Collection<LoadedFileRecord> loadedFiles() {
    return loadedFiles.all();
  }

  public Optional<LoadedFileRecord> loadedFile(String id) {
    return loadedFiles.withId(id);
  }

  public LoadedFileIndex loadedFileIndex() {
    return loadedFiles;
  }

  /** The names that outside writers announced, and whose replacements have not completed. */
  public Collection<TargetRecord> targets() {
    return targets.values();
  }

  public Optional<TargetRecord> target(String name) {
    return Optional.ofNullable(targets.get(name));
  }

  public History history() {
    return history;
  }

  /** The completed replacements, from both the lineage and the history, in no order. */
  public Stream<LineageEntry> replacements() {
    return Stream.concat(
        lineage().stream().filter(History::isCompletedReplacement),
        history.pastReplacements().stream());
  }

  /** For each file that a completed replacement made, that replacement. It walks all of them. */
  public Map<String, LineageEntry> replacementsByOutputFile() {
    Map<String, LineageEntry> makers = new HashMap<>();
    replacements()
        .forEach(entry -> entry.getToList().forEach(to -> makers.put(to.getFile(), entry)));
    return makers;
  }

  /** The rows and bytes that tasks have saved, not counting the tasks that were undone. */
  public Saving saving() {
    return head.getSaving();
  }

  /** The undone tasks whose times are kept from being merged again, in order of name. */
  public List<UndoRecord> holds() {
    return history.undos().stream()
        .filter(undo -> undo.getHeldCount() > 0 && undo.getConfigVersion() == configVersion())
        .toList();
  }

  /** Whether the segment's newest row is older than the table keeps rows. */
  public boolean isPastRetention(SegmentRecord segment, Instant now) {
    return segment.getExpiryBasisMs() >= EARLIEST_EXPIRING_MS
        && segment.getExpiryBasisMs() < keptFromMs(now);
  }

  private long keptFromMs(Instant now) {
    Duration kept = config().retention().rows();
    return kept == null || config().ingestion().refresh()
        ? Long.MIN_VALUE
        : now.toEpochMilli() - kept.toMillis();
  }

  /** The times that are past the retention, and whose rows it has already removed. */
  public Range<Long> expiredTimes(Instant now) {
    long removedUntilMs = head.hasExpiredThroughMs() ? head.getExpiredThroughMs() + 1 : 0;
    long untilMs = Math.min(removedUntilMs, keptFromMs(now));
    return Range.closedOpen(EARLIEST_EXPIRING_MS, Math.max(EARLIEST_EXPIRING_MS, untilMs));
  }

  /** Whether retention has removed rows as recent as this. */
  boolean hasExpiredThrough(long millis) {
    return head.hasExpiredThroughMs() && millis <= head.getExpiredThroughMs();
  }

  /**
   * How many times retention has swept orphaned files. A writer reads this before it stores a file.
   * If the count has changed when it publishes the file, a sweep may have taken the file.
   */
  public long sweeps() {
    return head.getSweeps();
  }

  /** From this version on, the table's past is complete in its records and in its folder. */
  public long retiredThroughVersion() {
    return head.getRetiredThroughVersion();
  }

  /** When the table reached {@link #retiredThroughVersion}. */
  public long retiredThroughMs() {
    return head.getRetiredThroughMs();
  }

  /** Empty until an Iceberg reader first loads the table. */
  public Optional<IcebergState> iceberg() {
    return head.hasIceberg() ? Optional.of(head.getIceberg()) : Optional.empty();
  }

  /** Whether a purge came after the swap, so that the segments it hides may hold purged rows. */
  public boolean wasPurgedAfter(LineageEntry swap) {
    if (swap.getVersion() > 0) {
      return swap.getVersion() <= head.getPurgedThroughVersion();
    }
    // The swap has no version, so an earlier release made it. It is older than any purge that has a
    // version. That release's own purges are compared by time.
    return head.getPurgedThroughVersion() > 0 || swap.getTimestampMs() <= head.getPurgedThroughMs();
  }

  /** Milliseconds by level. It is empty until the task type is first scheduled for the table. */
  public Map<String, Long> watermarks(String taskType) {
    return head.getWatermarksByTaskTypeOrDefault(taskType, Watermarks.getDefaultInstance())
        .getMsByLevelMap();
  }

  /** The table as it would be once this config and its schema were saved. Nothing is stored. */
  public TableSnapshot withConfig(TableConfig config) {
    TableSnapshot edited =
        with(
            record().toBuilder().setConfigJson(config.json()).build(),
            StoredDefinition.usable(config.json(), config));
    long next = version() + 1;
    return asksForSameWork(config)
        ? edited
        : edited.with(
            StoredRecords.record()
                .setHead(head.toBuilder().setVersion(next).setConfigVersion(next))
                .build());
  }

  /** The table as it would be with the outputs in place of the inputs. Nothing is stored. */
  public TableSnapshot withSegmentsReplaced(
      List<SegmentRecord> inputs, List<SegmentRecord> outputs) {
    SegmentIndex changed = segments;
    for (SegmentRecord input : inputs) {
      changed = changed.without(input);
    }
    for (SegmentRecord output : outputs) {
      changed = changed.with(output);
    }
    return new TableSnapshot(definition, head, changed, loadedFiles, targets, history);
  }

  TableRecord record() {
    return definition.record();
  }

  TableHead head() {
    return head;
  }

  TableSnapshot with(TableRecord record, StoredDefinition<TableConfig> config) {
    return new TableSnapshot(
        new Definition(name(), record, config), head, segments, loadedFiles, targets, history);
  }

  /** Adds or changes a record of any kind that a table owns, other than its config. */
  TableSnapshot with(StoredRecord record) {
    return new TableSnapshot(
        definition,
        record.hasHead() ? record.getHead() : head,
        segments.with(record),
        record.hasLoadedFile() ? loadedFiles.with(record.getLoadedFile()) : loadedFiles,
        record.hasTarget()
            ? targets.plus(record.getTarget().getName(), record.getTarget())
            : targets,
        history.with(record));
  }

  TableSnapshot without(StoredRecord record) {
    return new TableSnapshot(
        definition,
        head,
        segments.without(record),
        record.hasLoadedFile() ? loadedFiles.without(record.getLoadedFile().getId()) : loadedFiles,
        record.hasTarget() ? targets.minus(record.getTarget().getName()) : targets,
        history.without(record));
  }

  /** For a table that is being read from storage, and has all its other records already. */
  TableSnapshot withInitial(List<SegmentRecord> all, List<LoadedFileRecord> files) {
    return new TableSnapshot(
        definition, head, segments.withOnly(all), LoadedFileIndex.of(files), targets, history);
  }

  /** The stored files that the entry hides. */
  public static List<SegmentRef> hiddenRefs(LineageEntry entry) {
    // An output that an outside writer has only announced has no file.
    return entry.getState() == LineageEntry.State.COMPLETED
        ? entry.getFromList()
        : entry.getToList().stream().filter(output -> !output.getFile().isEmpty()).toList();
  }
}
