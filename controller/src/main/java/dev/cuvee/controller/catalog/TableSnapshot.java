package dev.cuvee.controller.catalog;

import dev.cuvee.format.schema.Schema;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.format.table.TableNames;
import dev.cuvee.proto.LineageEntry;
import dev.cuvee.proto.SegmentRecord;
import dev.cuvee.proto.SegmentRef;
import dev.cuvee.proto.SourceRecord;
import dev.cuvee.proto.TableHead;
import dev.cuvee.proto.TableRecord;
import dev.cuvee.proto.Watermarks;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import org.pcollections.HashTreePMap;
import org.pcollections.PMap;

/** One table at one version. It is immutable, and every collection is a view that costs nothing. */
public final class TableSnapshot {
  private record Identity(TableRecord record, TableConfig config) {}

  private final Identity identity;
  private final TableHead head;
  private final SegmentIndex segments;
  private final PMap<String, LineageEntry> lineage;
  private final PMap<String, SourceRecord> sources;

  private TableSnapshot(
      Identity identity,
      TableHead head,
      SegmentIndex segments,
      PMap<String, LineageEntry> lineage,
      PMap<String, SourceRecord> sources) {
    this.identity = identity;
    this.head = head;
    this.segments = segments;
    this.lineage = lineage;
    this.sources = sources;
  }

  static TableSnapshot empty(TableRecord record, TableConfig config) {
    return new TableSnapshot(
        new Identity(record, config),
        TableHead.getDefaultInstance(),
        SegmentIndex.EMPTY,
        HashTreePMap.empty(),
        HashTreePMap.empty());
  }

  /** The raw name, such as {@code matches}. */
  public String name() {
    return config().name();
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

  public TableConfig config() {
    return identity.config();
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
  public Collection<SourceRecord> sources() {
    return sources.values();
  }

  public Optional<SourceRecord> source(String id) {
    return Optional.ofNullable(sources.get(id));
  }

  /** Milliseconds by level. It is empty until the task type is first scheduled for the table. */
  public Map<String, Long> watermarks(String taskType) {
    return head.getWatermarksByTaskTypeOrDefault(taskType, Watermarks.getDefaultInstance())
        .getMsByLevelMap();
  }

  TableRecord record() {
    return identity.record();
  }

  TableHead head() {
    return head;
  }

  TableSnapshot with(TableRecord record, TableConfig config) {
    return new TableSnapshot(new Identity(record, config), head, segments, lineage, sources);
  }

  TableSnapshot with(TableHead changed) {
    return new TableSnapshot(identity, changed, segments, lineage, sources);
  }

  TableSnapshot with(SegmentRecord segment) {
    return new TableSnapshot(identity, head, segments.with(segment), lineage, sources);
  }

  TableSnapshot with(SourceRecord source) {
    return new TableSnapshot(
        identity, head, segments, lineage, sources.plus(source.getId(), source));
  }

  /** Hides before it reveals, so that a name never belongs to two live segments on the way. */
  TableSnapshot with(LineageEntry entry) {
    SegmentIndex changed = addHiders(segments, entry, 1);
    LineageEntry before = lineage.get(entry.getId());
    if (before != null) {
      changed = addHiders(changed, before, -1);
    }
    return new TableSnapshot(identity, head, changed, lineage.plus(entry.getId(), entry), sources);
  }

  TableSnapshot without(SegmentRecord segment) {
    return new TableSnapshot(identity, head, segments.without(segment.getFile()), lineage, sources);
  }

  TableSnapshot without(SourceRecord source) {
    return new TableSnapshot(identity, head, segments, lineage, sources.minus(source.getId()));
  }

  TableSnapshot without(LineageEntry entry) {
    return new TableSnapshot(
        identity, head, addHiders(segments, entry, -1), lineage.minus(entry.getId()), sources);
  }

  private static SegmentIndex addHiders(SegmentIndex index, LineageEntry entry, int added) {
    SegmentIndex changed = index;
    for (SegmentRef ref : hiddenRefs(entry)) {
      changed = changed.withHiders(ref.getFile(), added);
    }
    return changed;
  }

  private static List<SegmentRef> hiddenRefs(LineageEntry entry) {
    return entry.getState() == LineageEntry.State.COMPLETED
        ? entry.getFromList()
        : entry.getToList();
  }
}
