package dev.cuvee.controller.api.cluster;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.cuvee.controller.api.rest.Requests;
import dev.cuvee.controller.api.rest.Rights;
import dev.cuvee.controller.api.rest.Routes;
import dev.cuvee.controller.state.backup.Backups;
import dev.cuvee.controller.state.backup.Restore;
import dev.cuvee.controller.state.backup.StoreOwnership;
import dev.cuvee.controller.state.catalog.Catalog;
import dev.cuvee.controller.state.catalog.CatalogBackup;
import dev.cuvee.controller.state.catalog.CatalogState;
import dev.cuvee.format.table.TableNames;
import io.javalin.http.Context;
import io.javalin.http.ServiceUnavailableResponse;
import io.javalin.router.JavalinDefaultRoutingApi;
import java.io.IOException;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * The calls that back up and restore the catalog. A backup holds every config, so only an admin can
 * take one. This class also delays the reply to any change until the journal in the deep store has
 * it, so that a restore loses nothing that was acknowledged.
 */
public record BackupRoutes(Catalog catalog, Backups backups, Restore restore) implements Routes {
  /** Reading a task's state counts as acknowledging the loads and deletions that the task made. */
  private static final Pattern TASK_STATES =
      Pattern.compile("/(tasks|overview/tasks|druid/indexer)\\b.*");

  private static final String TERM = "backups.term";

  @Override
  public void addTo(JavalinDefaultRoutingApi routes) {
    routes.post("/cluster/backup", this::backUp);
    routes.post("/cluster/restore", this::restore);
    routes.post("/cluster/adopt", this::adopt);
    routes.beforeMatched(ctx -> ctx.attribute(TERM, backups.term()));
    routes.afterMatched(this::awaitJournal);
  }

  private void backUp(Context ctx) throws IOException {
    CatalogState state = catalog.state();
    CatalogBackup.write(state, ctx.contentType("application/gzip").res().getOutputStream());
  }

  private void restore(Context ctx) throws IOException {
    Requests.allowOnly(ctx, "newest", "table");
    Set<String> tables = ctx.queryParams("table").stream().map(TableNames::raw).collect(toSet());
    ctx.json(
        Requests.flag(ctx, "newest", false)
            ? restore.fromStore(tables)
            : restore.fromFile(CatalogBackup.read(ctx.req().getInputStream()), tables));
  }

  private void adopt(Context ctx) {
    catalog.update(StoreOwnership::adopt);
    ctx.json(new Requests.Status("The deep store is this cluster's, and retention works in it"));
  }

  private void awaitJournal(Context ctx) {
    boolean acknowledges = Rights.changes(ctx) || TASK_STATES.matcher(ctx.path()).matches();
    // A backup is streamed, so its answer has already begun.
    if (!acknowledges || ctx.statusCode() >= 400 || ctx.path().startsWith("/cluster/backup")) {
      return;
    }
    boolean confirmed;
    try {
      confirmed = backups.confirm(requireNonNull(ctx.<Long>attribute(TERM)));
    } catch (IOException e) {
      throw new ServiceUnavailableResponse(
          "The last change was made, but the deep store did not take its backup: "
              + e.getMessage());
    }
    if (!confirmed) {
      throw new ServiceUnavailableResponse(
          "The leader changed. The change may or may not have been made; check, then try again");
    }
  }
}
