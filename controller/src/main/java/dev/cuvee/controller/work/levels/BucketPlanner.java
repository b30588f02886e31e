package dev.cuvee.controller.work.levels;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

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

/** Finds the merges that a due bucket needs at one stage. */
final class BucketPlanner {
  private static final List<Integer> MIXED = List.of();

  private final PlannedLevel stage;
  private final Batches batches;
  private final long dueBeforeMs;
  private final List<String> partitions;

  BucketPlanner(PlannedLevel stage, long dueBeforeMs) {
    this.stage = stage;
    this.batches = new Batches(stage);
    this.dueBeforeMs = dueBeforeMs;
    this.partitions = stage.spec().partitions().stream().map(Partitioning::key).toList();
  }

  /** The members are the segments that start in the bucket, in time order. */
  List<Merge> plan(Bucket bucket, List<Candidate> members) {
    Predicate<Candidate> mustRewrite = member -> mustRewrite(member, bucket);
    if (members.size() == 1 && !mustRewrite.test(members.get(0))) {
      return List.of();
    }
    List<Candidate> partlyYoung = members.stream().filter(this::wouldChangeYoungRows).toList();
    if (!partlyYoung.isEmpty()) {
      return cuts(bucket, partlyYoung);
    }
    List<Merge> merges = new ArrayList<>();
    groups(members)
        .forEach(
            (partition, group) -> {
              List<Batch> inputs =
                  stage.needsWholeBucket()
                      ? batches.forWhole(group, mustRewrite)
                      : batches.forConcat(group, mustRewrite);
              for (int index = 0; index < inputs.size(); index++) {
                Batch batch = inputs.get(index);
                merges.add(
                    new Merge(
                        bucket,
                        partition,
                        index,
                        segments(batch.segments()),
                        stage.spec(),
                        stage.recipe(),
                        batch.parts()));
              }
            });
    return merges;
  }

  /**
   * A lower concat would join the pieces again, so they are marked as past it. A lower rollup or
   * dedup must still find them for late data, and leaves them alone while they stay in their run.
   */
  private List<Merge> cuts(Bucket bucket, List<Candidate> segments) {
    Map<String, List<Candidate>> byKeptRun =
        segments.stream()
            .collect(groupingBy(BucketPlanner::runToKeep, LinkedHashMap::new, toList()));
    MergeSpec spec = stage.cutSpec();
    List<Merge> cuts = new ArrayList<>();
    byKeptRun.forEach(
        (run, group) -> {
          String recipe = run.isEmpty() ? stage.cutRecipe() : PlannedLevel.KEEP_MARK;
          for (List<Candidate> batch : batchesToCut(group)) {
            cuts.add(new Merge(bucket, MIXED, cuts.size(), segments(batch), spec, recipe, 1));
          }
        });
    return cuts;
  }

  /** Shards are cut one by one, so that they stay apart. */
  private List<List<Candidate>> batchesToCut(List<Candidate> group) {
    return group.stream()
            .anyMatch(member -> PlannedLevel.shards(member.segment().getMerge().getRecipe()))
        ? group.stream().map(List::of).toList()
        : batches.ofAll(group);
  }

  private static String runToKeep(Candidate member) {
    return PlannedLevel.joinsKeys(member.segment().getMerge().getRecipe()) ? member.run() : "";
  }

  /** Whether a bucket that needs no merge may yet hold one key, or one shard, twice. */
  boolean mayRepeatKeys(List<Candidate> members) {
    return stage.needsWholeBucket()
        && members.size() > 1
        && groups(members).values().stream().anyMatch(group -> Batches.runs(group).size() > 1);
  }

  private boolean wouldChangeYoungRows(Candidate member) {
    return stage.changesRows() && member.endMs() >= dueBeforeMs;
  }

  private boolean mustRewrite(Candidate member, Bucket bucket) {
    if (member.endMs() >= bucket.endMs()) {
      return true;
    }
    return !member.wasWrittenBy(stage)
        && (stage.changesRows()
            || stage.arrangesRows()
            || member.rows() > stage.spec().maxRowsPerSegment()
            || (!stage.spec().sortedBy().isEmpty() && !member.isInTableOrder())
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
    if (mixed.stream().anyMatch(member -> !member.wasWrittenBy(stage))) {
      // Their rows will land in any partition, so the partitions wait for them.
      return Map.of(MIXED, mixed);
    }
    return stage.isKeyed() && !mixed.isEmpty() ? Map.of(MIXED, members) : groups;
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
