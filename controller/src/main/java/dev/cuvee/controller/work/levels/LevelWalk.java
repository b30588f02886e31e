package dev.cuvee.controller.work.levels;

import dev.cuvee.controller.work.levels.MergePlan.Bucket;
import dev.cuvee.controller.work.levels.MergePlan.Merge;
import dev.cuvee.controller.work.levels.MergePlan.Reason;
import dev.cuvee.controller.work.levels.MergePlan.Skip;
import dev.cuvee.format.time.TimeGrain;
import dev.cuvee.proto.SegmentRecord;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One stage's pass over the buckets in which a segment starts. Empty buckets are never visited. */
final class LevelWalk {
  private final PlannedLevel stage;
  private final TimeGrain grain;
  private final long dueBeforeMs;
  private final Set<String> claimedFiles;
  private final Function<SegmentRecord, Optional<String>> whyWithheld;
  private final BucketPlanner bucketPlanner;
  private final List<Merge> merges = new ArrayList<>();
  private final List<Skip> skipped = new ArrayList<>();
  private int freeSlots;
  private long reachMs = Long.MIN_VALUE;
  private long lastRowMs = Long.MIN_VALUE;
  private @Nullable Bucket firstUnmerged;

  LevelWalk(
      PlannedLevel stage,
      Set<String> claimedFiles,
      Function<SegmentRecord, Optional<String>> whyWithheld,
      int openBuckets,
      Instant now) {
    this.stage = stage;
    this.grain = stage.level().bucket();
    this.dueBeforeMs = grain.floor(now.minus(stage.level().buffer()).toEpochMilli());
    this.claimedFiles = claimedFiles;
    this.whyWithheld = whyWithheld;
    this.bucketPlanner = new BucketPlanner(stage, dueBeforeMs);
    this.freeSlots = stage.level().maxParallelBuckets() - openBuckets;
  }

  /** Takes the candidates in time order, after the lower stages have walked them. */
  MergePlan walk(List<Candidate> candidates) {
    List<Candidate> visible = visibleAmong(candidates);
    int next = 0;
    while (next < visible.size()) {
      int first = next;
      Bucket bucket = bucketOf(stage, visible.get(first).startMs());
      long endMs = reachMs;
      for (; next < visible.size() && visible.get(next).startMs() < bucket.endMs(); next++) {
        endMs = Math.max(endMs, visible.get(next).endMs());
      }
      visit(bucket, visible.subList(first, next));
      reachMs = endMs;
    }
    return new MergePlan(merges, skipped);
  }

  private List<Candidate> visibleAmong(List<Candidate> candidates) {
    List<Candidate> visible = new ArrayList<>();
    for (Candidate candidate : candidates) {
      lastRowMs = Math.max(lastRowMs, candidate.endMs());
      if (candidate.isPast(stage)) {
        continue;
      }
      if (candidate.mustSkip(stage) && candidate.isReadyFor(stage)) {
        candidate.settleAt(stage);
      } else {
        visible.add(candidate);
      }
    }
    return visible;
  }

  static Bucket bucketOf(PlannedLevel stage, long millis) {
    TimeGrain grain = stage.level().bucket();
    return new Bucket(stage.level().name(), grain.floor(millis), grain.next(millis));
  }

  boolean metUnmerged() {
    return firstUnmerged != null;
  }

  /** The time before which all is merged at this stage, after a walk over some candidates. */
  long watermarkMs() {
    return Math.min(
        dueBeforeMs, firstUnmerged == null ? grain.next(lastRowMs) : firstUnmerged.startMs());
  }

  private void visit(Bucket bucket, List<Candidate> members) {
    Reason obstacle = obstacle(bucket, members);
    List<Merge> needed = obstacle == null ? bucketPlanner.plan(bucket, members) : List.of();
    if (obstacle == null && needed.isEmpty()) {
      members.forEach(member -> member.settleAt(stage));
      boolean inRuns = bucketPlanner.mayRepeatKeys(members);
      skipped.add(new Skip(bucket, inRuns ? Reason.TOO_LARGE : Reason.MERGED));
      return;
    }
    if (firstUnmerged == null) {
      firstUnmerged = bucket;
    }
    Optional<String> withheld =
        obstacle == null
            ? members.stream()
                .flatMap(each -> whyWithheld.apply(each.segment()).stream())
                .findFirst()
            : Optional.empty();
    if (withheld.isPresent()) {
      skipped.add(new Skip(bucket, Reason.WITHHELD, withheld.get()));
    } else if (obstacle == null && freeSlots > 0) {
      freeSlots--;
      merges.addAll(needed);
    } else {
      skipped.add(new Skip(bucket, obstacle == null ? Reason.PARALLEL_LIMIT : obstacle));
    }
  }

  private @Nullable Reason obstacle(Bucket bucket, List<Candidate> members) {
    if (bucket.endMs() > dueBeforeMs) {
      return Reason.NOT_DUE;
    }
    boolean spills = false;
    boolean claimed = false;
    for (Candidate member : members) {
      if (!member.isReadyFor(stage)) {
        return Reason.LOWER_LEVEL;
      }
      // A withheld segment stands in the way only of a bucket that needs a merge.
      claimed |=
          claimedFiles.contains(member.segment().getFile())
              && whyWithheld.apply(member.segment()).isEmpty();
      spills |= member.endMs() >= bucket.endMs();
    }
    if (claimed) {
      return Reason.CLAIMED;
    }
    // Waiting saves a rewrite. But where each bucket spills into the next, all would wait in a row.
    return reachMs >= bucket.startMs() && !spills ? Reason.EARLIER_BUCKET : null;
  }
}
