package dev.cuvee.controller.work.compaction;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import com.google.common.hash.Hashing;
import dev.cuvee.controller.tasktype.MergeGenerator;
import dev.cuvee.controller.work.compaction.ChunkLabel.Action;
import dev.cuvee.controller.work.levels.MergeRollupGenerator;
import dev.cuvee.controller.work.marks.ExpiryBasis;
import dev.cuvee.controller.work.marks.Provenance;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.Json;
import dev.cuvee.format.merge.MergeReport;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.segment.SegmentSummary;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.format.time.Interval;
import dev.cuvee.format.time.TimeGrain;
import dev.cuvee.format.time.TimeRange;
import dev.cuvee.proto.CompactionMark;
import dev.cuvee.proto.MergeMark;
import dev.cuvee.proto.SegmentRecord;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** Plans the subtasks of a compaction, and names and marks what they write. */
public final class CompactionGenerator implements MergeGenerator {
  static final String SUCCEEDED = "Succeeded";
  public static final String ROWS_READ = "rowsRead";
  public static final String ROWS_FILTERED = "rowsFiltered";
  private static final String ROWS_PUBLISHED = "rowsPublished";
  private static final String SEGMENTS_READ = "segmentsRead";
  private static final String SEGMENTS_PUBLISHED = "segmentsPublished";
  public static final List<String> REPORTED =
      List.of(SEGMENTS_READ, SEGMENTS_PUBLISHED, ROWS_READ, ROWS_PUBLISHED);

  /** More tasks than this are never at work on one chunk. */
  private static final int REMEMBERED_TASKS = 32;

  @Override
  public String taskType() {
    return Compactions.TASK_TYPE;
  }

  /** A spec that a person submits overrides an undo's hold; {@link ChunkPlanner} tells which. */
  @Override
  public boolean takesWithheld() {
    return true;
  }

  @Override
  public void check(TableConfig table) {
    throw onlyBySpec();
  }

  @Override
  public Plan plan(Request request) {
    return new Plan(List.of(), List.of());
  }

  @Override
  public Plan planAdHoc(Request request, Map<String, String> configs) {
    String json = configs.get(CompactionOrder.SPEC);
    if (json == null) {
      throw onlyBySpec();
    }
    Interval interval =
        CompactionOrder.storedInterval(configs).orElseThrow(CompactionGenerator::onlyBySpec);
    return new ChunkPlanner(CompactionOrder.parse(json), interval, request).plan();
  }

  private static InvalidInputException onlyBySpec() {
    return new InvalidInputException(
        Compactions.TASK_TYPE + " begins with a spec at POST /druid/indexer/v1/task");
  }

  @Override
  public String outputName(Subtask subtask, int sequence, SegmentSummary output) {
    TimeRange time = requireNonNull(output.time(), "An output has no rows");
    return "compacted_%s_%d_%d_%s_%d"
        .formatted(
            subtask.table().name(),
            time.startMs(),
            time.endMs(),
            run(subtask.plan().inputs()).substring(0, 12),
            sequence);
  }

  /** A file's name is never reused, and a live segment was made from it at most once. */
  private static String run(List<SegmentRecord> inputs) {
    return Hashing.murmur3_128().hashString(inputs.get(0).getFile(), UTF_8).toString();
  }

  @Override
  public List<SegmentRecord> accept(
      Subtask subtask, List<SegmentRecord> outputs, String report, Instant now) {
    List<SegmentRecord> inputs = subtask.plan().inputs();
    TableConfig table = subtask.table().config();
    MergeSpec spec = MergeGenerator.spec(subtask.plan());

    ChunkLabel step = ChunkLabel.from(subtask.plan().configs());
    if (Json.read(report, MergeReport.class).leavesInputs(spec, rowsOf(inputs))) {
      return asTheyWere(inputs, outputs, step);
    }

    UnaryOperator<SegmentRecord> marking =
        step.action() == Action.COPY
            ? output -> markAsCopy(output, inputs.get(0), step.interval())
            : compactionMarking(step, spec, inputs, table);
    ExpiryBasis expiry = ExpiryBasis.afterLevels(inputs, spec.rounding(), table);

    return outputs.stream()
        .map(marking)
        .map(output -> output.toBuilder().setExpiryBasisMs(expiry.of(output.getEndMs())).build())
        .toList();
  }

  private static long rowsOf(List<SegmentRecord> segments) {
    return segments.stream().mapToLong(SegmentRecord::getRows).sum();
  }

