package dev.cuvee.controller.work.levels;

import dev.cuvee.controller.state.catalog.Recipe;
import dev.cuvee.controller.tasktype.MergeGenerator;
import dev.cuvee.controller.tasktype.Waiting;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.proto.SegmentRecord;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** What can be merged now, and why each other bucket that holds segments is passed over. */
record MergePlan(List<Merge> merges, List<Skip> skipped) {
  /** A level's half-open span of time. */
  record Bucket(String level, long startMs, long endMs) {}

  /**
   * One subtask.
   *
   * @param bucket where its inputs start; they may reach into later buckets
   * @param partition the partition ids that all inputs share, or none
   * @param index counts the subtasks of this bucket and partition
   * @param recipe what the outputs are marked with
   * @param parts how many minions share it
   */
  record Merge(
      Bucket bucket,
      List<Integer> partition,
      int index,
      List<SegmentRecord> inputs,
      MergeSpec spec,
      Recipe recipe,
      int parts) {
    /** What REST shows, with Pinot's keys where it has them. */
    Map<String, String> configs() {
      Map<String, String> configs = new HashMap<>();
      configs.put(MergeGenerator.LEVEL, bucket.level());
      configs.put("bucketStartMs", Long.toString(bucket.startMs()));
      configs.put("bucketEndMs", Long.toString(bucket.endMs()));
      configs.put("recipe", recipe.text());
      configs.put("mergeType", spec.type().name().toLowerCase(Locale.ROOT));
      configs.put("partitionBucketTimePeriod", String.valueOf(spec.layout().bucket()));
      configs.put("maxNumRecordsPerSegment", Long.toString(spec.layout().maxRows()));
      if (spec.changes().rounding() != null) {
        configs.put("roundBucketTimePeriod", spec.changes().rounding().toString());
      }
      return configs;
    }
  }

  /** The detail is empty, or says more than the reason does. */
  record Skip(Bucket bucket, Reason reason, String detail) {
    Skip(Bucket bucket, Reason reason) {
      this(bucket, reason, "");
    }

    private boolean hasSameCause(Skip other) {
      return reason == other.reason
          && detail.equals(other.detail)
          && bucket.level().equals(other.bucket.level());
    }
  }

  enum Reason {
    MERGED("already merged"),
    NOT_DUE("not over yet, or within the level's bufferTimePeriod"),
    LOWER_LEVEL("waiting for a lower level"),
    CLAIMED("held by a subtask that is open or has failed"),
    WITHHELD("withheld: "),
    EARLIER_BUCKET("waiting for a segment that reaches in from an earlier bucket"),
    PARALLEL_LIMIT("waiting, because maxNumParallelBuckets are in progress"),
    TOO_LARGE(
        "merged in runs that may share keys, as they have too many segments to be joined; use larger segments"),
    QUARANTINED("has a quarantined segment, which is left out; 'cuvee quarantine' names it"),
    OPTED_OUT("has a segment with shouldNotMerge"),
    EXPIRING("has a segment that is left to expire");

    private final String text;

    Reason(String text) {
      this.text = text;
    }
  }

  /** One entry for each stretch of buckets that share a level and a reason. */
  private List<Waiting> stretches() {
    List<Waiting> stretches = new ArrayList<>();
    int next = 0;
    while (next < skipped.size()) {
      Skip first = skipped.get(next);
      int count = 0;
      for (; next < skipped.size() && skipped.get(next).hasSameCause(first); next++) {
        count++;
      }
      stretches.add(
          new Waiting(
              first.bucket().level(),
              first.bucket().startMs(),
              skipped.get(next - 1).bucket().endMs(),
              count,
              first.reason().name(),
              first.reason().text + first.detail()));
    }
    return stretches;
  }

  /** The stretches that are not merged yet. */
  List<Waiting> waiting() {
    return stretches().stream()
        .filter(stretch -> !stretch.reason().equals(Reason.MERGED.name()))
        .toList();
  }

  /** The reasons as text, one line for each stretch. */
  List<String> notes() {
    return stretches().stream().map(MergePlan::note).toList();
  }

  private static String note(Waiting stretch) {
    int count = stretch.buckets();
    return stretch.level()
        + ": "
        + (count == 1 ? "the bucket from " : count + " buckets between ")
        + Instant.ofEpochMilli(stretch.startMs())
        + (count == 1 ? " to " : " and ")
        + Instant.ofEpochMilli(stretch.endMs())
        + ": "
        + stretch.explanation();
  }
}
