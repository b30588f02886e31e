package dev.cuvee.broker.snapshot;

import dev.cuvee.broker.syntax.QueryError;
import dev.cuvee.broker.syntax.QueryException;
import dev.cuvee.format.Json;
import dev.cuvee.format.merge.Metrics;
import dev.cuvee.format.table.SchemaJson;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.proto.ListTablesRequest;
import dev.cuvee.proto.SegmentRecord;
import dev.cuvee.proto.SnapshotReply;
import dev.cuvee.proto.SnapshotRequest;
import dev.cuvee.proto.client.ControllerLink;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Asks the leader every time, so that a query sees all that was acknowledged before it. A snapshot
 * that has not changed is not sent again.
 */
public final class Snapshots {
  private final ControllerLink link;
  private final Map<String, Snapshot> known = new ConcurrentHashMap<>();

  public Snapshots(ControllerLink link) {
    this.link = link;
  }

  /** Finds the table that a query means, whatever its letter case, with or without the type. */
  public String resolve(String spelling) throws QueryException {
    String name = spelling.replaceFirst("(?i)(_OFFLINE)?(\\$stored)?$", "");
    if (known.containsKey(name)) {
      return name; // If it has been dropped since, asking for its snapshot will tell.
    }
    List<String> tables = tables();
    if (tables.contains(name)) {
      return name;
    }
    List<String> alike = tables.stream().filter(name::equalsIgnoreCase).toList();
    if (alike.size() != 1) {
      throw noTable(spelling);
    }
    return alike.get(0);
  }

  public List<String> tables() throws QueryException {
    try {
      return link.catalog().listTables(ListTablesRequest.getDefaultInstance()).getTablesList();
    } catch (StatusRuntimeException e) {
      throw unavailable(e);
    }
  }

  public Snapshot current(String table) throws QueryException {
    return find(table).orElseThrow(() -> noTable(table));
  }

  /** None if the table is gone or cannot be queried. */
  List<SegmentRecord> liveSegments(String table) throws QueryException {
    try {
      return find(table).map(Snapshot::segments).orElse(List.of());
    } catch (QueryException e) {
      if (e.error() == QueryError.VALIDATION) {
        return List.of();
      }
      throw e;
    }
  }

  /** Empty if there is no such table. */
  private Optional<Snapshot> find(String table) throws QueryException {
    Snapshot last = known.get(table);
    SnapshotRequest request =
        SnapshotRequest.newBuilder()
            .setTable(table)
            .setKnownTag(last == null ? "" : last.tag())
            .build();
    try {
      SnapshotReply reply = link.catalog().getSnapshot(request);
      if (last != null && reply.getUnchanged()) {
        return Optional.of(last);
      }
      TableConfig config =
          TableConfig.parse(reply.getTableConfigJson(), SchemaJson.parse(reply.getSchemaJson()));
      Metrics metrics =
          reply.getMetricsJson().isEmpty()
              ? config.configuredMetrics()
              : Json.read(reply.getMetricsJson(), Metrics.class);
      Snapshot snapshot =
          new Snapshot(
              table,
              reply.getTag(),
              reply.getDirectory(),
              VisibleColumns.of(config, metrics),
              VisibleColumns.time(config),
              reply.getSegmentsList(),
              metrics.answers() == null
                  ? null
                  : new KeptTable(
                      config, metrics, reply.getSegmentsList(), reply.getLossJsonByFileMap()));
      known.put(table, snapshot);
      return Optional.of(snapshot);
    } catch (StatusRuntimeException e) {
      if (e.getStatus().getCode() == Status.Code.ABORTED) {
        // The controller cannot use the table's stored config, and says why.
        throw new QueryException(
            QueryError.VALIDATION, String.valueOf(e.getStatus().getDescription()));
      }
      if (e.getStatus().getCode() != Status.Code.NOT_FOUND) {
        throw unavailable(e);
      }
      known.remove(table);
      return Optional.empty();
    }
  }

  private static QueryException noTable(String name) {
    return new QueryException(QueryError.TABLE_DOES_NOT_EXIST, "there is no table " + name);
  }

  private static QueryException unavailable(StatusRuntimeException failure) {
    return new QueryException(
        QueryError.SEGMENT_UNAVAILABLE, "cannot reach the controller: " + failure.getMessage());
  }
}
