package dev.cuvee.controller.api.repair;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cuvee.controller.api.rest.Requests;
import dev.cuvee.controller.api.rest.Routes;
import dev.cuvee.controller.queue.tasks.ParkedWork;
import dev.cuvee.controller.queue.tasks.Scheduled;
import dev.cuvee.controller.queue.tasks.TaskOrder;
import dev.cuvee.controller.queue.tasks.TaskQueue;
import dev.cuvee.controller.state.catalog.Catalog;
import dev.cuvee.controller.state.catalog.CatalogState;
import dev.cuvee.controller.state.catalog.NotFoundException;
import dev.cuvee.controller.state.catalog.SegmentSwap;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.controller.state.deepstore.DeepStore;
import dev.cuvee.controller.upkeep.quarantine.FileCheck;
import dev.cuvee.controller.upkeep.quarantine.Inspector;
import dev.cuvee.controller.upkeep.quarantine.Verification;
import dev.cuvee.controller.upkeep.retention.RetentionManager;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.Json;
import dev.cuvee.proto.SegmentRecord;
import io.javalin.http.Context;
import io.javalin.http.Handler;
import io.javalin.http.ServiceUnavailableResponse;
import io.javalin.router.JavalinDefaultRoutingApi;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** Verifies a table's files, and lists, retries and drops its quarantined segments. */
public record QuarantineRoutes(
    Catalog catalog,
    DeepStore store,
    Inspector inspector,
    TaskQueue queue,
    RetentionManager retention)
    implements Routes {
  /**
   * What a retry did.
   *
   * @param tasks those that were begun for parked work
   * @param obstacles why parked work was not resumed
   */
  record Retried(
      List<String> released,
      List<Verification.Problem> problems,
      List<String> tasks,
      List<String> obstacles) {}

  record Dropped(List<QuarantineView.Segment> dropped) {}

  @Override
  public void addTo(JavalinDefaultRoutingApi routes) {
    routes.get("/tables/{table}/quarantine", this::list);
    routes.post("/tables/{table}/quarantine/retry", unavailableIfStoreFails(this::retry));
    routes.post("/tables/{table}/quarantine/drop", this::drop);
    routes.post("/tables/{table}/verify", unavailableIfStoreFails(this::verify));
  }

  private void list(Context ctx) {
    CatalogState state = catalog.state();
    ctx.json(QuarantineView.of(state, state.table(ctx.pathParam("table")), store));
  }

  private void verify(Context ctx) throws IOException {
    TableSnapshot table = catalog.table(ctx.pathParam("table"));
    String after = Objects.requireNonNullElse(ctx.queryParam("after"), "");
    ctx.json(Verification.nextBatch(inspector, store, table, after));
  }

  private void retry(Context ctx) throws IOException {
    List<String> names = names(ctx);
    TableSnapshot table = catalog.table(ctx.pathParam("table"));
    List<SegmentRecord> chosen = choose(table, names);
    List<Inspector.Finding> problems = inspector.checkFiles(table, chosen, FileCheck.VALUES);
    Set<SegmentRecord> stillBad =
        problems.stream().map(Inspector.Finding::segment).collect(toSet());
    List<Scheduled> resumed = names.isEmpty() ? resumeParked(table.name()) : List.of();
    ctx.json(
        new Retried(
            chosen.stream().filter(s -> !stillBad.contains(s)).map(SegmentRecord::getName).toList(),
            Verification.Problem.of(problems, table, store),
            resumed.stream().flatMap(each -> each.task().stream()).toList(),
            resumed.stream()
                .flatMap(
                    each ->
                        Stream.concat(
                            each.obstacles().stream(), each.errorsByTable().values().stream()))
                .toList()));
  }

  private List<Scheduled> resumeParked(String table) {
    CatalogState state = catalog.state();
    return ParkedWork.of(state, state.table(table)).stream()
        .filter(parked -> ParkedWork.isResumable(state, parked))
        .map(parked -> state.task(parked.getTask()).record())
        .map(task -> TaskOrder.manual(task.getType(), Set.of(table), task.getMinionTag()))
        .distinct()
        .map(queue::schedule)
        .toList();
  }

  private void drop(Context ctx) {
    List<String> names = names(ctx);
    String table = catalog.table(ctx.pathParam("table")).name();
    Dropped dropped =
        catalog.compute(
            tx -> {
              TableSnapshot before = tx.table(table);
              List<SegmentRecord> chosen = choose(before, names);
              tx.swap(table, SegmentSwap.delete(chosen));
              return new Dropped(
                  chosen.stream()
                      .map(each -> QuarantineView.segment(each, before, store))
                      .toList());
            });
    retention.retireDeleted(table);
    ctx.json(dropped);
  }

  /**
   * The segments that the body names; empty for all. A malformed request is refused, since ignoring
   * it would apply the call to all quarantined segments.
   */
  private static List<String> names(Context ctx) {
    String body = Requests.body(ctx);
    if (body.isBlank() && ctx.queryParamMap().isEmpty()) {
      return List.of();
    }
    JsonNode json = Json.tree(body);
    JsonNode segments = json.path("segments");
    if (!ctx.queryParamMap().isEmpty()
        || json.size() != 1
        || !segments.isArray()
        || segments.isEmpty()
        || !segments.valueStream().allMatch(JsonNode::isTextual)) {
      throw new InvalidInputException(
          "Name segments in a body such as {\"segments\": [\"NAME\"]}, or send nothing for all");
    }
    return segments.valueStream().map(JsonNode::asText).distinct().toList();
  }

  private static List<SegmentRecord> choose(TableSnapshot table, List<String> names) {
    if (names.isEmpty()) {
      return List.copyOf(table.quarantined());
    }
    return names.stream()
        .map(
            name ->
                table
                    .liveSegmentNamed(name)
                    .filter(SegmentRecord::hasQuarantine)
                    .orElseThrow(
                        () ->
                            new NotFoundException(
                                "Table %s has no quarantined segment %s"
                                    .formatted(table.name(), name))))
        .toList();
  }

  private static Handler unavailableIfStoreFails(Handler handler) {
    return ctx -> {
      try {
        handler.handle(ctx);
      } catch (IOException e) {
        throw new ServiceUnavailableResponse("The files could not be checked. " + e.getMessage());
      }
    };
  }
}
