package dev.cuvee.controller.backup;

import dev.cuvee.controller.catalog.Catalog;
import dev.cuvee.controller.catalog.CatalogBackup;
import dev.cuvee.controller.catalog.CatalogState;
import dev.cuvee.controller.rest.Routes;
import dev.cuvee.controller.store.DeepStore;
import io.javalin.http.Context;
import io.javalin.router.JavalinDefaultRoutingApi;
import java.io.IOException;

/** Both calls are POSTs: a backup holds every config, so it is for those who may change them. */
public final class BackupRoutes implements Routes {
  private final Catalog catalog;
  private final DeepStore store;

  public BackupRoutes(Catalog catalog, DeepStore store) {
    this.catalog = catalog;
    this.store = store;
  }

  @Override
  public void addTo(JavalinDefaultRoutingApi routes) {
    routes.post("/cluster/backup", this::backUp);
    routes.post("/cluster/restore", this::restore);
  }

  private void backUp(Context ctx) throws IOException {
    CatalogState state = catalog.state();
    CatalogBackup.write(state, ctx.contentType("application/gzip").res().getOutputStream());
  }

  private void restore(Context ctx) throws IOException {
    ctx.json(new Restore(CatalogBackup.read(ctx.req().getInputStream()), store).into(catalog));
  }
}
