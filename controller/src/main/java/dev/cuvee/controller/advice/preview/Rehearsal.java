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
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.proto.SegmentRecord;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Plays one task through on a snapshot of its table. It takes no lock and writes nothing. */
public final class Rehearsal {
  private static final int MAX_LISTED = 1000;

  /** Beyond one for each of the table's segments at each of a few levels. */
  private static final int MAX_FURTHER_OUTPUTS = 200_000;

  private static final int OUTPUTS_PER_SEGMENT = 3;

  /**
   * What a preview may spend.
   *
   * @param values how many values it may read to count rows
   * @param reading after this long it reads no more
   * @param planning after this long it begins no further plan
   */
  public record Budget(long values, Duration reading, Duration planning) {
    public static final Budget DEFAULT =
        new Budget(1_000_000_000, Duration.ofSeconds(20), Duration.ofSeconds(40));
  }

  private final TaskGenerator generator;
  private final TaskOrder order;
  private final Request first;
  private final InstantSource clock;
  private final Instant deadline;
  private final Instant committedAt;
  private final SegmentFiles files;
  private final RowCounts rowCounts;
  private final ByteCounts byteCounts;
  private final EndState endState;
  private final Losses losses = new Losses();
  private final List<String> notes = new ArrayList<>();
  private TableSnapshot table;
  private int merges;
  private int subtasks;

  /** {@code first} is what the queue would ask the generator for this order. */
  public Rehearsal(
      TaskGenerator generator,
      TaskOrder order,
      Request first,
      DeepStore store,
      InstantSource clock,
      Budget budget) {
    this.generator = generator;
    this.order = order;
    this.first = first;
    this.clock = clock;
    table = first.table();
    deadline = clock.instant().plus(budget.planning());
    committedAt = first.now().plusMillis(1);
    files = new SegmentFiles(store, table.name(), clock, clock.instant().plus(budget.reading()));
    rowCounts = new RowCounts(files, budget.values());
    byteCounts = new ByteCounts(files);
    endState = new EndState(committedAt);
  }

  /** Call it once. */
  public Preview run() throws IOException {
    Forecast forecast = plan();
    if (forecast.plan().subtasks().stream().anyMatch(plan -> generator.merges(plan).isEmpty())) {
      return inputsOnly(forecast);
    }
    while (!forecast.plan().subtasks().isEmpty() && !clock.instant().isAfter(deadline)) {
      commit(forecast.plan().subtasks());
      forecast = plan();
    }
    boolean finished = forecast.plan().subtasks().isEmpty();
    Figures total = endState.total(finished);
    if (!finished) {
      notes.add("The preview ran out of time. The task would go on beyond the state shown.");
    }
    if (merges > 0) {
      notes.add(accuracy(total.exact()));
    }
    rowCounts.samplingNote().ifPresent(notes::add);
    files.failureNote().ifPresent(notes::add);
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

  private void commit(List<PlannedSubtask> plans) throws IOException {
    List<Merge> planned = new ArrayList<>();
    for (PlannedSubtask plan : plans) {
      for (PlannedSubtask unit : generator.merges(plan)) {
        planned.add(new Merge(++merges, unit, endState.pieces()));
      }
      subtasks += plan.parts();
    }
    Map<Merge, Census> counted = rowCounts.count(planned);
    for (Merge merge : planned) {
      Outcome outcome = Outcome.of(merge, requireNonNull(counted.remove(merge)), byteCounts);
      List<SegmentRecord> outputs = endState.apply(outcome);
      checkSize();
      if (!outcome.leavesInputs()) {
        losses.add(outcome);
      }
      Subtask subtask = new Subtask(table, merge.plan());
      table =
          table.withSegmentsReplaced(
              merge.plan().inputs(),
              generator.accept(subtask, outputs, outcome.reportJson(), committedAt));
    }
  }

  private void checkSize() {
    long limit =
        MAX_FURTHER_OUTPUTS + (long) OUTPUTS_PER_SEGMENT * first.table().liveSegments().size();
    if (endState.made() > limit) {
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
        first.table().liveSegments().size(),
        whole.rows(),
        whole.bytes(),
        subtasks,
        total,
        losses.list(),
        buckets.size(),
        listed(buckets),
        last.waiting().size(),
        listed(last.waiting()),
        notes);
  }

  private static <T> List<T> listed(List<T> all) {
    return all.stream().limit(MAX_LISTED).toList();
  }
}
