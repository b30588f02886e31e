package dev.cuvee.controller.work.purge;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.hash.Hashing;
import dev.cuvee.controller.state.catalog.Recipe;
import dev.cuvee.controller.state.catalog.TableMetrics;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.controller.tasktype.RewriteGenerator;
import dev.cuvee.controller.work.marks.Inheritance;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.Json;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.merge.Metrics;
import dev.cuvee.format.merge.OutputLayout;
import dev.cuvee.format.merge.RowChanges;
import dev.cuvee.format.segment.SegmentSummary;
import dev.cuvee.format.table.SchemaJson;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.format.time.TimeRange;
import dev.cuvee.proto.SegmentRecord;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.eclipse.jetty.server.Request;
import org.jspecify.annotations.Nullable;

/** What the two types share: how segments are batched, and how outputs are named and marked. */
abstract class RewritePlanning implements RewriteGenerator {
  private static final String MARK = "mark";
  private static final String RUN = "run";
  private static final int BATCH_SEGMENTS = 1_000;
  private static final long BATCH_ROWS = 2_000_000;

  /** Pinot's keys that only bound how much one run does. Here a run does all that is due. */
  private static final Set<String> COMMON_KEYS =
      Set.of("schedule", "minionInstanceTag", "tableMaxNumTasks", "lastPurgeTimeThresholdPeriod");

  /**
   * What a task asks of a table's segments.
   *
   * @param mark on the segments that need nothing
   * @param mayNeedIt false for a segment whose record shows that it needs nothing
   * @param keptRows the filter, or null to keep all rows
   */
  record Goal(
      String mark,
      Predicate<SegmentRecord> mayNeedIt,
      @Nullable String keptRows,
      List<String> sortedBy) {}

  /** Segments that are alike in this can share a spec. */
  private record Kind(Metrics rules, List<String> sortedBy) {}

  private final String taskType;
  private final String outputPrefix;

  RewritePlanning(String taskType, String outputPrefix) {
    this.taskType = taskType;
    this.outputPrefix = outputPrefix;
  }

  @Override
  public String taskType() {
    return taskType;
  }

  @Override
  public Plan plan(Request request) {
    return planAdHoc(request, Map.of());
  }

  /** Refuses a key that may be a misspelling. */
  void checkKeys(Map<String, String> settings, String... ownKeys) {
    Set<String> known = new TreeSet<>(COMMON_KEYS);
    known.addAll(List.of(ownKeys));
    for (String key : settings.keySet()) {
      if (!known.contains(key)) {
        throw new InvalidInputException(
            "%s has no setting '%s'; it takes %s".formatted(taskType, key, known));
      }
    }
  }

  /** It covers the schema too, whose defaults and types bear on what a segment's rows are. */
  String mark(TableConfig table, String goal) {
    return taskType + ":" + hash(goal + SchemaJson.write(table.schema()));
  }

  private static String hash(String text) {
    return Hashing.sha256().hashString(text, UTF_8).toString().substring(0, 16);
  }

  /** The subtask's mark, the other types', and those of this type that are still wanted. */
  List<String> marksAfter(Subtask subtask, SegmentRecord input, Predicate<String> isWanted) {
    return Stream.concat(
            input.getExaminedList().stream()
                .filter(mark -> !mark.startsWith(taskType + ":") || isWanted.test(mark)),
            Stream.of(requireNonNull(subtask.plan().configs().get(MARK))))
        .distinct()
        .toList();
  }

  Plan plan(Request request, Goal goal) {
    TableSnapshot table = request.table();

    Metrics metrics = TableMetrics.of(table);
    Map<Kind, List<SegmentRecord>> free = new LinkedHashMap<>();
    Set<String> awaited = new HashSet<>();
    for (SegmentRecord segment : table.liveSegments()) {
      if (segment.getRows() == 0
          || !request.covers(segment)
          || segment.getExaminedList().contains(goal.mark)
          || !goal.mayNeedIt.test(segment)) {
        continue;
      }
      if (request.claimedFiles().contains(segment.getFile())) {
        awaited.add(segment.getFile());
      } else {
        boolean hasOwnOrder = segment.getCompaction().getIntact() || Recipe.of(segment).sorts();
        Kind kind =
            new Kind(
                TableMetrics.rulesToCopy(metrics, segment),
                hasOwnOrder ? List.of() : goal.sortedBy);
        free.computeIfAbsent(kind, unused -> new ArrayList<>()).add(segment);
      }
    }
    List<PlannedSubtask> subtasks = new ArrayList<>();
    free.forEach(
        (kind, segments) -> {
          String payload = Json.write(spec(table.config(), kind, goal));
          for (List<SegmentRecord> batch : batches(segments)) {
            String run = hash(batch.get(0).getFile() + goal.mark + request.now());
            subtasks.add(new PlannedSubtask(batch, payload, Map.of(MARK, goal.mark, RUN, run)));
          }
        });
    List<String> notes =
        awaited.isEmpty()
            ? List.of()
            : List.of(awaited.size() + " segments are held by other work, or are quarantined");
    return new Plan(subtasks, notes, awaited);
  }

  private static MergeSpec spec(TableConfig table, Kind kind, Goal goal) {
    return MergeSpec.concat(table.schema(), table.timeColumnName())
        .with(kind.rules)
        .with(RowChanges.NONE.withFilter(goal.keptRows))
        .with(
            OutputLayout.ONE_SEGMENT
                .withPartitions(table.segmentSchema().partitions())
                .withSortedBy(kind.sortedBy));
  }

  private static List<List<SegmentRecord>> batches(List<SegmentRecord> segments) {
    List<List<SegmentRecord>> batches = new ArrayList<>();
    int first = 0;
    long rows = 0;
    for (int end = 1; end <= segments.size(); end++) {
      rows += segments.get(end - 1).getRows();
      if (rows >= BATCH_ROWS || end - first == BATCH_SEGMENTS || end == segments.size()) {
        batches.add(segments.subList(first, end));
        first = end;
        rows = 0;
      }
    }
    return batches;
  }

  @Override
  public String outputName(Subtask subtask, int sequence, SegmentSummary output) {
    TimeRange time = output.time();
    return "%s_%s%s_%s_%d"
        .formatted(
            outputPrefix,
            subtask.table().name(),
            time == null ? "" : "_" + time.startMs() + "_" + time.endMs(),
            subtask.plan().configs().get(RUN),
            sequence);
  }

  /** The outputs of one input take its place in every plan, so nothing is merged again. */
  @Override
  public List<SegmentRecord> accept(
      Subtask subtask, List<SegmentRecord> outputs, String report, Instant now) {
    SegmentRecord input = subtask.plan().inputs().get(0);
    Inheritance inherited = Inheritance.ofCopy(List.of(input), subtask.table().config());
    List<SegmentRecord> marked = new ArrayList<>();
    for (SegmentRecord output : outputs) {
      if (output.getStartMs() < input.getStartMs() || output.getEndMs() > input.getEndMs()) {
        throw new IllegalStateException(output.getName() + " has times that its input lacks");
      }
      marked.add(
          inherited
              .passTo(output)
              .putCustom(taskType + ".time", Long.toString(now.toEpochMilli()))
              .addAllExamined(marksAfter(subtask, input, mark -> true))
              .build());
    }
    return marked;
  }
}
