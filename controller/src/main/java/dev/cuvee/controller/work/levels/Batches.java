package dev.cuvee.controller.work.levels;

import static dev.cuvee.controller.tasktype.TaskGenerator.PlannedSubtask.MAX_INPUTS;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import com.google.common.math.LongMath;
import dev.cuvee.format.merge.Sharding;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.function.Predicate;

/**
 * Splits the segments of one bucket and partition into the inputs of subtasks. Each batch leaves
 * fewer unmerged segments, fewer runs or fewer files than it found, so planning comes to an end.
 */
final class Batches {

  /** A segment with this share of the row limit is not merged just for its size. */
  private static final double WELL_SIZED = 0.75;

  /** Each part reads the whole bucket, so beyond this many it pays to shrink the bucket first. */
  private static final int MAX_PARTS_BEFORE_SHRINKING = 16;

  /** The inputs of one subtask, and how many minions share it. */
  record Batch(List<Candidate> segments, int parts) {}

  private final boolean mayShrink;
  private final boolean sharded;
  private final int maxParts;
  private final long rowsPerTask;
  private final long rowsPerSegment;

  Batches(PlannedLevel level) {
    Sharding sharding = level.spec().layout().sharding();
    Integer shards = sharding == null ? null : sharding.shards();
    this.mayShrink = level.recipe().joinsKeys();
    this.sharded = sharding != null;
    // A shard is never divided among parts.
    this.maxParts = shards == null ? Integer.MAX_VALUE : shards;
    this.rowsPerTask = level.config().maxRowsPerTask();
    this.rowsPerSegment = level.spec().layout().maxRows();
  }

  /** All of the segments, in order. As in Pinot, a batch closes once it reaches the row limit. */
  List<List<Candidate>> ofAll(List<Candidate> segments) {
    return pack(segments.stream().map(List::of).toList(), rowsPerTask, 1);
  }

  /** The segments that must be merged, and the small ones where joining them saves a file. */
  List<Batch> forConcat(List<Candidate> segments, Predicate<Candidate> mustMerge) {
    double wellSized = WELL_SIZED * Math.min(rowsPerSegment, rowsPerTask);
    List<Candidate> wanted =
        segments.stream().filter(mustMerge.or(segment -> segment.rows() < wellSized)).toList();
    return ofAll(wanted).stream()
        .filter(batch -> batch.stream().anyMatch(mustMerge) || savesAFile(batch))
        .map(batch -> new Batch(batch, 1))
        .toList();
  }

  /**
   * Brings equal keys, and the rows of each shard, together: the bucket is merged whole, in parts
   * if it is large. A bucket that is too large even for that is first shrunk in batches, and later
   * plans join their outputs.
   */
  List<Batch> forWholeBucket(List<Candidate> segments, Predicate<Candidate> mustMerge) {
    List<Candidate> unmerged = segments.stream().filter(mustMerge).toList();
    boolean fewEnough = segments.size() <= MAX_INPUTS;
    if (!unmerged.isEmpty()) {
      Batch whole = inParts(segments, RoundingMode.CEILING);
      return fewEnough && (!mayShrink || whole.parts() <= MAX_PARTS_BEFORE_SHRINKING)
          ? List.of(whole)
          : ofAll(unmerged).stream().map(batch -> inParts(batch, RoundingMode.FLOOR)).toList();
    }
    Collection<List<Candidate>> runs = runs(segments);
    if (fewEnough && (runs.size() > 1 || partsLeftSmallFiles(segments))) {
      return List.of(inParts(segments, RoundingMode.CEILING));
    }
    List<List<Candidate>> joinable =
        runs.stream().filter(run -> run.size() <= MAX_INPUTS / 2).toList();
    return pack(joinable, Long.MAX_VALUE, 2).stream()
        .map(batch -> inParts(batch, RoundingMode.CEILING))
        .toList();
  }

  private Batch inParts(List<Candidate> segments, RoundingMode rounding) {
    long wanted = LongMath.divide(rows(segments), rowsPerTask, rounding);
    return new Batch(segments, (int) Math.max(1, Math.min(wanted, maxParts)));
  }

  /** Whether a merge in parts left small files that one subtask can join. Shards stay apart. */
  private boolean partsLeftSmallFiles(List<Candidate> run) {
    return !sharded
        && run.get(0).segment().getMerge().getInParts()
        && rows(run) <= rowsPerTask
        && fitsFewerFiles(run);
  }

  static Collection<List<Candidate>> runs(List<Candidate> segments) {
    return segments.stream()
        .collect(groupingBy(Candidate::run, LinkedHashMap::new, toList()))
        .values();
  }

  private boolean savesAFile(List<Candidate> batch) {
    boolean writtenTogether = !batch.get(0).run().isEmpty() && runs(batch).size() == 1;
    return !writtenTogether && fitsFewerFiles(batch);
  }

  private boolean fitsFewerFiles(List<Candidate> batch) {
    return LongMath.divide(rows(batch), rowsPerSegment, RoundingMode.CEILING) < batch.size();
  }

  /** Packs groups of segments into batches of {@code limit} rows and {@code minGroups} or more. */
  private static List<List<Candidate>> pack(
      List<List<Candidate>> groups, long limit, int minGroups) {
    List<List<Candidate>> batches = new ArrayList<>();
    int next = 0;
    while (next < groups.size()) {
      List<Candidate> batch = new ArrayList<>();
      int first = next;
      long rows = 0;
      while (next < groups.size()
          && (rows < limit || next - first < minGroups)
          && batch.size() + groups.get(next).size() <= MAX_INPUTS) {
        batch.addAll(groups.get(next));
        rows += rows(groups.get(next++));
      }
      if (next - first >= minGroups) {
        batches.add(batch);
      }
    }
    return batches;
  }

  private static long rows(List<Candidate> segments) {
    long rows = 0;
    for (Candidate segment : segments) {
      rows += segment.rows();
    }
    return rows;
  }
}
