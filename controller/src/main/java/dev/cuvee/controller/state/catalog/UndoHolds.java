package dev.cuvee.controller.state.catalog;

import com.google.common.collect.Lists;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import dev.cuvee.proto.SegmentRecord;
import dev.cuvee.proto.TimeSpan;
import dev.cuvee.proto.UndoRecord;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;

/** Records which of a table's tasks were undone, and keeps their times from being merged again. */
public final class UndoHolds extends TableWriter {
  /** Limits the size of a record. Beyond it, neighbouring spans are joined, gaps included. */
  private static final int MAX_SPANS = 1_000;

  public UndoHolds(Transaction tx, String tableName) {
    super(tx, tableName);
  }

  /**
   * Records the undo, and holds the times of each group of segments from its first row to its last.
   */
  public void put(String task, Collection<List<SegmentRecord>> groups) {
    RangeSet<Long> times = TreeRangeSet.create();
    for (List<SegmentRecord> group : groups) {
      group.stream()
          .map(segment -> TimeSpans.of(segment.getStartMs(), segment.getEndMs()))
          .reduce(TimeSpans::join)
          .ifPresent(span -> times.add(TimeSpans.range(span)));
    }
    table().holds().stream()
        .filter(earlier -> earlier.getTask().equals(task))
        .flatMap(earlier -> earlier.getHeldList().stream())
        .forEach(span -> times.add(TimeSpans.range(span)));
    List<TimeSpan> spans =
        times.asRanges().stream()
            .map(r -> TimeSpans.of(r.lowerEndpoint(), r.upperEndpoint()))
            .toList();
    UndoRecord.Builder undo =
        UndoRecord.newBuilder()
            .setTask(task)
            .setUndoneMs(tx.now().toEpochMilli())
            .setConfigVersion(table().configVersion());
    for (List<TimeSpan> near : Lists.partition(spans, spans.size() / MAX_SPANS + 1)) {
      undo.addHeld(near.stream().reduce(TimeSpans::join).orElseThrow());
    }
    tx.put(record().setUndo(undo));
  }

  /** Lets the times of these tasks be merged again. Returns the holds that it lifted. */
  public List<UndoRecord> release(Predicate<String> task) {
    List<UndoRecord> lifted =
        table().holds().stream().filter(hold -> task.test(hold.getTask())).toList();
    lifted.forEach(hold -> tx.put(record().setUndo(hold.toBuilder().clearHeld())));
    return lifted;
  }

  /** Forgets the undos up to this time that no longer hold any times. */
  public void forgetThrough(long millis) {
    List<UndoRecord> holds = table().holds();
    for (UndoRecord undo : table().history().undos()) {
      if (undo.getUndoneMs() <= millis && !holds.contains(undo)) {
        tx.remove(record().setUndo(undo));
      }
    }
  }

  public static boolean covers(UndoRecord undo, SegmentRecord segment) {
    List<TimeSpan> held = undo.getHeldList();
    int found =
        Collections.binarySearch(
            held,
            TimeSpans.of(segment.getStartMs(), segment.getStartMs()),
            Comparator.comparingLong(TimeSpan::getLastMs));
    int firstNotBefore = found < 0 ? -found - 1 : found;
    return firstNotBefore < held.size()
        && held.get(firstNotBefore).getFirstMs() <= segment.getEndMs();
  }
}
