package dev.cuvee.iceberg.attached;

import com.google.common.base.Throwables;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import dev.cuvee.controller.advice.health.TableHealth;
import dev.cuvee.controller.advice.preview.Preview;
import dev.cuvee.controller.api.attached.Attachments;
import dev.cuvee.controller.state.catalog.Catalog;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.controller.upkeep.retention.RetentionSettings;
import dev.cuvee.controller.upkeep.undo.UndoReport;
import dev.cuvee.controller.upkeep.undo.UndoRequest;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.format.text.Settings;
import dev.cuvee.iceberg.lake.AllowedPlaces;
import dev.cuvee.iceberg.lake.LakeIO;
import dev.cuvee.iceberg.maintain.Listing;
import io.grpc.BindableService;
import io.javalin.http.BadGatewayResponse;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.apache.commons.io.function.IOSupplier;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.RESTException;

/** Answers the controller's routes for attached Iceberg tables. */
public record IcebergAttachments(
    Catalog catalog,
    Mirrors mirrors,
    RetentionSettings retention,
    Path tempDir,
    InstantSource clock)
    implements Attachments {
  /** The controller finds this. */
  public static final class Plugin implements Provider {
    @Override
    public Attachments create(
        Catalog catalog,
        Settings settings,
        RetentionSettings retention,
        Path tempDir,
        InstantSource clock) {
      return new IcebergAttachments(
          catalog, new Mirrors(AllowedPlaces.from(settings), clock), retention, tempDir, clock);
    }
  }

  @Override
  public List<BindableService> services() {
    return List.of(new LakesService(catalog, mirrors, retention, clock));
  }

  @Override
  public Map<String, Map<String, String>> tablesIn(String namespace, Map<String, String> settings) {
    return Maps.toMap(
        mirrors.catalog(Attachment.Connection.parse(settings)).tablesIn(namespace),
        name ->
            ImmutableMap.<String, String>builder()
                .putAll(settings)
                .put("table", namespace + "." + name)
                .buildKeepingLast());
  }

  @Override
  public void tryOut(Map<String, String> settings) throws IOException {
    Attachment attachment = Attachment.parse(settings);
    Table table = reaching(() -> mirrors.load(attachment));
    LakeIO.of(table).check(table.location() + "/metadata");
    Optional.ofNullable(attachment.policy().rollups())
        .flatMap(rules -> rules.problemWith(table))
        .ifPresent(
            cause -> {
              throw new InvalidInputException("The table cannot be rolled up, since " + cause);
            });
  }

  @Override
  public TableSnapshot current(TableSnapshot table) throws IOException {
    return table.isAttached() ? reaching(() -> mirrors.refresh(table)).viewOf(table) : table;
  }

  @Override
  public TableSnapshot lastSeen(TableSnapshot table) {
    return table.isAttached()
        ? mirrors.lastSeen(table).map(mirror -> mirror.viewOf(table)).orElse(table)
        : table;
  }

  @Override
  public TableHealth health(TableSnapshot table, OptionalLong targetRows, Instant now) {
    if (!table.isAttached()) {
      return Attachments.super.health(table, targetRows, now);
    }
    return mirrors
        .failure(table)
        .map(cause -> PlanViews.unknownHealth(table.name(), cause))
        .or(() -> mirrors.known(table).map(mirror -> PlanViews.health(table.name(), mirror)))
        .orElse(PlanViews.unknownHealth(table.name(), "Its catalog has not answered yet."));
  }

  /** The connection is always the stored one, since a user who may only read can ask for this. */
  @Override
  public Preview preview(TableSnapshot table, Map<String, String> settings) throws IOException {
    Attachment stored = Attachment.of(table.config());
    Attachment tried =
        settings.isEmpty()
            ? stored
            : new Attachment(stored.connection(), stored.table(), Attachment.policyIn(settings));
    return PlanViews.preview(
        table.name(),
        new Mirror(
            table,
            tried,
            reaching(() -> Listing.of(mirrors.load(tried), tried.policy())),
            clock.instant()));
  }

  @Override
  public Optional<UndoReport> undo(UndoRequest request) throws IOException {
    return request.task().startsWith("Task_" + TableConfig.ATTACHED_TASK_TYPE + "_")
        ? Optional.of(reaching(new AttachedUndo(catalog, mirrors, tempDir, request)::run))
        : Optional.empty();
  }

  /** Another catalog's trouble is no fault of this controller. */
  private static <T> T reaching(IOSupplier<T> call) throws IOException {
    try {
      return call.get();
    } catch (RESTException | UncheckedIOException e) {
      throw new BadGatewayResponse(
          "The Iceberg table could not be read: " + Throwables.getRootCause(e));
    }
  }
}
