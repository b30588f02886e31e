package dev.cuvee.controller.simulation;

import dev.cuvee.controller.queue.tasks.TaskControl;
import dev.cuvee.controller.queue.tasks.TaskOrder;
import dev.cuvee.controller.queue.tasks.TaskOrder.Trigger;
import dev.cuvee.controller.simulation.Node.Answer;
import dev.cuvee.controller.simulation.Visits.Settings;
import dev.cuvee.controller.state.catalog.DefinitionWriter;
import dev.cuvee.controller.state.catalog.SegmentMarks;
import dev.cuvee.controller.state.catalog.SegmentSwap;
import dev.cuvee.controller.state.catalog.UndoHolds;
import dev.cuvee.controller.upkeep.undo.Undo;
import dev.cuvee.controller.upkeep.undo.UndoReport;
import dev.cuvee.controller.upkeep.undo.UndoRequest;
import dev.cuvee.format.table.MergeRollupConfig;
import dev.cuvee.proto.SegmentRecord;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A user who schedules, undoes, deletes and reconfigures, by the calls that the routes make. */
final class Operator {
  private final Table table;
  private final World world;
  private final boolean expires;
  private final List<String> tasks = new ArrayList<>();
  private Settings settings;

  Operator(World world, Table table) {
    this.world = world;
    this.table = table;
    expires = world.chance(0.5);
    table.model.setExpires(expires);
  }

  void schedule(Node node) {
    schedule(node, world.chance(0.5) ? Trigger.MANUAL_TRIGGER : Trigger.CRON_TRIGGER);
  }

  /** The task is for all tables. */
  void schedule(Node node, Trigger trigger) {
    TaskOrder order =
        new TaskOrder(
            MergeRollupConfig.TASK_TYPE, Set.of(), trigger, "", "t" + world.nextId(), Map.of());
    world.trace.note("user schedules", order.name(), "at", node);
    node.schedule(order);
  }

  void cancel(Node node) {
    world.withOneOf(
        node.catalog.state().openTasks(),
        task -> {
          world.trace.note("user:", Event.TASK_CANCELLED, task.name());
          node.request(() -> new TaskControl(node.queue).cancel(task.name()));
        });
  }

  /** Makes the task a choice for an undo. */
  void sawCommit(String task) {
    tasks.add(task);
  }

  /** No undo may change what is visible, so the model is not told. */
  void undo(Node node) {
    world.withOneOf(
        tasks,
        task ->
            undo(
                node,
                new UndoRequest(task, world.chance(0.7), world.chance(0.5), /* dryRun= */ false)));
  }

  private void undo(Node node, UndoRequest request) {
    world.trace.note("user sends", request, "to", node);
    node.request(
        () -> {
          UndoReport report = new Undo(node.catalog, node.store).run(request);
          world.trace.note(
              " ",
              report.outcome() == UndoReport.Outcome.UNDONE ? Event.UNDONE : Event.UNDO_REFUSED,
              report.message());
        });
  }

  void resume(Node node) {
    node.request(
        () ->
            node.catalog
                .compute(tx -> new UndoHolds(tx, table.name).release(task -> true))
                .forEach(hold -> world.trace.note("user:", Event.HOLD_RELEASED, hold.getTask())));
  }

  /** Sets the mark that the inspector would. The file itself stays sound. */
  void quarantine(Node node) {
    world.withOneOf(
        table.judge.liveSegments(),
        segment -> {
          world.trace.note("user:", Event.QUARANTINED, segment.getFile());
          node.request(
              () ->
                  node.catalog.update(
                      tx ->
                          new SegmentMarks(tx, table.name)
                              .setQuarantine(segment.getFile(), Optional.of("It is damaged"))));
        });
  }

  void liftQuarantine(Node node) {
    node.request(
        () ->
            node.catalog.update(
                tx -> {
                  for (SegmentRecord segment : tx.table(table.name).quarantined()) {
                    world.trace.note("user releases", segment.getFile());
                    new SegmentMarks(tx, table.name)
                        .setQuarantine(segment.getFile(), Optional.empty());
                  }
                }));
  }

  void editConfig(Node node) {
    save(node, Settings.draw(world, table.name, expires));
  }

  void stopExpiry(Node node) {
    save(node, settings.withoutExpiry());
  }

  private void save(Node node, Settings changed) {
    settings = changed;
    world.trace.note("user:", Event.CONFIG_EDIT, changed);
    node.request(
        () -> node.catalog.update(tx -> new DefinitionWriter(tx).putTable(changed.config())));
  }

  void delete(Node node) {
    world.withOneOf(table.judge.liveSegments(), segment -> delete(node, segment));
  }

  private void delete(Node node, SegmentRecord segment) {
    world.trace.note("user deletes", segment.getFile(), "at", node);
    long bits = Row.bitsOf(table.shelf.folder.get(segment.getFile()).rows());
    Model.Request request = table.model.begin(List.of(new Model.Change(0, () -> bits)));
    Answer answer =
        node.request(
            () ->
                node.catalog.update(
                    tx -> tx.swap(table.name, SegmentSwap.delete(List.of(segment)))));
    request.answered(answer);
    if (answer == Answer.DONE) {
      world.trace.note(" ", Event.DELETE);
      if (!node.isInRetention()) {
        node.request(() -> node.retention.retireDeleted(table.name));
      }
    }
  }
}
