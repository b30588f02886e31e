package dev.cuvee.controller.work.compaction;

import static dev.cuvee.controller.tasktype.TaskGenerator.PlannedSubtask.MAX_INPUTS;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import com.google.common.collect.Lists;
import dev.cuvee.controller.tasktype.TaskGenerator.Plan;
import dev.cuvee.controller.tasktype.TaskGenerator.PlannedSubtask;
import dev.cuvee.controller.tasktype.TaskGenerator.Request;
import dev.cuvee.format.Json;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.time.Interval;
import dev.cuvee.proto.ChunkLabel;
import dev.cuvee.proto.SegmentRecord;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Plans the next subtasks for each chunk that a task has yet to compact. Segments that reach beyond
 * the task's interval are cut first, and too many segments are joined first.
 */
final class ChunkPlanner {

  private final CompactionSpec spec;
  private final boolean dropExisting;
  private final boolean automatic;
  private final Interval interval;
  private final Request request;
  private final MergeSpecs specs;

  /** Identifies the task in its outputs' marks, so that it does not compact them again. */
  private final String task;

  ChunkPlanner(CompactionOrder order, Interval interval, Request request) {
    this.spec = order.spec();
    this.dropExisting = order.dropExisting();
    this.automatic = order.id().startsWith(Compactions.AUTOMATIC_ID_PREFIX);
    this.interval = interval;
    this.request = request;
    this.specs = new MergeSpecs(spec, request.table());
    // The time alone is not unique, as a clock can step back. Tasks of earlier releases have no
    // version.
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
        subtasks.addAll(nextSubtasks(chunk, chunks.size()));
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

  private List<PlannedSubtask> nextSubtasks(Chunk chunk, int chunks) {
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
    MergeSpec merge = compacting.with(compacting.changes().keepingInputsIfEmpty(!dropExisting));
    return List.of(
        subtask(chunk.segments(), merge, chunk.interval(), /* copies= */ false)
            .inParts(spec.tuning().parts(rows, chunks)));
  }

  /** Joins segments with equal marks, if the chunk has too many for one subtask. */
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
    return subtask(inputs, copying, interval, /* copies= */ true);
  }

  private PlannedSubtask subtask(
      List<SegmentRecord> inputs, MergeSpec merge, Interval times, boolean copies) {
    Map<String, String> shown =
        Map.of("action", copies ? "COPY" : "COMPACT", "interval", times.toString());
    return new PlannedSubtask(inputs, Json.write(merge), shown)
        .withLabel(
            ChunkLabel.newBuilder()
                .setCopies(copies)
                .setStartMs(times.startMs())
                .setEndMs(times.endMs())
                .setFingerprint(spec.fingerprint())
                .setTask(task)
                .build());
  }
}
