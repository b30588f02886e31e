package dev.cuvee.controller.state.catalog;

import com.google.common.collect.Range;
import dev.cuvee.format.schema.Schema;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.format.table.TableNames;
import dev.cuvee.proto.LineageEntry;
import dev.cuvee.proto.LoadedFileRecord;
import dev.cuvee.proto.Saving;
import dev.cuvee.proto.SegmentRecord;
import dev.cuvee.proto.SegmentRef;
import dev.cuvee.proto.TableHead;
import dev.cuvee.proto.TableRecord;
import dev.cuvee.proto.TargetRecord;
import dev.cuvee.proto.UndoRecord;
import dev.cuvee.proto.Watermarks;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.stream.Stream;
import org.pcollections.HashTreePMap;
import org.pcollections.PMap;

/** One table at one version. It is immutable, and every collection is a view that costs nothing. */
public final class TableSnapshot {
  /** An earlier time more likely comes from a wrong unit than from old data. */
  private static final long EARLIEST_EXPIRING_MS =
      Instant.parse("1971-01-01T00:00:00Z").toEpochMilli();

  private record Identity(String name, TableRecord record, StoredDefinition<TableConfig> config) {}

  private final Identity identity;
  private final TableHead head;
  private final SegmentIndex segments;
  private final PMap<String, LineageEntry> lineage;
  private final LoadedFileIndex sources;
  private final PMap<String, TargetRecord> targets;
  private final History history;

  private TableSnapshot(
      Identity identity,
      TableHead head,
      SegmentIndex segments,
      PMap<String, LineageEntry> lineage,
      LoadedFileIndex sources,
      PMap<String, TargetRecord> targets,
      History history) {
    this.identity = identity;
    this.head = head;
    this.segments = segments;
    this.lineage = lineage;
    this.sources = sources;
    this.targets = targets;
    this.history = history;
  }

  static TableSnapshot empty(
      String name, TableRecord record, StoredDefinition<TableConfig> config) {
    return new TableSnapshot(
        new Identity(name, record, config),
        TableHead.getDefaultInstance(),
        SegmentIndex.EMPTY,
        HashTreePMap.empty(),
        LoadedFileIndex.EMPTY,
        HashTreePMap.empty(),
        History.EMPTY);
  }

  /** The raw name, such as {@code matches}. */
  public String name() {
    return identity.name();
  }

  /** Such as {@code matches_OFFLINE}. */
  public String nameWithType() {
    return TableNames.typed(name());
  }

  /** Tells this table from an earlier one of the same name. */
  public String id() {
    return identity.record().getId();
  }

  public Schema schema() {
    return config().schema();
  }

  /**
   * Throws a {@link ConflictException} if this release cannot use the stored config or schema, so
   * nothing acts on a guess. Code that visits every table asks {@link #hasUsableConfig} first.
   */
  public TableConfig config() {
    return identity.config().get();
  }

  public StoredDefinition<TableConfig> storedConfig() {
    return identity.config();
  }

  public boolean hasUsableConfig() {
    return identity.config().problem().isEmpty();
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
    return lineage.values();
  }

  public Optional<LineageEntry> lineageEntry(String id) {
    return Optional.ofNullable(lineage.get(id));
  }

  /** The segments that the entry hides and that retention has not yet forgotten. */
  public List<SegmentRecord> hiddenBy(LineageEntry entry) {
    return hiddenRefs(entry).stream().flatMap(ref -> segment(ref.getFile()).stream()).toList();
  }

  /** The input files that were loaded, in no order. */
  public Collection<LoadedFileRecord> loadedFiles() {
    return sources.all();
  }

  public Optional<LoadedFileRecord> loadedFile(String id) {
    return sources.withId(id);
  }

