package dev.cuvee.controller.work.levels;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import dev.cuvee.controller.state.catalog.Recipe;
import dev.cuvee.controller.work.levels.Batches.Batch;
import dev.cuvee.controller.work.levels.MergePlan.Bucket;
import dev.cuvee.controller.work.levels.MergePlan.Merge;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.segment.Partitioning;
import dev.cuvee.proto.SegmentRecord;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** Finds the merges that a due bucket needs at one level. */
final class BucketPlanner {
  /** Stands for the partition of a segment that has rows of several. */
  private static final List<Integer> MIXED = List.of();

  private final PlannedLevel level;
  private final Batches batches;

  private final List<String> partitions;

  BucketPlanner(PlannedLevel level) {
    this.level = level;
    this.batches = new Batches(level);

    this.partitions = level.spec().layout().partitions().stream().map(Partitioning::key).toList();
  }

  /** The members are the segments that start in the bucket, in time order. */
  List<Merge> plan(Bucket bucket, List<Candidate> members) {
    Predicate<Candidate> mustMerge = member -> mustMerge(member, bucket);
    if (members.size() == 1 && !mustMerge.test(members.get(0))) {
      return List.of();
    }
    List<Candidate> partlyDue = members.stream().filter(this::wouldChangeRowsEarly).toList();
    if (!partlyDue.isEmpty()) {
      return cuts(bucket, partlyDue);
    }
    List<Merge> merges = new ArrayList<>();
    groups(members)
        .forEach(
            (partition, group) -> {
              List<Batch> inputs =
                  level.mergesWholeBucket()
                      ? batches.forWholeBucket(group, mustMerge)
                      : batches.forConcat(group, mustMerge);
              for (int index = 0; index < inputs.size(); index++) {
                Batch batch = inputs.get(index);
                merges.add(
                    new Merge(
                        bucket,
                        partition,
                        index,
                        segments(batch.segments()),
                        level.spec(),
                        level.recipe(),
                        batch.parts()));
              }
            });
    return merges;
  }

  /**
   * Cuts segments at this level's bucket borders, to part their due rows from the later ones.
   *
   * <p>The pieces are marked with this level, or a lower concat level would join them again. But
   * pieces of a lower rollup or dedup keep their mark, so that late rows can still be merged into
   * them. That level does not join them, since they still belong to one run.
   */
  private List<Merge> cuts(Bucket bucket, List<Candidate> segments) {
    Map<String, List<Candidate>> byKeptRun =
        segments.stream()
            .collect(groupingBy(BucketPlanner::runToKeep, LinkedHashMap::new, toList()));
    MergeSpec spec = level.cutSpec();
    List<Merge> cuts = new ArrayList<>();
    byKeptRun.forEach(
        (run, group) -> {
          Recipe recipe = run.isEmpty() ? level.cutRecipe() : PlannedLevel.KEEP_MARK;
          for (List<Candidate> batch : batchesToCut(group)) {
            cuts.add(new Merge(bucket, MIXED, cuts.size(), segments(batch), spec, recipe, 1));
          }
        });
    return cuts;
  }

  /** Shards are cut one by one, so that they stay apart. */
  private List<List<Candidate>> batchesToCut(List<Candidate> group) {
    return group.stream().anyMatch(member -> member.recipe().shards())
        ? group.stream().map(List::of).toList()
        : batches.ofAll(group);
  }

  private static String runToKeep(Candidate member) {
    return member.recipe().joinsKeys() ? member.run() : "";
  }

  /** For a bucket that gets no merge: whether several runs may each hold the same key or shard. */
  boolean mayRepeatKeys(List<Candidate> members) {
    return level.mergesWholeBucket()
        && members.size() > 1
        && groups(members).values().stream().anyMatch(group -> Batches.runs(group).size() > 1);
  }

  private boolean wouldChangeRowsEarly(Candidate member) {
    return level.changesRows() && member.endMs() >= level.dueBeforeMs();
  }

  /** Whether the segment needs a merge even if it is alone in its bucket. */
  private boolean mustMerge(Candidate member, Bucket bucket) {
    if (member.endMs() >= bucket.endMs()) {
      return true;
    }
    return !member.wasWrittenBy(level)
        && (level.changesRows()
            || level.recipe().shards()
            || level.recipe().sorts()
            || member.rows() > level.spec().layout().maxRows()
            || (!level.spec().layout().sortedBy().isEmpty() && !member.isInTableOrder())
            || (!partitions.isEmpty() && partitionOf(member).isEmpty()));
  }

  /** The segments that may be merged with each other, by partition. */
  private Map<List<Integer>, List<Candidate>> groups(List<Candidate> members) {
    if (partitions.isEmpty()) {
      return Map.of(MIXED, members);
    }
    Map<List<Integer>, List<Candidate>> groups =
        members.stream().collect(groupingBy(this::partitionOf, LinkedHashMap::new, toList()));
    List<Candidate> mixed = groups.getOrDefault(MIXED, List.of());
    if (mixed.stream().anyMatch(member -> !member.wasWrittenBy(level))) {
      // Mixed segments are split first, since any partition may get some of their rows.
      return Map.of(MIXED, mixed);
    }
    return level.recipe().joinsKeys() && !mixed.isEmpty() ? Map.of(MIXED, members) : groups;
  }

  private List<Integer> partitionOf(Candidate member) {
    Map<String, Integer> ids = member.segment().getPartitionsMap();
    return ids.keySet().containsAll(partitions)
        ? partitions.stream().map(ids::get).toList()
        : MIXED;
  }

  private static List<SegmentRecord> segments(List<Candidate> batch) {
    return batch.stream().map(Candidate::segment).toList();
  }
}
