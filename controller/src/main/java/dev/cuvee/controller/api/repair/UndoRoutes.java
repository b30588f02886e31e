package dev.cuvee.controller.api.repair;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.cuvee.controller.api.attached.Attachments;
import dev.cuvee.controller.api.rest.Requests;
import dev.cuvee.controller.api.rest.Routes;
import dev.cuvee.controller.state.catalog.Catalog;
import dev.cuvee.controller.state.catalog.UndoHolds;
import dev.cuvee.controller.upkeep.retention.RetentionManager;
import dev.cuvee.controller.upkeep.undo.SegmentHistory;
import dev.cuvee.controller.upkeep.undo.Undo;
import dev.cuvee.controller.upkeep.undo.UndoReport;
import dev.cuvee.controller.upkeep.undo.UndoRequest;
import dev.cuvee.controller.work.compaction.Compactions;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.time.Interval;
import dev.cuvee.proto.UndoRecord;
import io.javalin.http.Context;
import io.javalin.http.HttpStatus;
import io.javalin.router.JavalinDefaultRoutingApi;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** Undoes tasks, lists and releases their holds, and shows a segment's history. */
public record UndoRoutes(
    Catalog catalog, Undo undo, RetentionManager retention, Attachments attachments)
    implements Routes {
  private static final long DEFAULT_PAGE = 1_000;
  private static final long MAX_PAGE = 10_000;

  /** An error's usual keys, and the report's. */
  record Refusal(int code, String error, @JsonUnwrapped UndoReport report) {}

  record HoldList(List<Hold> holds) {}

  record Hold(String task, long undoneMs, List<String> intervals) {}

  @Override
  public void addTo(JavalinDefaultRoutingApi routes) {
    routes.post("/tasks/task/{task}/undo", this::undo);
    routes.get(
        "/tables/{table}/holds", ctx -> ctx.json(view(Requests.table(ctx, catalog).holds())));
    routes.delete("/tables/{table}/holds", this::resume);
    routes.get("/segments/{table}/{segment}/history", this::history);
  }

  private void undo(Context ctx) throws IOException {
    Requests.allowOnly(ctx, "cascade", "partial", "dryRun");
    UndoRequest request =
        new UndoRequest(
            taskName(ctx.pathParam("task")),
            Requests.flag(ctx, "cascade", false),
            Requests.flag(ctx, "partial", false),
            // A bare ?dryRun asks for one too.
            Requests.flag(ctx, "dryRun", ctx.queryParamMap().containsKey("dryRun")));
    Optional<UndoReport> elsewhere = attachments.undo(request);
    UndoReport report = elsewhere.isPresent() ? elsewhere.get() : undo.run(request);
    if (report.outcome() == UndoReport.Outcome.UNDONE) {
      report.tables().forEach(change -> retention.retireDeleted(change.table()));
    }
    if (report.refused()) {
      HttpStatus conflict = HttpStatus.CONFLICT;
      ctx.status(conflict).json(new Refusal(conflict.getCode(), report.message(), report));
    } else {
      ctx.json(report);
    }
  }

  private void resume(Context ctx) {
    Requests.allowOnly(ctx, "task", "type");
    String table = Requests.table(ctx, catalog).name();
    String only = Requests.parameter(ctx, "task");
    ctx.json(
        view(
            catalog.compute(
                tx ->
                    new UndoHolds(tx, table)
                        .release(task -> only.isEmpty() || task.equals(taskName(only))))));
  }

  private void history(Context ctx) {
    long limit = Requests.count(ctx, "limit").orElse(DEFAULT_PAGE);
    if (limit > MAX_PAGE) {
      throw new InvalidInputException("limit is %d; use at most %d".formatted(limit, MAX_PAGE));
    }
    long offset = Requests.countFromZero(ctx, "offset");
    ctx.json(
        SegmentHistory.of(Requests.table(ctx, catalog), ctx.pathParam("segment"), offset, limit));
  }

  /** A compaction is also known by its Druid id. */
  private static String taskName(String name) {
    return name.startsWith("Task_") ? name : Compactions.taskName(name);
  }

  private static HoldList view(List<UndoRecord> holds) {
    return new HoldList(holds.stream().map(UndoRoutes::hold).toList());
  }

  private static Hold hold(UndoRecord hold) {
    return new Hold(
        hold.getTask(),
        hold.getUndoneMs(),
        hold.getHeldList().stream()
            .map(span -> new Interval(span.getFirstMs(), span.getLastMs() + 1).toString())
            .toList());
  }
}
