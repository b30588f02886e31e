package dev.cuvee.controller.work.compaction;

import static dev.cuvee.controller.tasktype.TaskGenerator.PlannedSubtask.MAX_INPUTS;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import com.google.common.collect.Lists;
import dev.cuvee.controller.tasktype.TaskGenerator.Plan;
import dev.cuvee.controller.tasktype.TaskGenerator.PlannedSubtask;
import dev.cuvee.controller.tasktype.TaskGenerator.Request;
import dev.cuvee.controller.work.compaction.ChunkLabel.Action;
import dev.cuvee.format.Json;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.time.Interval;
import dev.cuvee.proto.SegmentRecord;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Set;

/** Finds the next step for each chunk that a task has yet to compact. It is pure. */
final class ChunkPlanner {

  private final CompactionSpec spec;
  private final boolean dropExisting;
  private final boolean automatic;
  private final Interval interval;
  private final Request request;
  private final MergeSpecs specs;
  private final String task;

  ChunkPlanner(CompactionOrder order, Interval interval, Request request) {
    this.spec = order.spec();
    this.dropExisting = order.dropExisting();
    this.automatic = order.id().startsWith(Compactions.AUTOMATIC_ID_PREFIX);
    this.interval = interval;
    this.request = request;
    this.specs = new MergeSpecs(spec, request.table());
    // A clock can show one time twice. A task of an earlier release must keep the id that it had.
    String version = request.startVersion() == 0 ? "" : "v" + request.startVersion();
    this.task =
        spec.fingerprint().substring(0, 8) + "@" + request.scheduledAt().toEpochMilli() + version;
  }

  Plan plan() {
    List<Chunk> chunks = Chunk.of(spec, pending());
    List<PlannedSubtask> subtasks = new ArrayList<>();
    Set<String> awaited = new HashSet<>();
    for (Chunk whole : chunks) {
      if (automatic && whole.whyWithheld(request.table()).isPresent()) {
        continue;
      }
      Chunk chunk = new Chunk(Chunk.clip(whole.interval(), interval), whole.segments());
      List<String> claimed = chunk.filesAmong(request.claimedFiles());
      awaited.addAll(claimed);
      if (claimed.isEmpty()) {
        subtasks.addAll(nextSteps(chunk, chunks.size()));
      }
    }
    return new Plan(subtasks, List.of(), awaited);
  }

  private List<SegmentRecord> pending() {

    return CompactionOrder.touching(request.table(), interval).stream()
        .filter(request::covers)
        .filter(segment -> !segment.getCompaction().getTasksList().contains(task))
        .toList();
  }

  private List<PlannedSubtask> nextSteps(Chunk chunk, int chunks) {
    // Built first, so that a task that cannot be right fails before it cuts anything.
    MergeSpec compacting = specs.compacting(chunk);
    List<PlannedSubtask> cuts =
        chunk.segments().stream()
            .filter(segment -> !interval.encloses(Chunk.rowsOf(segment)))
            .map(segment -> copy(List.of(segment)))
            .toList();
    List<PlannedSubtask> copies = cuts.isEmpty() ? joins(chunk.segments()) : cuts;
    if (!copies.isEmpty()) {
      return copies;
    }
    long rows = chunk.segments().stream().mapToLong(SegmentRecord::getRows).sum();
    ChunkLabel step = new ChunkLabel(Action.COMPACT, chunk.interval(), spec.fingerprint(), task);
    return List.of(
        new PlannedSubtask(
            chunk.segments(),
            Json.write(compacting.with(compacting.changes().keepingInputsIfEmpty(!dropExisting))),
            step.toConfigs(),
            spec.tuning().parts(rows, chunks)));
  }

  /** Makes fewer of a chunk's segments, if there are too many for one subtask. */
  private List<PlannedSubtask> joins(List<SegmentRecord> segments) {
    if (segments.size() <= MAX_INPUTS) {
      return List.of();
    }
    return segments.stream()
        .collect(
            groupingBy(s -> List.of(s.getMerge(), s.getCompaction()), LinkedHashMap::new, toList()))
        .values()
        .stream()
        .flatMap(alike -> Lists.partition(alike, MAX_INPUTS).stream())
        .filter(batch -> batch.size() > 1)
        .map(this::copy)
        .toList();
  }

  private PlannedSubtask copy(List<SegmentRecord> inputs) {
    MergeSpec copying = specs.copying(inputs, List.of(interval.startMs(), interval.endMs()));
    ChunkLabel step = new ChunkLabel(Action.COPY, interval, spec.fingerprint(), task);
    return new PlannedSubtask(inputs, Json.write(copying), step.toConfigs());
  }
}
