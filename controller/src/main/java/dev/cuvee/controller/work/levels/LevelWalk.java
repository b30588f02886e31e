package dev.cuvee.controller.work.levels;

import dev.cuvee.controller.work.levels.MergePlan.Bucket;
import dev.cuvee.controller.work.levels.MergePlan.Merge;
import dev.cuvee.controller.work.levels.MergePlan.Reason;
import dev.cuvee.controller.work.levels.MergePlan.Skip;
import dev.cuvee.proto.SegmentRecord;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One level's pass over the buckets in which a segment starts. Empty buckets are never visited. */
final class LevelWalk {
  private final PlannedLevel level;
  private final Set<String> claimedFiles;
  private final Function<SegmentRecord, Optional<String>> whyWithheld;
  private final BucketPlanner bucketPlanner;
  private final List<Merge> merges = new ArrayList<>();
  private final List<Skip> skipped = new ArrayList<>();
  private int bucketsToStart;

  /** The time of the latest row in any segment of the earlier buckets. */
  private long reachMs = Long.MIN_VALUE;

  private long lastRowMs = Long.MIN_VALUE;
  private @Nullable Bucket firstUnmerged;

  LevelWalk(
      PlannedLevel level,
      Set<String> claimedFiles,
      Function<SegmentRecord, Optional<String>> whyWithheld,
      int openBuckets) {
    this.level = level;
    this.claimedFiles = claimedFiles;
    this.whyWithheld = whyWithheld;
    this.bucketPlanner = new BucketPlanner(level);
    this.bucketsToStart = level.config().maxParallelBuckets() - openBuckets;
  }

  /** Takes the candidates in time order, after the lower levels have walked them. */
  MergePlan walk(List<Candidate> candidates) {
    List<Candidate> visible = visibleAmong(candidates);
    int next = 0;
    while (next < visible.size()) {
      int first = next;
      Bucket bucket = level.bucketOf(visible.get(first).startMs());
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
      if (candidate.isPast(level)) {
        continue;
      }
      if (candidate.mustBeLeftBy(level) && candidate.isReadyFor(level)) {
        candidate.settleAt(level);
      } else {
        visible.add(candidate);
      }
    }
    return visible;
  }

  boolean foundUnmerged() {
    return firstUnmerged != null;
  }

  /** After a walk over at least one candidate: the time before which all are merged. */
  long watermarkMs() {
    return Math.min(
        level.dueBeforeMs(),
        firstUnmerged == null ? level.grain().next(lastRowMs) : firstUnmerged.startMs());
  }

  private void visit(Bucket bucket, List<Candidate> members) {
    Reason obstacle = obstacle(bucket, members);
    List<Merge> needed = obstacle == null ? bucketPlanner.plan(bucket, members) : List.of();
    if (obstacle == null && needed.isEmpty()) {
      members.forEach(member -> member.settleAt(level));
      boolean tooLarge = bucketPlanner.mayRepeatKeys(members);
      skipped.add(new Skip(bucket, tooLarge ? Reason.TOO_LARGE : Reason.MERGED));
      return;
    }
    if (firstUnmerged == null) {
      firstUnmerged = bucket;
    }
    if (obstacle != null) {
      skipped.add(new Skip(bucket, obstacle));
      return;
    }
    Optional<String> withheld =
        members.stream().flatMap(each -> whyWithheld.apply(each.segment()).stream()).findFirst();
    if (withheld.isPresent()) {
      skipped.add(new Skip(bucket, Reason.WITHHELD, withheld.get()));
    } else if (bucketsToStart-- > 0) {
      merges.addAll(needed);
    } else {
      skipped.add(new Skip(bucket, Reason.PARALLEL_LIMIT));
    }
  }

  private @Nullable Reason obstacle(Bucket bucket, List<Candidate> members) {
    if (bucket.endMs() > level.dueBeforeMs()) {
      return Reason.NOT_DUE;
    }
    boolean spills = false;
    boolean claimed = false;
    for (Candidate member : members) {
      if (!member.isReadyFor(level)) {
        return Reason.LOWER_LEVEL;
      }
      // Withheld segments are claimed too, but matter only if their bucket needs a merge.
      claimed |=
          claimedFiles.contains(member.segment().getFile())
              && whyWithheld.apply(member.segment()).isEmpty();
      spills |= member.endMs() >= bucket.endMs();
    }
    if (claimed) {
      return Reason.CLAIMED;
    }
    // A segment of an earlier bucket has rows for this one, so waiting for them saves a merge. But
    // if this bucket spills into the next too, waiting would make such buckets run one at a time.
    return reachMs >= bucket.startMs() && !spills ? Reason.EARLIER_BUCKET : null;
  }
}
