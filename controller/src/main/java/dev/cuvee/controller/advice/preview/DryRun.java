package dev.cuvee.controller.advice.preview;

import static java.util.Objects.requireNonNull;

import dev.cuvee.controller.advice.preview.Preview.Bucket;
import dev.cuvee.controller.advice.preview.Preview.Figures;
import dev.cuvee.controller.queue.tasks.TaskOrder;
import dev.cuvee.controller.queue.tasks.TaskOrder.Trigger;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.controller.state.deepstore.DeepStore;
import dev.cuvee.controller.tasktype.TaskGenerator;
import dev.cuvee.controller.tasktype.TaskGenerator.Forecast;
import dev.cuvee.controller.tasktype.TaskGenerator.Plan;
import dev.cuvee.controller.tasktype.TaskGenerator.PlannedSubtask;
import dev.cuvee.controller.tasktype.TaskGenerator.Request;
import dev.cuvee.controller.tasktype.TaskGenerator.Subtask;
import dev.cuvee.engine.count.DistinctKeys;
import dev.cuvee.engine.count.RowCounts;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.Json;
import dev.cuvee.proto.SegmentRecord;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** Works out what one task would do, on a snapshot of its table. It takes no lock. */
public final class DryRun {
  private static final int MAX_LISTED = 1000;

  /** The limit on predicted segments is this, plus some for each of the table's segments. */
  private static final int BASE_OUTPUT_LIMIT = 200_000;

  private static final int OUTPUTS_PER_SEGMENT = 3;

  /**
   * What a preview may spend.
   *
   * @param values how many values it may read to count rows
   * @param counting this long after its start, it counts no more rows
   * @param sizing how long it may run trial merges, once it has planned
   * @param total this long after its start, it neither plans nor reads any further
   */
  public record Budget(long values, Duration counting, Duration sizing, Duration total) {
    public static final Budget DEFAULT =
        new Budget(
            1_000_000_000, Duration.ofSeconds(20), Duration.ofSeconds(10), Duration.ofSeconds(40));
  }

  private final TaskGenerator generator;
  private final TaskOrder order;
  private final Request first;
  private final Budget budget;
  private final Deadline deadline;
  private final Instant committedAt;
  private final EndState endState;
  private final Losses losses = new Losses();
  private final List<String> notes = new ArrayList<>();
  private TableSnapshot table;
  private int subtasks;

  /** {@code first} is what the queue would ask the generator for this order. */
  public DryRun(
      TaskGenerator generator, TaskOrder order, Request first, InstantSource clock, Budget budget) {
    this.generator = generator;
    this.order = order;
    this.first = first;
    this.budget = budget;
    table = first.table();
    deadline = Deadline.after(budget.total(), clock);
    committedAt = first.now().plusMillis(1);
    endState = new EndState(committedAt);
  }

  /** Call it once. It leaves nothing in the folder for temporary files. */
  public Preview run(DeepStore store, Path tempDir) throws IOException {
    try (EngineRunner engine = new EngineRunner(store, table.name(), tempDir)) {
      return run(engine);
    }
  }

  private Preview run(EngineRunner engine) {
    RowEstimator rows =
        new RowEstimator(engine, budget.values(), deadline.orAfter(budget.counting()));
    Forecast forecast = plan();
    if (forecast.plan().subtasks().stream().anyMatch(plan -> generator.merges(plan).isEmpty())) {
      return inputsOnly(forecast);
    }
    while (!forecast.plan().subtasks().isEmpty() && !deadline.hasPassed()) {
      commit(forecast.plan().subtasks(), rows);
      forecast = plan();
    }
    ByteEstimator bytes = new ByteEstimator(engine, deadline.orAfter(budget.sizing()));
    endState.estimateBytes(bytes);

    boolean finished = forecast.plan().subtasks().isEmpty();
    Figures total = endState.total(finished);
    if (!finished) {
      notes.add("The preview ran out of time. The task would go on beyond the state shown.");
    }
    if (subtasks > 0) {
      notes.add(accuracy(total.exact()));
    }
    Stream.of(rows.note(), bytes.note(), engine.note()).forEach(note -> note.ifPresent(notes::add));
    boolean hasTimes = table.config().timeColumnName() != null;
    return answer(total, hasTimes ? endState.buckets() : List.of(), forecast);
  }

