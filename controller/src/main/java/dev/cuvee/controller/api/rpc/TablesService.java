package dev.cuvee.controller.api.rpc;

import dev.cuvee.controller.state.catalog.Catalog;
import dev.cuvee.controller.state.catalog.CatalogState;
import dev.cuvee.controller.state.catalog.NotLeaderException;
import dev.cuvee.controller.state.catalog.TableMetrics;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.controller.state.deepstore.DeepStore;
import dev.cuvee.format.Json;
import dev.cuvee.format.table.SchemaJson;
import dev.cuvee.proto.ListTablesReply;
import dev.cuvee.proto.ListTablesRequest;
import dev.cuvee.proto.SegmentRecord;
import dev.cuvee.proto.SnapshotReply;
import dev.cuvee.proto.SnapshotRequest;
import dev.cuvee.proto.TablesGrpc;
import io.grpc.stub.StreamObserver;
import java.nio.file.Path;
import java.util.function.BooleanSupplier;

/** Gives brokers the tables' snapshots. */
public final class TablesService extends TablesGrpc.TablesImplBase {
  private final Catalog catalog;
  private final DeepStore store;
  private final BooleanSupplier leads;

  /** {@code leads} tells whether the read lease is held, without which the catalog may be old. */
  public TablesService(Catalog catalog, DeepStore store, BooleanSupplier leads) {
    this.leads = leads;
    this.catalog = catalog;
    this.store = store;
  }

  @Override
  public void listTables(ListTablesRequest request, StreamObserver<ListTablesReply> caller) {
    Replies.answer(
        caller, () -> ListTablesReply.newBuilder().addAllTables(current().tableNames()).build());
  }

  @Override
  public void getSnapshot(SnapshotRequest request, StreamObserver<SnapshotReply> caller) {
    Replies.answer(caller, () -> snapshot(request));
  }

  private CatalogState current() {
    if (!leads.getAsBoolean()) {
      throw new NotLeaderException();
    }
    return catalog.state();
  }

  private SnapshotReply snapshot(SnapshotRequest request) {
    TableSnapshot table = current().table(request.getTable()).requireOwn();
    String tag = table.id() + "/" + table.version();
    SnapshotReply.Builder reply = SnapshotReply.newBuilder().setTag(tag);
    if (tag.equals(request.getKnownTag())) {
      return reply.setUnchanged(true).build();
    }
    for (SegmentRecord segment : table.liveSegments()) {
      reply.addSegments(
          segment.toBuilder()
              .clearSummaryJson()
              .clearCustom()
              .setRolledUp(TableMetrics.isKnownRolledUp(segment)));
    }
    TableMetrics.losses(table)
        .forEach((file, loss) -> reply.putLossJsonByFile(file, Json.write(loss)));
    return reply
        .setTable(table.name())
        .setVersion(table.version())
        .setSchemaJson(SchemaJson.write(table.schema()))
        .setTableConfigJson(table.config().json())
        .setMetricsJson(Json.write(TableMetrics.of(table)))
        .setDirectory(store.localFolder(table.name()).map(Path::toString).orElse(""))
        .build();
  }
}
