package dev.cuvee.controller.work.levels;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.common.hash.Hashing;
import dev.cuvee.controller.state.catalog.TableMetrics;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.controller.state.catalog.WatermarkSource;
import dev.cuvee.controller.tasktype.MergeGenerator;
import dev.cuvee.controller.tasktype.WithheldSegments;
import dev.cuvee.controller.work.levels.MergePlan.Bucket;
import dev.cuvee.controller.work.levels.MergePlan.Merge;
import dev.cuvee.controller.work.marks.Inheritance;
import dev.cuvee.format.Json;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.merge.MergeType;
import dev.cuvee.format.merge.Metrics;
import dev.cuvee.format.segment.SegmentSummary;
import dev.cuvee.format.table.MergeRollupConfig;
import dev.cuvee.format.time.TimeFormat;
import dev.cuvee.format.time.TimeGrain;
import dev.cuvee.format.time.TimeRange;
import dev.cuvee.proto.LevelLabel;
import dev.cuvee.proto.MergeMark;
import dev.cuvee.proto.SegmentRecord;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.eclipse.jetty.server.Request;

/** Turns the planner's merges into subtasks, and names and marks what they write. */
public final class MergeRollupGenerator implements MergeGenerator {
  private static final String TASK_TYPE = MergeRollupConfig.TASK_TYPE;

  @Override
  public String taskType() {
    return TASK_TYPE;
  }

  @Override
  public boolean isEnabled(TableSnapshot table) {
    return table.config().mergeRollup().isPresent();
  }

  @Override
  public Plan plan(Request request) {
    MergePlan plan = plan(request, new MergePlanner(request.table().config(), request.now()));
    return new Plan(subtasks(request, plan), plan.notes());
  }

  @Override
  public Forecast forecast(Request request) {
    MergePlan plan =
        plan(request, MergePlanner.unthrottled(request.table().config(), request.now()));
    return new Forecast(new Plan(subtasks(request, plan), List.of()), plan.waiting());
  }

  private static MergePlan plan(Request request, MergePlanner planner) {
    TableSnapshot table = request.table();
    Map<String, Set<Long>> openBuckets = new HashMap<>();
    for (PlannedSubtask open : request.open()) {
      LevelLabel label = labelOf(open);
      openBuckets
          .computeIfAbsent(label.getLevel(), level -> new HashSet<>())
          .add(label.getBucketStartMs());
    }
    return planner.plan(
        Iterables.filter(table.liveSegments(), request::covers),
        request.claimedFiles(),
        segment -> WithheldSegments.reason(table, segment),
        Maps.transformValues(openBuckets, Set::size));
  }

  private static LevelLabel labelOf(PlannedSubtask subtask) {
    return subtask.labelAs(LevelLabel.parser());
  }

  private static List<PlannedSubtask> subtasks(Request request, MergePlan plan) {
    long plannedMs = request.now().toEpochMilli();
    for (PlannedSubtask open : request.open()) {
      plannedMs = Math.max(plannedMs, labelOf(open).getPlannedMs() + 1);
    }
    // An output's times tell it from those of other buckets, unless rows can leave their bucket.
    boolean numberAcrossBuckets =
        plan.merges().stream().anyMatch(MergeRollupGenerator::mayLeaveBucket);
    Metrics metrics = TableMetrics.of(request.table());
    Metrics unfilled = metrics.withoutSources();
    Map<List<Object>, String> payloads = new HashMap<>();
    List<PlannedSubtask> subtasks = new ArrayList<>();
    for (Merge merge : plan.merges()) {
      MergeSpec spec = merge.spec();
      Metrics filled =
          fills(merge, metrics)
              ? metrics.forMerge(spec, TableMetrics.heldBy(request.table(), merge.inputs()))
              : unfilled;
      Metrics kept = TableMetrics.keptBy(request.table(), filled, merge.inputs());
      String payload =
          payloads.computeIfAbsent(
              List.of(merge.bucket().level(), merge.recipe(), kept),
              unused -> Json.write(spec.with(kept.withRules(spec.metrics()))));
      String position =
          merge.partition().stream().map(id -> id + "_").collect(joining())
              + (numberAcrossBuckets ? subtasks.size() : merge.index());
      LevelLabel label =
          LevelLabel.newBuilder()
              .setLevel(merge.bucket().level())
              .setBucketStartMs(merge.bucket().startMs())
              .setRecipe(merge.recipe().text())
              .setPlannedMs(plannedMs)
              .setPosition(position)
              .build();
      subtasks.add(
          new PlannedSubtask(merge.inputs(), payload, merge.configs())
              .withLabel(label)
              .inParts(merge.parts()));
    }
    return subtasks;
  }

