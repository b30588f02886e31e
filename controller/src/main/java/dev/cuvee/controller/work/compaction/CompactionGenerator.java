package dev.cuvee.controller.work.compaction;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import com.google.common.hash.Hashing;
import dev.cuvee.controller.tasktype.MergeGenerator;
import dev.cuvee.controller.work.marks.Inheritance;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.Json;
import dev.cuvee.format.merge.MergeReport;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.segment.SegmentSummary;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.format.time.Interval;
import dev.cuvee.format.time.TimeGrain;
import dev.cuvee.format.time.TimeRange;
import dev.cuvee.proto.ChunkLabel;
import dev.cuvee.proto.CompactionMark;
import dev.cuvee.proto.MergeMark;
import dev.cuvee.proto.SegmentRecord;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.eclipse.jetty.server.Request;

/** Plans the subtasks of a compaction, and names and marks what they write. */
public final class CompactionGenerator implements MergeGenerator {

  public static final String ROWS_READ = "rowsRead";
  public static final String ROWS_FILTERED = "rowsFiltered";
  private static final String ROWS_PUBLISHED = "rowsPublished";
  private static final String SEGMENTS_READ = "segmentsRead";
  private static final String SEGMENTS_PUBLISHED = "segmentsPublished";
  public static final List<String> REPORTED =
      List.of(SEGMENTS_READ, SEGMENTS_PUBLISHED, ROWS_READ, ROWS_PUBLISHED);

  /** How many earlier tasks a mark lists. More never work on one chunk at the same time. */
  private static final int REMEMBERED_TASKS = 32;

  @Override
  public String taskType() {
    return Compactions.TASK_TYPE;
  }

  /**
   * A person's task overrides an undo's hold. {@link ChunkPlanner} makes automatic ones skip it.
   */
  @Override
  public boolean takesWithheld() {
    return true;
  }

  @Override
  public void check(TableConfig table) {
    throw notSubmittedAsSpec();
  }

  @Override
  public Plan plan(Request request) {
    return new Plan(List.of(), List.of());
  }

  @Override
  public Plan planAdHoc(Request request, Map<String, String> configs) {
    String json = configs.get(CompactionOrder.SPEC);
    if (json == null) {
      throw notSubmittedAsSpec();
    }
    Interval interval =
        CompactionOrder.storedInterval(configs)
            .orElseThrow(CompactionGenerator::notSubmittedAsSpec);
    return new ChunkPlanner(CompactionOrder.parse(json), interval, request).plan();
  }

  private static InvalidInputException notSubmittedAsSpec() {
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

  /**
   * The first input identifies the subtask: its file name is unique, and it is replaced only once.
   */
  private static String run(List<SegmentRecord> inputs) {
    return Hashing.murmur3_128().hashString(inputs.get(0).getFile(), UTF_8).toString();
  }

  @Override
  public List<SegmentRecord> accept(
      Subtask subtask, List<SegmentRecord> outputs, String report, Instant now) {
    List<SegmentRecord> inputs = subtask.plan().inputs();
    TableConfig table = subtask.table().config();
    MergeSpec spec = MergeGenerator.spec(subtask.plan());
    ChunkLabel label = subtask.plan().labelAs(ChunkLabel.parser());
    if (Json.read(report, MergeReport.class).leavesInputs(spec, rowsOf(inputs))) {
      return markUnchanged(inputs, outputs, label, table);
    }
    if (label.getCopies()) {
      Inheritance inherited = Inheritance.ofCopy(inputs, table);
      return outputs.stream()
          .map(piece -> markPiece(inherited.passTo(piece), inputs.get(0), intervalOf(label)))
          .toList();
    }
    Inheritance inherited = Inheritance.ofCompaction(inputs, table, spec);
    String run = run(inputs);
    List<SegmentRecord> marked = new ArrayList<>();
    for (SegmentRecord output : outputs) {
      SegmentRecord.Builder record = inherited.passTo(output);
      addCompaction(record, label).setIntact(true);
      setBucket(record, chunkOf(output, spec, intervalOf(label))).setRun(run);
      marked.add(record.build());
    }
    return marked;
  }

  private static Interval intervalOf(ChunkLabel label) {
    return new Interval(label.getStartMs(), label.getEndMs());
  }

  private static long rowsOf(List<SegmentRecord> segments) {
    return segments.stream().mapToLong(SegmentRecord::getRows).sum();
  }

  /** The filter matched nothing, so exact copies take the inputs' place, marked as compacted. */
  private static List<SegmentRecord> markUnchanged(
      List<SegmentRecord> inputs, List<SegmentRecord> copies, ChunkLabel label, TableConfig table) {
    if (!Lists.transform(inputs, SegmentRecord::getCrc)
        .equals(Lists.transform(copies, SegmentRecord::getCrc))) {
      throw new IllegalStateException("The filter matched nothing, but the segments have changed");
    }
    List<SegmentRecord> marked = new ArrayList<>();
    for (SegmentRecord input : inputs) {
      SegmentRecord.Builder copy =
          Inheritance.ofCopy(List.of(input), table).passTo(copies.get(marked.size()));
      addCompaction(copy, label);
      marked.add(markPiece(copy, input, Chunk.rowsOf(input).span(intervalOf(label))));
    }
    return marked;
  }

  /**
   * A piece lies before, within or after the interval, and gets that part of its input's bucket.
   */
  private static SegmentRecord markPiece(
      SegmentRecord.Builder piece, SegmentRecord input, Interval interval) {
    Interval side = interval;
    if (piece.getStartMs() < interval.startMs()) {
      side = new Interval(Long.MIN_VALUE, interval.startMs());
    } else if (piece.getStartMs() >= interval.endMs()) {
      side = new Interval(interval.endMs(), Long.MAX_VALUE);
    }
    if (piece.getEndMs() >= side.endMs()) {
      throw new IllegalStateException(piece.getName() + " crosses an edge of the interval");
    }
    if (input.hasMerge()) {
      setBucket(piece, Chunk.clip(Chunk.homeOf(input), side));
    }
    return piece.build();
  }

  private static CompactionMark.Builder addCompaction(
      SegmentRecord.Builder output, ChunkLabel label) {
    List<String> tasks = output.getCompaction().getTasksList();
    return output
        .getCompactionBuilder()
        .setFingerprint(label.getFingerprint())
        .clearTasks()
        .addAllTasks(tasks.subList(Math.max(0, tasks.size() - REMEMBERED_TASKS), tasks.size()))
        .addTasks(label.getTask());
  }

  private static Interval chunkOf(SegmentRecord output, MergeSpec spec, Interval planned) {
    TimeGrain grain = spec.layout().bucket();
    Interval rows = Chunk.rowsOf(output);
    return grain == null
        ? planned.span(rows)
        : Chunk.clip(Granularity.widen(grain, rows), planned.span(rows));
  }

  private static MergeMark.Builder setBucket(SegmentRecord.Builder output, Interval bucket) {
    return output
        .getMergeBuilder()
        .setBucketStartMs(bucket.startMs())
        .setBucketEndMs(bucket.endMs());
  }

  @Override
  public Map<String, Long> counts(Subtask subtask, List<SegmentRecord> outputs, String report) {
    if (subtask.plan().labelAs(ChunkLabel.parser()).getCopies()) {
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