  /** The filter matched nothing, so exact copies take the inputs' place, marked as seen. */
  private static List<SegmentRecord> asTheyWere(
      List<SegmentRecord> inputs, List<SegmentRecord> copies, ChunkLabel step) {
    if (!Lists.transform(inputs, SegmentRecord::getCrc)
        .equals(Lists.transform(copies, SegmentRecord::getCrc))) {
      throw new IllegalStateException("The filter matched nothing, but the segments have changed");
    }
    return Streams.zip(
            inputs.stream(),
            copies.stream(),
            (input, copy) ->
                markAsCopy(copy, input, Chunk.rowsOf(input).span(step.interval())).toBuilder()
                    .setCompaction(
                        input.getCompaction().toBuilder()
                            .setFingerprint(step.fingerprint())
                            .addTasks(step.task()))
                    .setExpiryBasisMs(input.getExpiryBasisMs())
                    .build())
        .toList();
  }

  /** A piece keeps its input's marks, for the part of the bucket on its side of the edges. */
  private static SegmentRecord markAsCopy(
      SegmentRecord piece, SegmentRecord input, Interval edges) {
    Interval side = edges;
    if (piece.getStartMs() < edges.startMs()) {
      side = new Interval(Long.MIN_VALUE, edges.startMs());
    } else if (piece.getStartMs() >= edges.endMs()) {
      side = new Interval(edges.endMs(), Long.MAX_VALUE);
    }
    if (!side.encloses(Chunk.rowsOf(piece))) {
      throw new IllegalStateException(piece.getName() + " crosses an edge of the interval");
    }
    SegmentRecord.Builder marked = piece.toBuilder().putAllCustom(input.getCustomMap());
    if (input.hasMerge()) {
      marked.setMerge(within(input.getMerge(), Chunk.clip(Chunk.homeOf(input), side)));
    }
    if (input.hasCompaction()) {
      marked.setCompaction(input.getCompaction());
    }
    return marked.build();
  }

  private static UnaryOperator<SegmentRecord> compactionMarking(
      ChunkLabel step, MergeSpec spec, List<SegmentRecord> inputs, TableConfig table) {
    CompactionMark.Builder after = Provenance.after(spec, inputs, table);
    List<String> earlier =
        after.getTasksList().stream()
            .skip(Math.max(0, after.getTasksCount() - REMEMBERED_TASKS))
            .toList();
    CompactionMark mark =
        after
            .setFingerprint(step.fingerprint())
            .setIntact(true)
            .clearTasks()
            .addAllTasks(earlier)
            .addTasks(step.task())
            .build();
    MergeMark level =
        Provenance.commonLevel(inputs)
            .orElse(MergeMark.newBuilder().setRecipe("compact").build())
            .toBuilder()
            .setRun(run(inputs))
            .build();
    return output ->
        output.toBuilder()
            .setCompaction(mark)
            .setMerge(within(level, chunkOf(output, spec, step.interval())))
            .build();
  }

  private static Interval chunkOf(SegmentRecord output, MergeSpec spec, Interval planned) {
    TimeGrain grain = spec.bucket();
    Interval rows = Chunk.rowsOf(output);
    return grain == null
        ? planned.span(rows)
        : Chunk.clip(Granularity.widen(grain, rows), planned.span(rows));
  }

  private static MergeMark within(MergeMark mark, Interval bucket) {
    return mark.toBuilder()
        .setBucketStartMs(bucket.startMs())
        .setBucketEndMs(bucket.endMs())
        .build();
  }

  @Override
  public String outcome(Subtask subtask, List<SegmentRecord> accepted) {
    return MergeRollupGenerator.skew(subtask, accepted).orElse(SUCCEEDED);
  }

  @Override
  public Map<String, Long> counts(Subtask subtask, List<SegmentRecord> outputs, String report) {
    if (ChunkLabel.from(subtask.plan().configs()).action() == Action.COPY) {
      return Map.of();
    }
    List<SegmentRecord> inputs = subtask.plan().inputs();
    return Map.of(
        SEGMENTS_READ,
        (long) inputs.size(),
        SEGMENTS_PUBLISHED,
        (long) outputs.size(),
        ROWS_READ,
        rowsOf(inputs),
        ROWS_PUBLISHED,
        rowsOf(outputs),
        ROWS_FILTERED,
        Json.read(report, MergeReport.class).dropped().rows());
  }
}
