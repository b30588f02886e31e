package dev.cuvee.controller.api.console;

import dev.cuvee.controller.api.attached.Attachments;
import dev.cuvee.controller.api.rest.Requests;
import dev.cuvee.controller.api.rest.Routes;
import dev.cuvee.controller.queue.tasks.Minions;
import dev.cuvee.controller.state.backup.StoreOwnership;
import dev.cuvee.controller.state.catalog.Catalog;
import dev.cuvee.controller.state.catalog.CatalogState;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.proto.SegmentRecord;
import dev.cuvee.proto.security.HttpGuard;
import io.javalin.http.Context;
import io.javalin.router.JavalinDefaultRoutingApi;
import java.time.InstantSource;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** {@code /overview}: the summaries that the console polls. They change nothing. */
public final class OverviewRoutes implements Routes {
  /**
   * The cluster in one line.
   *
   * @param mayChange false for a user who may only read
   * @param warning what an operator has to settle; null if nothing
   */
  record Status(
      boolean mayChange, int minions, int openTasks, int quarantined, @Nullable String warning) {}

  private final Catalog catalog;
  private final Minions minions;
  private final Attachments attachments;
  private final InstantSource clock;
  private final TableSummaries summaries;

  public OverviewRoutes(
      Catalog catalog, Minions minions, Attachments attachments, InstantSource clock) {
    this.attachments = attachments;
    this.catalog = catalog;
    this.minions = minions;
    this.clock = clock;
    summaries = new TableSummaries(attachments, clock);
  }

  @Override
  public void addTo(JavalinDefaultRoutingApi routes) {
    routes.get("/overview", ctx -> ctx.json(status(ctx)));
    routes.get("/overview/tables", ctx -> ctx.json(summaries.all(catalog.state())));
    routes.get("/overview/tables/{table}", ctx -> ctx.json(view(ctx)));
    routes.get(
        "/overview/tables/{table}/timeline",
        ctx -> ctx.json(Timeline.of(table(ctx).liveSegments(), window(ctx))));
    routes.get("/overview/tables/{table}/segments", ctx -> ctx.json(segments(ctx)));
    routes.get(
        "/overview/tasks",
        ctx -> ctx.json(work().tasks(Requests.parameter(ctx, "table"), page(ctx))));
    routes.get(
        "/overview/tasks/{task}", ctx -> ctx.json(work().detail(ctx.pathParam("task"), page(ctx))));
    routes.get("/overview/minions", ctx -> ctx.json(work().connectedMinions()));
  }

  private Status status(Context ctx) {
    CatalogState state = catalog.state();
    return new Status(
        HttpGuard.mayChange(ctx),
        minions.describe().size(),
        state.openTasks().size(),
        state.tables().stream().mapToInt(table -> table.quarantined().size()).sum(),
        StoreOwnership.warning(state).orElse(null));
  }

  private TableDetails view(Context ctx) {
    CatalogState state = catalog.state();
    TableSnapshot table = state.table(ctx.pathParam("table"));
    return TableDetails.of(state, table, summaries.of(state, table), clock.instant());
  }

  /** The live one with that {@code name}, or those in the window whose name {@code contains}. */
  private Page<Block> segments(Context ctx) {
    TableSnapshot table = table(ctx);
    String name = Requests.parameter(ctx, "name");
    String part = Requests.parameter(ctx, "contains");
    Span window = window(ctx);
    List<SegmentRecord> found =
        name.isEmpty()
            ? table.liveSegments().stream()
                .filter(segment -> !segment.hasStartMs() || Span.of(segment).overlaps(window))
                .filter(segment -> part.isEmpty() || segment.getName().contains(part))
                .toList()
            : table.liveSegmentNamed(name).stream().toList();
    return Page.of(found, page(ctx), Block::of);
  }

  private TableSnapshot table(Context ctx) {
    return attachments.lastSeen(catalog.table(ctx.pathParam("table")));
  }

  private WorkViews work() {
    return new WorkViews(catalog.state(), minions);
  }

  private static Span window(Context ctx) {
    return new Span(
        Requests.millis(ctx, "firstMs", Long.MIN_VALUE),
        Requests.millis(ctx, "lastMs", Long.MAX_VALUE));
  }

  private static long page(Context ctx) {
    return Requests.count(ctx, "page").orElse(1);
  }
}