  /** A concat of loaded rows fills no derived metric, so that it can copy their pages. */
  private static boolean fills(Merge merge, Metrics metrics) {
    return (merge.spec().type() == MergeType.ROLLUP && metrics.hasSources())
        || merge.inputs().stream().anyMatch(SegmentRecord::hasCompaction);
  }

  private static boolean mayLeaveBucket(Merge merge) {
    Bucket bucket = merge.bucket();
    TimeGrain rounding = merge.spec().changes().rounding();
    return (rounding != null && rounding.floor(bucket.startMs()) < bucket.startMs())
        || merge.inputs().stream().anyMatch(input -> input.getEndMs() >= bucket.endMs());
  }

  /** As in Pinot: {@code merged_<level>_<plan time>_<position>_<table>_<first>_<last>_<n>}. */
  @Override
  public String outputName(Subtask subtask, int sequence, SegmentSummary output) {
    TableSnapshot table = subtask.table();
    LevelLabel label = labelOf(subtask.plan());
    TimeFormat format = requireNonNull(table.config().segmentSchema().time()).format();
    TimeRange time = requireNonNull(output.time(), "An output has no rows");
    String tail =
        "%s_%s_%s_%s_%s"
            .formatted(
                label.getPosition(),
                table.name(),
                format.toText(time.startMs()),
                format.toText(time.endMs()),
                sequence)
            .replaceAll("[^\\w.-]", "-");
    for (long plannedMs = label.getPlannedMs(); ; plannedMs++) {
      String name = "merged_" + label.getLevel() + "_" + plannedMs + "_" + tail;
      if (table.liveSegmentNamed(name).isEmpty()) {
        return name;
      }
    }
  }

  @Override
  public List<SegmentRecord> accept(
      Subtask subtask, List<SegmentRecord> outputs, String report, Instant now) {
    List<SegmentRecord> inputs = subtask.plan().inputs();
    MergeSpec spec = MergeGenerator.spec(subtask.plan());

    LevelLabel label = labelOf(subtask.plan());
    Inheritance inherited =
        Inheritance.ofLevel(inputs, subtask.table().config(), spec, label.getLevel());
    TimeGrain buckets = requireNonNull(spec.layout().bucket());
    MergeMark planned =
        label.getRecipe().equals(PlannedLevel.KEEP_MARK.text())
            ? inputs.get(0).getMerge()
            : newMark(label, outputs);
    List<SegmentRecord> marked = new ArrayList<>();
    for (SegmentRecord output : outputs) {
      MergeMark.Builder mark =
          planned.toBuilder()
              .setInParts(subtask.plan().parts() > 1)
              .setBucketStartMs(buckets.floor(output.getStartMs()))
              .setBucketEndMs(buckets.next(output.getStartMs()));
      if (output.getEndMs() >= mark.getBucketEndMs()) {
        throw new IllegalStateException(output.getName() + " crosses a bucket border");
      }
      marked.add(
          inherited
              .passTo(output)
              .setMerge(mark)
              .putCustom(TASK_TYPE + ".mergeLevel", planned.getLevel())
              .putCustom(TASK_TYPE + ".time", Long.toString(now.toEpochMilli()))
              .build());
    }
    return marked;
  }

  /** File names are never reused, so the first one identifies the run. */
  private static MergeMark newMark(LevelLabel label, List<SegmentRecord> outputs) {
    return MergeMark.newBuilder()
        .setLevel(label.getLevel())
        .setRecipe(label.getRecipe())
        .setRun(Hashing.murmur3_128().hashString(outputs.get(0).getFile(), UTF_8).toString())
        .build();
  }

  @Override
  public Map<String, Long> watermarks(TableSnapshot table, long changedFromMs, Instant now) {
    MergePlanner planner = new MergePlanner(table.config(), now);
    return changedFromMs == WatermarkSource.EVERYTHING
        ? planner.watermarks(table.liveSegments())
        : planner.watermarks(table.liveSegments(), table.watermarks(TASK_TYPE), changedFromMs);
  }
}
