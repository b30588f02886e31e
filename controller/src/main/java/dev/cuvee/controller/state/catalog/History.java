package dev.cuvee.controller.state.catalog;

import com.google.common.graph.Traverser;
import com.google.protobuf.ByteString;
import dev.cuvee.proto.LineageEntry;
import dev.cuvee.proto.RetiredInputs;
import dev.cuvee.proto.SegmentRecord;
import dev.cuvee.proto.StoredRecord;
import dev.cuvee.proto.UndoRecord;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.pcollections.PMap;
import org.pcollections.TreePMap;

/**
 * What a table remembers after retention has cleared its lineage: past replacements, the records of
 * their inputs, and which tasks were undone. It is immutable, and has no effect on which segments
 * are live.
 */
public final class History {
  /** The order of a table's swaps. The time orders only the entries that have no version. */
  public static final Comparator<LineageEntry> OLDEST_FIRST =
      Comparator.comparingLong(History::lastVersion)
          .thenComparingLong(LineageEntry::getTimestampMs);

  static final History EMPTY = new History(TreePMap.empty(), TreePMap.empty(), TreePMap.empty());

  private final PMap<String, LineageEntry> past;
  private final PMap<String, RetiredInputs> retired;
  private final PMap<String, UndoRecord> undos;

  private History(
      PMap<String, LineageEntry> past,
      PMap<String, RetiredInputs> retired,
      PMap<String, UndoRecord> undos) {
    this.past = past;
    this.retired = retired;
    this.undos = undos;
  }

  /** The task whose subtask made the swap; empty for an outside writer. */
  public static String taskOf(LineageEntry entry) {
    return entry.getSubtask().substring(0, Math.max(0, entry.getSubtask().lastIndexOf('_')));
  }

  /** These entries, then those that made their inputs, and so on back, each once. */
  public static Iterable<LineageEntry> withAncestors(
      Iterable<LineageEntry> entries, Map<String, LineageEntry> byOutputFile) {
    return Traverser.<LineageEntry>forGraph(
            entry ->
                entry.getFromList().stream()
                    .map(input -> byOutputFile.get(input.getFile()))
                    .filter(Objects::nonNull)
                    .toList())
        .breadthFirst(entries);
  }

  /**
   * The version since which the entry hides what it hides. An entry that is in progress has yet to
   * get one, and so comes last.
   */
  public static long lastVersion(LineageEntry entry) {
    return entry.getState() == LineageEntry.State.IN_PROGRESS
        ? Long.MAX_VALUE
        : Math.max(entry.getVersion(), entry.getRevertedVersion());
  }

  static boolean isCompletedReplacement(LineageEntry entry) {
    return entry.getCause() == LineageEntry.Cause.REPLACE
        && entry.getState() == LineageEntry.State.COMPLETED;
  }

  /** The completed replacements that have left the lineage. */
  public Collection<LineageEntry> pastReplacements() {
    return past.values();
  }

  public Optional<LineageEntry> pastReplacement(String id) {
    return Optional.ofNullable(past.get(id));
  }

  /** The ids of the lineage entries whose retired inputs still have their records here. */
  public Set<String> retiredIds() {
    return retired.keySet();
  }

  public Optional<RetiredInputs> retiredInputs(String entryId) {
    return Optional.ofNullable(retired.get(entryId));
  }

  /** In order of task name. */
  public Collection<UndoRecord> undos() {
    return undos.values();
  }

  public Optional<UndoRecord> undo(String task) {
    return Optional.ofNullable(undos.get(task));
  }

  static RetiredInputs pack(String entryId, List<SegmentRecord> segments) {
    ByteString.Output packed = ByteString.newOutput();
    try (OutputStream out = new GZIPOutputStream(packed)) {
      for (SegmentRecord segment : segments) {
        segment.writeDelimitedTo(out);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return RetiredInputs.newBuilder()
        .setLineageId(entryId)
        .setSegments(packed.toByteString())
        .build();
  }

  public static List<SegmentRecord> unpack(RetiredInputs inputs) {
    List<SegmentRecord> segments = new ArrayList<>();
    try (InputStream in =
        new BufferedInputStream(new GZIPInputStream(inputs.getSegments().newInput()))) {
      for (SegmentRecord next; (next = SegmentRecord.parseDelimitedFrom(in)) != null; ) {
        segments.add(next);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return segments;
  }

  Collection<RetiredInputs> allRetiredInputs() {
    return retired.values();
  }

  /** Ignores a record that is not part of the history. */
  History with(StoredRecord record) {
    LineageEntry entry = record.getPastReplacement();
    RetiredInputs inputs = record.getRetiredInputs();
    UndoRecord undo = record.getUndo();
    return new History(
        record.hasPastReplacement() ? past.plus(entry.getId(), entry) : past,
        record.hasRetiredInputs() ? retired.plus(inputs.getLineageId(), inputs) : retired,
        record.hasUndo() ? undos.plus(undo.getTask(), undo) : undos);
  }

  /**
   * A record has one kind. The keys of the other kinds are empty, so removing them does nothing.
   */
  History without(StoredRecord record) {
    return new History(
        past.minus(record.getPastReplacement().getId()),
        retired.minus(record.getRetiredInputs().getLineageId()),
        undos.minus(record.getUndo().getTask()));
  }
}
