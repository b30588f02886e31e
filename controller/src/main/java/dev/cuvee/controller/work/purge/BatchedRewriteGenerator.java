package dev.cuvee.controller.work.purge;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import dev.cuvee.controller.state.catalog.Recipe;
import dev.cuvee.controller.state.catalog.TableMetrics;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.controller.tasktype.RewriteGenerator;
import dev.cuvee.controller.work.marks.Inheritance;
import dev.cuvee.format.Json;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.merge.Metrics;
import dev.cuvee.format.merge.OutputLayout;
import dev.cuvee.format.merge.RowChanges;
import dev.cuvee.format.segment.SegmentSummary;
import dev.cuvee.format.table.SchemaJson;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.format.text.Settings;
import dev.cuvee.format.time.TimeRange;
import dev.cuvee.proto.RewriteLabel;
import dev.cuvee.proto.SegmentRecord;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.eclipse.jetty.server.Request;
import org.jspecify.annotations.Nullable;

/** What a purge and a refresh share: they batch segments, and name and mark outputs, alike. */
abstract class BatchedRewriteGenerator implements RewriteGenerator {
  private static final int BATCH_SEGMENTS = 1_000;
  private static final long BATCH_ROWS = 2_000_000;

  /** Pinot's keys that only bound how much one run does. Here a run does all that is due. */
  private static final Set<String> COMMON_KEYS =
      Set.of("schedule", "minionInstanceTag", "tableMaxNumTasks", "lastPurgeTimeThresholdPeriod");

  /**
   * What a task asks of a table's segments.
   *
   * @param mark what a segment has in {@code examined} once it meets the goal
   * @param mayNeedWork false for a segment whose record shows that it meets the goal
   * @param keptRows the filter, or null to keep all rows
   */
  record Goal(
      String mark,
      Predicate<SegmentRecord> mayNeedWork,
      @Nullable String keptRows,
      List<String> sortedBy) {}

  /** What a spec depends on. Only segments with the same key can share a subtask. */
  private record SpecKey(Metrics rules, List<String> sortedBy) {}

  private final String taskType;
  private final String outputPrefix;

  BatchedRewriteGenerator(String taskType, String outputPrefix) {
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
    Settings reader = new Settings(taskType + " setting", settings);
    Stream.concat(COMMON_KEYS.stream(), Stream.of(ownKeys)).forEach(reader::text);
    reader.refuseUnknown();
  }

  /** Names a goal. It includes the schema, since new defaults or types change how rows are read. */
  String mark(TableConfig table, String goal) {
    return taskType + ":" + hash(goal + SchemaJson.write(table.schema()));
  }

  private static String hash(String text) {
    return Hashing.sha256().hashString(text, UTF_8).toString().substring(0, 16);
  }

  /** The input's marks with the subtask's added, less those of this type that are not wanted. */
  List<String> marksAfter(Subtask subtask, SegmentRecord input, Predicate<String> isWanted) {
    return Stream.concat(
            input.getExaminedList().stream()
                .filter(mark -> !mark.startsWith(taskType + ":") || isWanted.test(mark)),
            Stream.of(subtask.plan().labelAs(RewriteLabel.parser()).getMark()))
        .distinct()
        .toList();
  }

  Plan plan(Request request, Goal goal) {
    TableSnapshot table = request.table();

    Metrics metrics = TableMetrics.of(table);
    Map<SpecKey, List<SegmentRecord>> free = new LinkedHashMap<>();
    Set<String> awaited = new HashSet<>();
    for (SegmentRecord segment : table.liveSegments()) {
      if (segment.getRows() == 0
          || !request.covers(segment)
          || segment.getExaminedList().contains(goal.mark)
          || !goal.mayNeedWork.test(segment)) {
        continue;
      }
      if (request.claimedFiles().contains(segment.getFile())) {
        awaited.add(segment.getFile());
      } else {
        boolean hasOwnOrder = segment.getCompaction().getIntact() || Recipe.of(segment).sorts();
        SpecKey key =
            new SpecKey(
                TableMetrics.rulesToCopy(metrics, segment),
                hasOwnOrder ? List.of() : goal.sortedBy);
        free.computeIfAbsent(key, unused -> new ArrayList<>()).add(segment);
      }
    }
    List<PlannedSubtask> subtasks = new ArrayList<>();
    free.forEach(
        (key, segments) -> {
          String payload = Json.write(spec(table.config(), key, goal));
          for (List<SegmentRecord> batch : batches(segments)) {
            String run = hash(batch.get(0).getFile() + goal.mark + request.now());
            RewriteLabel label = RewriteLabel.newBuilder().setMark(goal.mark).setRun(run).build();
            subtasks.add(new PlannedSubtask(batch, payload, Map.of()).withLabel(label));
          }
        });
    List<String> notes =
        awaited.isEmpty()
            ? List.of()
            : List.of(awaited.size() + " segments are held by other work, or are quarantined");
    return new Plan(subtasks, notes, awaited);
  }

  private static MergeSpec spec(TableConfig table, SpecKey key, Goal goal) {
    return MergeSpec.concat(table.schema(), table.timeColumnName())
        .with(key.rules)
        .with(RowChanges.NONE.withFilter(goal.keptRows))
        .with(
            OutputLayout.ONE_SEGMENT
                .withPartitions(table.segmentSchema().partitions())
                .withSortedBy(key.sortedBy));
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
            subtask.plan().labelAs(RewriteLabel.parser()).getRun(),
            sequence);
  }

  /** The outputs keep their input's marks, so no level or compaction merges them again. */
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
