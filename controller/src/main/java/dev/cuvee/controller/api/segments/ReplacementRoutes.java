package dev.cuvee.controller.api.segments;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.cuvee.controller.api.rest.Requests;
import dev.cuvee.controller.api.rest.Routes;
import dev.cuvee.controller.state.catalog.Catalog;
import dev.cuvee.controller.state.catalog.ConflictException;
import dev.cuvee.controller.state.catalog.OutsideReplacements;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.controller.state.deepstore.DeepStore;
import dev.cuvee.controller.upkeep.retention.RetentionManager;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.ingest.SegmentNames;
import dev.cuvee.proto.LineageEntry;
import dev.cuvee.proto.SegmentRecord;
import io.javalin.http.Context;
import io.javalin.router.JavalinDefaultRoutingApi;
import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The calls by which an outside writer swaps segments atomically. */
public record ReplacementRoutes(Catalog catalog, DeepStore store, RetentionManager retention)
    implements Routes {
  private static final String ENTRY_ID = "segmentLineageEntryId";

  @Override
  public void addTo(JavalinDefaultRoutingApi routes) {
    routes.post("/segments/{table}/startReplaceSegments", this::start);
    routes.post("/segments/{table}/endReplaceSegments", this::end);
    routes.post("/segments/{table}/revertReplaceSegments", this::revert);
  }

  private void start(Context ctx) {
    String table = Requests.table(ctx, catalog).name();
    JsonNode body = body(ctx);
    Set<String> from = names(body, "segmentsFrom");
    Set<String> to = names(body, "segmentsTo");
    to.forEach(name -> SegmentNames.checked(name));
    boolean force = Requests.flag(ctx, "forceCleanup", false);
    String id = catalog.compute(tx -> new OutsideReplacements(tx, table).start(from, to, force));
    retention.retireDeleted(table);
    ctx.json(Map.of(ENTRY_ID, id));
  }

  private void end(Context ctx) {
    String table = Requests.table(ctx, catalog).name();
    String id = Requests.required(ctx, ENTRY_ID);
    Set<String> only = names(body(ctx), "segmentsTo");
    catalog.update(tx -> new OutsideReplacements(tx, table).end(id, only));
  }

  private void revert(Context ctx) throws IOException {
    String table = Requests.table(ctx, catalog).name();
    String id = Requests.required(ctx, ENTRY_ID);
    boolean force = Requests.flag(ctx, "forceRevert", false);
    checkReturningFiles(catalog.table(table), id);
    catalog.update(tx -> new OutsideReplacements(tx, table).revert(id, force));
    retention.retireDeleted(table);
  }

  /** Refuses a revert that would replace good segments with damaged ones. */
  private void checkReturningFiles(TableSnapshot table, String id) throws IOException {
    List<SegmentRecord> returning =
        table
            .lineageEntry(id)
            .filter(entry -> entry.getState() == LineageEntry.State.COMPLETED)
            .map(table::hiddenBy)
            .orElse(List.of());
    List<SegmentRecord> lost = store.lostAmong(table.name(), returning);
    if (!lost.isEmpty()) {
      throw new ConflictException(
          "The file of segment %s is missing or damaged, so this entry cannot be reverted"
              .formatted(lost.get(0).getName()));
    }
  }

  /** A misspelt key is refused: read as an empty list, it would double or delete rows. */
  private static JsonNode body(Context ctx) {
    if (Set.of("", "null").contains(Requests.body(ctx).strip())) {
      return MissingNode.getInstance();
    }
    JsonNode body = Requests.jsonObject(ctx);
    Requests.allowOnly(body, "segmentsFrom", "segmentsTo", "customMap");
    return body;
  }

  private static Set<String> names(JsonNode body, String key) {
    JsonNode list = body.path(key);
    if (body.hasNonNull(key)
        && !(list.isArray() && list.valueStream().allMatch(JsonNode::isTextual))) {
      throw new InvalidInputException(key + " must be a list of segment names");
    }
    Set<String> names = new LinkedHashSet<>();
    list.forEach(name -> names.add(name.asText()));
    return names;
  }
}
