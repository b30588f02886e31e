package dev.cuvee.controller.state.catalog;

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
 * The replacements that an outside writer makes in three calls: start, upload and end. It first
 * announces its inputs and the names of its outputs, which are the <em>targets</em>. An upload
 * waits in its target's record, where no reader looks. The end is an ordinary {@link
 * Transaction#swap}. An open replacement locks nothing, so it fails if one of its inputs is
 * replaced first.
 */
public final class OutsideReplacements extends TableWriter {
  public OutsideReplacements(Transaction tx, String tableName) {
    super(tx, tableName);
  }

  /**
   * Opens a lineage entry and returns its id.
   *
   * @param force revert the open entries that share an input or a target with this one
   */
  public String start(Set<String> from, Set<String> to, boolean force) {
    if (from.isEmpty() && to.isEmpty()) {
      throw new InvalidInputException("segmentsFrom and segmentsTo are both empty");
    }
    List<SegmentRecord> inputs = from.stream().map(this::liveInput).toList();
    to.forEach(this::checkNameIsFree);
    for (LineageEntry other : openEntries()) {
      if (namesAny(other.getFromList(), from) || namesAny(other.getToList(), to)) {
        if (!force) {
          throw new ConflictException(
              "Lineage entry %s is in progress on some of these segments; end or revert it, or add forceCleanup=true"
                  .formatted(other.getId()));
        }
        abandon(other);
      }
    }
    String id = tx.newId();
    LineageEntry.Builder entry =
        LineageEntry.newBuilder().setId(id).addAllFrom(SegmentSwap.refs(inputs));
    for (String name : to) {
      entry.addTo(SegmentRef.newBuilder().setName(name));
      putEmptyTarget(name, id);
    }
    putEntry(entry, State.IN_PROGRESS);
    return id;
  }

  /** Keeps an upload for the end of its replacement, in place of an earlier one of its name. */
  public void stage(SegmentRecord segment, LoadedFileRecord loadedFile) {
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
    tx.put(record().setTarget(target.toBuilder().setSegment(segment).setLoadedFile(loadedFile)));
  }

  /**
   * Swaps the inputs for the targets. A repeat changes nothing.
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
    List<SegmentRecord> inputs =
        stillLive(entry.getFromList(), "revert this entry and start again");
    List<SegmentRecord> added = new ArrayList<>();
    List<TargetRecord> dropped = new ArrayList<>();
    for (TargetRecord target : targetsOf(entry)) {
      if (only.isEmpty() || only.contains(target.getName())) {
        SegmentRecord.Builder segment = publishUpload(target);
        if (!inputs.isEmpty()) {

          segment.setMadeFromOthers(true);
        }
        added.add(segment.build());
      } else {
        dropped.add(target);
      }
    }
    discardUploads(dropped);
    new SwapWriter(tx, tableName).apply(SegmentSwap.replace(inputs, added), id);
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

  /**
   * Reverts the entries in progress that have lost an input, so that their uploads can be deleted.
   */
  public void abandonOutdated() {
    for (LineageEntry entry : openEntries()) {
      if (!entry.getFromList().stream().allMatch(input -> table().isLive(input.getFile()))) {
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
    List<SegmentRecord> inputs = table().hiddenBy(entry);
    Optional<String> blocker =
        inputs.size() < entry.getFromCount()
            ? Optional.of("Its segments were cleaned up after replacedSegmentsRetentionPeriod")
            : new UndoBlockers(table()).whyBlocked(entry, inputs, leaving::contains);
    if (blocker.isPresent()) {
      throw new ConflictException(blocker.get() + ", so this entry cannot be reverted");
    }
    new Reversal(tx, tableName).takeBack(List.of(entry), Map.of());
    for (SegmentRecord output : outputs) {
      new LoadedFiles(tx, tableName).forget(output.getLoadedFileId());
      if (!output.hasMerge()) {
        putEmptyTarget(output.getName(), entry.getId());
      }
    }
  }

  private SegmentRecord.Builder publishUpload(TargetRecord target) {
    if (!target.hasSegment()) {
      throw new ConflictException(
          "Segment %s from 'segmentsTo' has not been uploaded".formatted(target.getName()));
    }
    tx.remove(record().setTarget(target));
    new LoadedFiles(tx, tableName).put(target.getLoadedFile());
    return target.getSegment().toBuilder();
  }

  /** Records the uploads as deleted segments, so that retention moves their files to the trash. */
  private void discardUploads(List<TargetRecord> targets) {
    List<TargetRecord> uploaded = targets.stream().filter(TargetRecord::hasSegment).toList();
    if (!uploaded.isEmpty()) {
      SegmentSwap deletion =
          SegmentSwap.delete(uploaded.stream().map(TargetRecord::getSegment).toList());
      tx.put(record().setLineage(new SwapWriter(tx, tableName).completedEntry(deletion)));
      uploaded.forEach(target -> putEmptyTarget(target.getName(), target.getLineageId()));
    }
  }

  private SegmentRecord liveInput(String name) {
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

  private void checkNameIsFree(String name) {
    if (table().liveSegmentNamed(name).isPresent()) {
      throw new ConflictException(
          "Segment %s from 'segmentsTo' exists in table %s"
              .formatted(name, table().nameWithType()));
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
    tx.put(record().setLineage(entry.setState(state).setTimestampMs(tx.now().toEpochMilli())));
  }

  private void putEmptyTarget(String name, String entryId) {
    tx.put(record().setTarget(TargetRecord.newBuilder().setName(name).setLineageId(entryId)));
  }
}
