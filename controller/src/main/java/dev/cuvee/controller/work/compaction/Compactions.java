package dev.cuvee.controller.work.compaction;

import dev.cuvee.controller.queue.tasks.Scheduled;
import dev.cuvee.controller.queue.tasks.TaskControl;
import dev.cuvee.controller.queue.tasks.TaskOrder;
import dev.cuvee.controller.queue.tasks.TaskQueue;
import dev.cuvee.controller.state.catalog.Catalog;
import dev.cuvee.controller.state.catalog.CatalogState;
import dev.cuvee.controller.state.catalog.ConflictException;
import dev.cuvee.controller.state.catalog.NotFoundException;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.controller.state.catalog.TaskSnapshot;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.schema.Schema;
import dev.cuvee.format.table.TableConfig;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Begins compaction tasks, and finds them by their Druid ids. */
public record Compactions(Catalog catalog, TaskQueue queue) {
  public static final String TASK_TYPE = "CompactionTask";

  public static final String TASK_NAME_PREFIX = "Task_" + TASK_TYPE + "_";

  /** Begins the id of a task that an automatic compaction submitted. */
  public static final String AUTOMATIC_ID_PREFIX = "coordinator-issued";

  /** A task that has not been submitted, and its table with the metrics that it would add. */
  public record Proposal(TaskOrder order, TableSnapshot table) {}

  /**
   * Returns the task's id. A mistake in the spec is thrown. One that depends on the table's
   * segments gives a task that has failed, as in Druid. Neither changes the table.
   */
  public String submit(String taskJson) {
    CompactionOrder order = CompactionOrder.parse(taskJson, queue.now());
    CatalogState state = catalog.state();
    if (find(state, order.id()).isPresent()) {
      throw new InvalidInputException("Task[%s] already exists".formatted(order.id()));
    }
    TableSnapshot table = state.table(order.dataSource());
    order.spec().checkAgainst(table);
    Scheduled scheduled =
        queue.submit(
            order.toTaskOrder(order.intervalIn(table)),
            tx -> {
              order.checkSegments(table);
              if (tx.state().isStopped(TASK_TYPE)) {
                throw new ConflictException(TaskControl.explainStopped(TASK_TYPE));
              }
              order.spec().addMetrics(tx, table.name());
            });
    if (scheduled.task().isEmpty()) {
      throw new ConflictException(
          Stream.concat(scheduled.errorsByTable().values().stream(), scheduled.obstacles().stream())
              .findFirst()
              .orElse("The table changed while the task was submitted; submit it again"));
    }
    return order.id();
  }

  /** Makes the checks of {@link #submit}, and changes nothing. Every mistake is thrown. */
  public static Proposal propose(TableSnapshot table, String taskJson) {
    CompactionOrder order = CompactionOrder.parse(taskJson);
    if (!order.dataSource().equals(table.name())) {
      throw new InvalidInputException(
          "The request names table '%s', but its dataSource is '%s'"
              .formatted(table.name(), order.dataSource()));
    }
    Schema withNewMetrics = new MergeSpecs(order.spec(), table).checkAgainstRows();
    order.checkSegments(table);
    return new Proposal(
        order.toTaskOrder(order.intervalIn(table)),
        table.withConfig(TableConfig.parse(table.config().json(), withNewMetrics)));
  }

  /** Newest first. */
  public static List<CompactionStatus> tasks(CatalogState state) {
    return state.tasks(TASK_TYPE).stream()
        .sorted(TaskSnapshot.OLDEST_FIRST.reversed())
        .map(CompactionStatus::new)
        .toList();
  }

  public static Optional<CompactionStatus> find(CatalogState state, String id) {
    return state.findTask(taskName(id)).map(CompactionStatus::new);
  }

  /** What the queue calls the compaction with this id. */
  public static String taskName(String id) {
    return TASK_NAME_PREFIX + CompactionOrder.queueName(id);
  }

  public static CompactionStatus get(CatalogState state, String id) {
    return find(state, id)
        .orElseThrow(
            () -> new NotFoundException("Cannot find any task with id: [%s]".formatted(id)));
  }
}
