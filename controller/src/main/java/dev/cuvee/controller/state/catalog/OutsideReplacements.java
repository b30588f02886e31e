package dev.cuvee.controller.state.catalog;

import static dev.cuvee.controller.state.catalog.StoredRecords.recordOf;
import static java.util.stream.Collectors.toSet;

import dev.cuvee.format.InvalidInputException;
import dev.cuvee.proto.LineageEntry;
import dev.cuvee.proto.LineageEntry.Cause;
import dev.cuvee.proto.LineageEntry.State;
import dev.cuvee.proto.LoadedFileRecord;
import dev.cuvee.proto.SegmentRecord;
import dev.cuvee.proto.SegmentRef;
import dev.cuvee.proto.TargetRecord;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * One table's replacements in three steps: announce, upload, end. An upload waits in its target's
 * record, where no reader looks, and the end is an ordinary {@link Transaction#swap}. An open
 * replacement locks nothing, so whatever changes one of its sources first wins.
 */
public final class OutsideReplacements {
  private final Transaction tx;
  private final String tableName;

  public OutsideReplacements(Transaction tx, String tableName) {
    this.tx = tx;
    this.tableName = tx.table(tableName).name();
  }

  /**
   * Opens a lineage entry and returns its id.
   *
   * @param force revert the open entries that share a source or a target with this one
   */
  public String start(Set<String> from, Set<String> to, boolean force) {
    if (from.isEmpty() && to.isEmpty()) {
      throw new InvalidInputException("segmentsFrom and segmentsTo are both empty");
    }
    List<SegmentRecord> sources = from.stream().map(this::liveSource).toList();
    to.forEach(name -> checkNameIsFree(name, "segmentsTo"));
    for (LineageEntry rival : openEntries()) {
      if (namesAny(rival.getFromList(), from) || namesAny(rival.getToList(), to)) {
        if (!force) {
          throw new ConflictException(
              "Lineage entry %s is in progress on some of these segments; end or revert it, or add forceCleanup=true"
                  .formatted(rival.getId()));
        }
        abandon(rival);
      }
    }
    String id = tx.newId();
    LineageEntry.Builder entry =
        LineageEntry.newBuilder().setId(id).addAllFrom(SegmentSwap.refs(sources));
    for (String name : to) {
      entry.addTo(SegmentRef.newBuilder().setName(name));
      putEmptyTarget(name, id);
    }
    putEntry(entry, State.IN_PROGRESS);
    return id;
  }

  /** Keeps an upload for the end of its replacement, in place of an earlier one of its name. */
  public void stage(SegmentRecord segment, LoadedFileRecord source) {
    TargetRecord target = table().target(segment.getName()).orElseThrow();
    if (table()
        .lineageEntry(target.getLineageId())
        .filter(e -> e.getState() == State.IN_PROGRESS)
        .isEmpty()) {
      throw new ConflictException(
          "Segment %s was announced for lineage entry %s, which is over. Name it in a new startReplaceSegments call, or use another name"
              .formatted(target.getName(), target.getLineageId()));
    }
    discardUploads(List.of(target));
    tx.put(
        recordOf(table()).setTarget(target.toBuilder().setSegment(segment).setLoadedFile(source)));
  }

  /**
   * Swaps the sources for the targets. A repeat changes nothing.
   *
   * @param only the targets to keep; empty for all
   */
  public void end(String id, Set<String> only) {
    LineageEntry entry = entry(id);
    if (entry.getState() == State.COMPLETED) {
      return;
    }
    checkNotReverted(entry);
    for (String name : only) {
      if (table().target(name).filter(target -> target.getLineageId().equals(id)).isEmpty()) {
        throw new InvalidInputException(
            "Segment %s from 'segmentsTo' is not a target of lineage entry %s".formatted(name, id));
      }
    }
    List<SegmentRecord> sources =
        stillLive(entry.getFromList(), "revert this entry and start again");
    List<SegmentRecord> added = new ArrayList<>();
    List<TargetRecord> dropped = new ArrayList<>();
    for (TargetRecord target : targetsOf(entry)) {
      if (only.isEmpty() || only.contains(target.getName())) {
        SegmentRecord.Builder segment = take(target);
        if (!sources.isEmpty()) {

          segment.setMadeFromOthers(true);
        }
        added.add(segment.build());
      } else {
        dropped.add(target);
      }
    }
    discardUploads(dropped);
    new SwapWriter(tx, tableName).apply(new SegmentSwap(Cause.REPLACE, sources, added, "", ""), id);
  }

  /** Takes back a replacement or a merge. One that is in progress needs {@code force}. */
  public void revert(String id, boolean force) {
    LineageEntry entry = entry(id);
    checkNotReverted(entry);
    if (entry.getState() == State.COMPLETED) {
      swapBack(entry);
    } else if (force) {
      abandon(entry);
    } else {
      throw new ConflictException(
          "Lineage entry %s is in progress; add forceRevert=true to revert it".formatted(id));
    }
  }

  /** Reverts the entries that were opened at or before this time and are still in progress. */
  public void abandonThrough(long millis) {
    openEntries().stream().filter(entry -> entry.getTimestampMs() <= millis).forEach(this::abandon);
  }

  /** Reverts the entries in progress that have lost a source, so that their uploads can go. */
  public void abandonOutdated() {
    for (LineageEntry entry : openEntries()) {
      if (!entry.getFromList().stream().allMatch(source -> table().isLive(source.getFile()))) {
        abandon(entry);
      }
    }
  }

  private void abandon(LineageEntry entry) {
    discardUploads(targetsOf(entry));
    putEntry(entry.toBuilder(), State.REVERTED);
  }

  private void swapBack(LineageEntry entry) {
    List<SegmentRecord> outputs = stillLive(entry.getToList(), "this entry cannot be reverted");
    Set<String> leaving = outputs.stream().map(SegmentRecord::getFile).collect(toSet());
    List<SegmentRecord> sources = table().hiddenBy(entry);
    Optional<String> obstacle =
        sources.size() < entry.getFromCount()
            ? Optional.of("Its segments were cleaned up after replacedSegmentsRetentionPeriod")
            : new UndoBlockers(table()).whyBlocked(entry, sources, leaving::contains);
    if (obstacle.isPresent()) {
      throw new ConflictException(obstacle.get() + ", so this entry cannot be reverted");
    }
    new Reversal(tx, tableName).takeBack(List.of(entry), Map.of());
    for (SegmentRecord output : outputs) {
      new LoadedFiles(tx, tableName).forget(output.getLoadedFileId());
      if (!output.hasMerge()) {
        putEmptyTarget(output.getName(), entry.getId());
      }
    }
  }

  private SegmentRecord.Builder take(TargetRecord target) {
    if (!target.hasSegment()) {
      throw new ConflictException(
          "Segment %s from 'segmentsTo' has not been uploaded".formatted(target.getName()));
    }
    tx.remove(recordOf(table()).setTarget(target));
    new LoadedFiles(tx, tableName).put(target.getLoadedFile());
    return target.getSegment().toBuilder();
  }

  /** Enters the uploads as deleted segments, whose files retention then moves. */
  private void discardUploads(List<TargetRecord> targets) {
    List<TargetRecord> filled = targets.stream().filter(TargetRecord::hasSegment).toList();
    if (!filled.isEmpty()) {
      SegmentSwap deletion =
          SegmentSwap.delete(filled.stream().map(TargetRecord::getSegment).toList());
      tx.put(recordOf(table()).setLineage(new SwapWriter(tx, tableName).completedEntry(deletion)));
      filled.forEach(target -> putEmptyTarget(target.getName(), target.getLineageId()));
    }
  }

  private SegmentRecord liveSource(String name) {
    return table()
        .liveSegmentNamed(name)
        .orElseThrow(
            () ->
                new NotFoundException(
                    "Segment %s from 'segmentsFrom' does not exist in table %s, or was already replaced"
                        .formatted(name, table().nameWithType())));
  }

  private List<SegmentRecord> stillLive(List<SegmentRef> segments, String consequence) {
    for (SegmentRef segment : segments) {
      if (!table().isLive(segment.getFile())) {
        throw new ConflictException(
            "Segment %s has since been merged, replaced or deleted; %s"
                .formatted(segment.getName(), consequence));
      }
    }
    return segments.stream().map(ref -> table().segment(ref.getFile()).orElseThrow()).toList();
  }

  private void checkNameIsFree(String name, String list) {
    if (table().liveSegmentNamed(name).isPresent()) {
      throw new ConflictException(
          "Segment %s from '%s' exists in table %s".formatted(name, list, table().nameWithType()));
    }
  }

  private static void checkNotReverted(LineageEntry entry) {
    if (entry.getState() == State.REVERTED) {
      throw new ConflictException("Lineage entry %s was reverted".formatted(entry.getId()));
    }
  }

  private static boolean namesAny(List<SegmentRef> segments, Set<String> names) {
    return segments.stream().anyMatch(segment -> names.contains(segment.getName()));
  }

  private LineageEntry entry(String id) {
    return table()
        .lineageEntry(id)
        .filter(entry -> entry.getCause() == Cause.REPLACE)
        .orElseThrow(
            () ->
                new NotFoundException(
                    "Table %s has no lineage entry %s".formatted(table().nameWithType(), id)));
  }

  private List<LineageEntry> openEntries() {
    return table().lineage().stream().filter(e -> e.getState() == State.IN_PROGRESS).toList();
  }

  private List<TargetRecord> targetsOf(LineageEntry open) {
    return open.getToList().stream()
        .map(ref -> table().target(ref.getName()).orElseThrow())
        .toList();
  }

  private void putEntry(LineageEntry.Builder entry, State state) {
    tx.put(
        recordOf(table())
            .setLineage(entry.setState(state).setTimestampMs(tx.now().toEpochMilli())));
  }

  private void putEmptyTarget(String name, String entryId) {
    tx.put(
        recordOf(table()).setTarget(TargetRecord.newBuilder().setName(name).setLineageId(entryId)));
  }

  private TableSnapshot table() {
    return tx.table(tableName);
  }
}