  public LoadedFileIndex loadedFileIndex() {
    return sources;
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

  /** The completed rewrites, in the lineage and past, in no order. */
  public Stream<LineageEntry> replacements() {
    return Stream.concat(
        lineage().stream().filter(History::isRewrite), history.pastReplacements().stream());
  }

  /** What the tasks' inputs had more than their outputs, but for those that were taken back. */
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
  public boolean hasExpiredThrough(long millis) {
    return head.hasExpiredThroughMs() && millis <= head.getExpiredThroughMs();
  }

  /**
   * How many sweeps have taken files. A writer notes it before storing a file, and must not publish
   * the file if it has changed since.
   */
  public long sweeps() {
    return head.getSweeps();
  }

  /** Whether a purge came after the swap, so that the segments it hides may hold purged rows. */
  public boolean wasPurgedAfter(LineageEntry swap) {
    if (swap.getVersion() > 0) {
      return swap.getVersion() <= head.getPurgedThroughVersion();
    }
    // An earlier release made the swap. It precedes our purges, and that release's go by the time.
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
        : edited.with(head.toBuilder().setVersion(next).setConfigVersion(next).build());
  }

  /** The table as it would be with the outputs in place of the inputs. Nothing is stored. */
  public TableSnapshot withSegmentsReplaced(
      List<SegmentRecord> inputs, List<SegmentRecord> outputs) {
    TableSnapshot changed = this;
    for (SegmentRecord input : inputs) {
      changed = changed.without(input);
    }
    for (SegmentRecord output : outputs) {
      changed = changed.with(output);
    }
    return changed;
  }

  TableRecord record() {
    return identity.record();
  }

  TableHead head() {
    return head;
  }

  TableSnapshot with(TableRecord record, StoredDefinition<TableConfig> config) {
    return new TableSnapshot(
        new Identity(name(), record, config), head, segments, lineage, sources, targets, history);
  }

  TableSnapshot with(History changed) {
    return new TableSnapshot(identity, head, segments, lineage, sources, targets, changed);
  }

  TableSnapshot with(TableHead changed) {
    return new TableSnapshot(identity, changed, segments, lineage, sources, targets, history);
  }

  /** For a table that is being loaded, and has its lineage but no segments or sources yet. */
  TableSnapshot filled(List<SegmentRecord> allSegments, List<LoadedFileRecord> allSources) {
    SegmentIndex index = SegmentIndex.of(allSegments, segments.hiders());
    return new TableSnapshot(
        identity, head, index, lineage, LoadedFileIndex.of(allSources), targets, history);
  }

  TableSnapshot with(SegmentRecord segment) {
    return new TableSnapshot(
        identity, head, segments.with(segment), lineage, sources, targets, history);
  }

  TableSnapshot with(LoadedFileRecord source) {
    return new TableSnapshot(
        identity, head, segments, lineage, sources.with(source), targets, history);
  }

  /** Hides before it reveals, so that a name never belongs to two live segments on the way. */
  TableSnapshot with(LineageEntry entry) {
    SegmentIndex changed = addHiders(segments, entry, 1);
    LineageEntry before = lineage.get(entry.getId());
    if (before != null) {
      changed = addHiders(changed, before, -1);
    }
    return new TableSnapshot(
        identity, head, changed, lineage.plus(entry.getId(), entry), sources, targets, history);
  }

  TableSnapshot with(TargetRecord target) {
    return new TableSnapshot(
        identity,
        head,
        segments,
        lineage,
        sources,
        targets.plus(target.getName(), target),
        history);
  }

  TableSnapshot without(TargetRecord target) {
    return new TableSnapshot(
        identity, head, segments, lineage, sources, targets.minus(target.getName()), history);
  }

  TableSnapshot without(SegmentRecord segment) {
    return new TableSnapshot(
        identity, head, segments.without(segment.getFile()), lineage, sources, targets, history);
  }

  TableSnapshot without(LoadedFileRecord source) {
    return new TableSnapshot(
        identity, head, segments, lineage, sources.without(source.getId()), targets, history);
  }

  TableSnapshot without(LineageEntry entry) {
    return new TableSnapshot(
        identity,
        head,
        addHiders(segments, entry, -1),
        lineage.minus(entry.getId()),
        sources,
        targets,
        history);
  }

  private static SegmentIndex addHiders(SegmentIndex index, LineageEntry entry, int added) {
    SegmentIndex changed = index;
    for (SegmentRef ref : hiddenRefs(entry)) {
      changed = changed.withHiders(ref.getFile(), added);
    }
    return changed;
  }

  /** The stored files that the entry hides. A target that was only announced has none. */
  public static List<SegmentRef> hiddenRefs(LineageEntry entry) {
    return entry.getState() == LineageEntry.State.COMPLETED
        ? entry.getFromList()
        : entry.getToList().stream().filter(target -> !target.getFile().isEmpty()).toList();
  }
}