  private Forecast plan() {
    Request request =
        new Request(table, first.claimedFiles(), first.open(), first.now(), first.scheduledAt());
    if (order.trigger() == Trigger.ADHOC_TRIGGER) {
      return new Forecast(generator.planAdHoc(request, order.configs()), List.of());
    }
    return generator.forecast(request);
  }

  /** Changes the snapshot as the subtasks' commits would. */
  private void commit(List<PlannedSubtask> plans, RowEstimator rows) {
    List<PlannedMerge> merges = new ArrayList<>();
    for (PlannedSubtask plan : plans) {
      generator
          .merges(plan)
          .forEach(merge -> merges.add(new PlannedMerge(merge, endState.predicted())));
      subtasks += plan.parts();
    }
    Map<PlannedMerge, RowCounts> counts = rows.estimate(merges);
    for (PlannedMerge merge : merges) {
      MergeResult result = MergeResult.of(merge, requireNonNull(counts.remove(merge)));
      List<SegmentRecord> outputs = endState.apply(result);
      checkOutputCount();
      if (!result.leavesInputs()) {
        losses.add(result);
      }
      Subtask subtask = new Subtask(table, merge.plan());
      table =
          table.withSegmentsReplaced(
              merge.plan().inputs(),
              generator.accept(subtask, outputs, Json.write(result.report()), committedAt));
    }
  }

  private void checkOutputCount() {
    long limit =
        BASE_OUTPUT_LIMIT + (long) OUTPUTS_PER_SEGMENT * first.table().liveSegments().size();
    if (endState.outputCount() > limit) {
      throw new InvalidInputException(
          "The task would write over %d segments, which is too many to preview".formatted(limit));
    }
  }

  private static String accuracy(boolean exact) {
    return exact
        ? "The row counts are exact. Output segments and bytes are estimates."
        : String.format(
            Locale.ROOT,
            "Output rows, segments and bytes are estimates. Rows are exact where a merge is read"
                + " whole and leaves at most %,d.",
            DistinctKeys.EXACT_LIMIT);
  }

  private Preview inputsOnly(Forecast forecast) {
    List<PlannedSubtask> plans = forecast.plan().subtasks();
    subtasks = plans.stream().mapToInt(PlannedSubtask::parts).sum();
    Volume input = Volume.of(plans.stream().flatMap(plan -> plan.inputs().stream()).toList());
    notes.add(generator.taskType() + " is not a merge, so only its first plan's inputs are known.");
    Figures total =
        new Figures(input.segments(), input.rows(), input.bytes(), null, null, null, false);
    return answer(total, List.of(), forecast);
  }

  private Preview answer(Figures total, List<Bucket> buckets, Forecast last) {
    Plan plan = last.plan();
    long unreadable =
        table.quarantined().stream().filter(s -> plan.awaitedFiles().contains(s.getFile())).count();
    if (unreadable > 0) {
      notes.add(
          "The task would fail on %d quarantined segments. They are left out."
              .formatted(unreadable));
    }
    if (plan.awaitedFiles().size() > unreadable) {
      notes.add(
          "The task would wait for %d segments that other tasks hold. They are left out."
              .formatted(plan.awaitedFiles().size() - unreadable));
    }
    notes.addAll(listed(plan.notes()));
    Volume whole = Volume.of(first.table().liveSegments());
    return new Preview(
        table.nameWithType(),
        generator.taskType(),
        new Preview.TableSize(whole.segments(), whole.rows(), whole.bytes()),
        subtasks,
        total,
        losses.list(),
        losses.questions(),
        new Preview.Listings(
            buckets.size(), listed(buckets), last.waiting().size(), listed(last.waiting())),
        notes);
  }

  private static <T> List<T> listed(List<T> all) {
    return all.stream().limit(MAX_LISTED).toList();
  }
}
