package dev.cuvee.controller.planning;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import com.google.common.math.LongMath;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.function.Predicate;

/**
 * Splits the segments of one bucket and partition into the inputs of subtasks. Each batch leaves
 * fewer segments to rewrite, fewer runs or fewer segments than it found, so planning settles.
 */
final class Batches {
  /** Keeps a subtask's record, and its lineage entry, of a bounded size. */
  static final int MAX_INPUTS = 10_000;

  /** The share of the row limit from which a segment is not worth rewriting for its size. */
  private static final double WELL_SIZED = 0.75;

  private final long rowsPerTask;
  private final long rowsPerSegment;

  Batches(Stage stage) {
    this.rowsPerTask = stage.level().maxRowsPerTask();
    this.rowsPerSegment = stage.spec().maxRowsPerSegment();
  }

  /** All of the segments, in order. As in Pinot, a batch closes once it reaches the row limit. */
  List<List<Candidate>> ofAll(List<Candidate> segments) {
    return fill(segments.stream().map(List::of).toList(), rowsPerTask, 1);
  }

  /** The segments that must be rewritten, and the small ones where joining them saves a file. */
  List<List<Candidate>> forConcat(List<Candidate> segments, Predicate<Candidate> mustRewrite) {
    double wellSized = WELL_SIZED * Math.min(rowsPerSegment, rowsPerTask);
    List<Candidate> wanted =
        segments.stream().filter(mustRewrite.or(segment -> segment.rows() < wellSized)).toList();
    return ofAll(wanted).stream()
        .filter(batch -> batch.stream().anyMatch(mustRewrite) || savesAFile(batch))
        .toList();
  }

  /**
   * Brings equal keys together. A bucket that is too large for one subtask is first reduced in
   * parts. Later plans join those runs, for as long as each could still be the whole result.
   */
  List<List<Candidate>> forKeys(List<Candidate> segments, Predicate<Candidate> mustRewrite) {
    List<Candidate> fresh = segments.stream().filter(mustRewrite).toList();
    if (!fresh.isEmpty()) {
      boolean fits = segments.size() <= MAX_INPUTS && rows(segments) <= rowsPerTask;
      return fits ? List.of(segments) : ofAll(fresh);
    }
    long capacity = Math.max(rowsPerTask, rowsPerSegment);
    List<List<Candidate>> joinable =
        runs(segments).stream()
            .filter(run -> rows(run) <= capacity && run.size() <= MAX_INPUTS / 2)
            .toList();
    return fill(joinable, capacity, 2);
  }

  static Collection<List<Candidate>> runs(List<Candidate> segments) {
    return segments.stream()
        .collect(groupingBy(Candidate::run, LinkedHashMap::new, toList()))
        .values();
  }

  private boolean savesAFile(List<Candidate> batch) {
    boolean writtenTogether = !batch.get(0).run().isEmpty() && runs(batch).size() == 1;
    return !writtenTogether
        && LongMath.divide(rows(batch), rowsPerSegment, RoundingMode.CEILING) < batch.size();
  }

  /** Never divides a part, and gives no batch of fewer than {@code minParts}. */
  private static List<List<Candidate>> fill(List<List<Candidate>> parts, long limit, int minParts) {
    List<List<Candidate>> batches = new ArrayList<>();
    int next = 0;
    while (next < parts.size()) {
      List<Candidate> batch = new ArrayList<>();
      int first = next;
      long rows = 0;
      while (next < parts.size()
          && (rows < limit || next - first < minParts)
          && batch.size() + parts.get(next).size() <= MAX_INPUTS) {
        batch.addAll(parts.get(next));
        rows += rows(parts.get(next++));
      }
      if (next - first >= minParts) {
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
