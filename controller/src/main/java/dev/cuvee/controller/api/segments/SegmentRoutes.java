package dev.cuvee.controller.api.segments;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.google.common.collect.Maps;
import dev.cuvee.controller.api.attached.Attachments;
import dev.cuvee.controller.api.rest.Requests;
import dev.cuvee.controller.api.rest.Requests.Status;
import dev.cuvee.controller.api.rest.Routes;
import dev.cuvee.controller.state.catalog.Catalog;
import dev.cuvee.controller.state.catalog.ConflictException;
import dev.cuvee.controller.state.catalog.NotFoundException;
import dev.cuvee.controller.state.catalog.SegmentSwap;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.controller.state.deepstore.DeepStore;
import dev.cuvee.controller.upkeep.retention.RetentionManager;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.proto.SegmentRecord;
import io.javalin.http.ContentType;
import io.javalin.http.Context;
import io.javalin.router.JavalinDefaultRoutingApi;
import java.io.IOException;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Listing, inspecting, downloading and deleting segments. */
public record SegmentRoutes(
    Catalog catalog, DeepStore store, RetentionManager retention, Attachments attachments)
    implements Routes {
  /** If writing fails, the JSON is left unclosed, so that a partial listing does not look whole. */
  private static final ObjectWriter LISTINGS =
      new ObjectMapper()
          .writer()
          .withoutFeatures(
              JsonGenerator.Feature.AUTO_CLOSE_JSON_CONTENT,
              JsonGenerator.Feature.AUTO_CLOSE_TARGET,
              JsonGenerator.Feature.FLUSH_PASSED_TO_STREAM);

  @Override
  public void addTo(JavalinDefaultRoutingApi routes) {
    routes.get(
        "/tables/{table}/snapshot",
        ctx -> stream(ctx, SegmentViews.snapshot(ctx, attachments.current(table(ctx)), store)));
    routes.get("/segments/{table}", this::list);
    routes.delete("/segments/{table}", this::deleteMany);
    routes.get("/segments/{table}/lineage", this::lineage);
    routes.get("/segments/{table}/crc", ctx -> stream(ctx, byName(table(ctx), SegmentViews::crc)));
    routes.get("/segments/{table}/metadata", this::allMetadata);
    routes.get("/segments/{table}/{segment}/metadata", this::metadata);
    routes.get("/segments/{table}/{segment}", this::download);
    routes.head("/segments/{table}/{segment}", this::download);
    routes.delete("/segments/{table}/{segment}", this::deleteOne);
  }

  private void list(Context ctx) throws IOException {
    TableSnapshot table = attachments.current(table(ctx));
    Stream<SegmentRecord> segments =
        Requests.flag(ctx, "excludeReplacedSegments", false)
            ? table.liveSegments().stream()
            : listed(table);
    List<String> names =
        segments.filter(inAskedRange(ctx)).map(SegmentRecord::getName).sorted().distinct().toList();
    stream(ctx, List.of(Map.of("OFFLINE", names)));
  }

  private static Predicate<SegmentRecord> inAskedRange(Context ctx) {
    long fromMs = Requests.millis(ctx, "startTimestamp", Long.MIN_VALUE);
    long toMs = Requests.millis(ctx, "endTimestamp", Long.MAX_VALUE);
    Predicate<SegmentRecord> timeless = segment -> !segment.hasStartMs();
    return Requests.flag(ctx, "excludeOverlapping", false)
        ? timeless.or(segment -> segment.getStartMs() >= fromMs && segment.getEndMs() < toMs)
        : timeless.or(segment -> segment.getEndMs() >= fromMs && segment.getStartMs() < toMs);
  }

  private void lineage(Context ctx) throws IOException {
    requireType(ctx);
    TableSnapshot table = table(ctx);
    SegmentViews.Lineage lineage = SegmentViews.lineage(table);
    // Pinot's body is empty until a table's first merge.
    if (!lineage.lineageEntries().isEmpty()
        || table.liveSegments().stream().anyMatch(SegmentRecord::hasMerge)) {
      stream(ctx, lineage);
    }
  }

  private void allMetadata(Context ctx) throws IOException {
    TableSnapshot table = table(ctx);
    stream(ctx, byName(table, segment -> SegmentViews.metadata(ctx, table, segment)));
  }

  private void metadata(Context ctx) {
    TableSnapshot table = table(ctx);
    String name = ctx.pathParam("segment");
    SegmentRecord segment = find(table, name).orElseThrow(() -> notFound(table, name));
    ctx.json(SegmentViews.metadata(ctx, table, segment));
  }

  /**
   * Takes a segment's name, or a file's name as a snapshot gives it. That file may be in the trash.
   */
  private void download(Context ctx) throws IOException {
    TableSnapshot table = table(ctx);
    String name = ctx.pathParam("segment");
    String file =
        table.segment(name).or(() -> find(table, name)).map(SegmentRecord::getFile).orElse(name);
    try (SeekableByteChannel content = store.open(table.name(), file)) {
      Downloads.send(ctx, content);
    } catch (NoSuchFileException e) {
      throw notFound(table, name);
    }
  }

  private void deleteOne(Context ctx) {
    delete(ctx, table -> List.of(deletable(table, ctx.pathParam("segment"))));
    ctx.json(new Status("Segment deleted"));
  }

  private void deleteMany(Context ctx) {
    requireType(ctx);
    Requests.allowOnly(ctx, "type", "segments", "retention");
    List<String> names = ctx.queryParams("segments").stream().distinct().toList();
    if (names.isEmpty()) {
      String table = delete(ctx, found -> List.copyOf(found.liveSegments())).nameWithType();
      ctx.json(new Status("All segments of table " + table + " deleted"));
    } else {
      delete(ctx, table -> names.stream().map(name -> deletable(table, name)).toList());
      ctx.json(new Status("Deleted segments: " + names));
    }
  }

  private TableSnapshot delete(Context ctx, Function<TableSnapshot, List<SegmentRecord>> choose) {
    String name = Requests.tableName(ctx);
    TableSnapshot table =
        catalog.compute(
            tx -> {
              tx.swap(name, SegmentSwap.delete(choose.apply(tx.table(name).requireOwn())));
              return tx.table(name);
            });
    retention.retireDeleted(table.name());
    return table;
  }

  private static SegmentRecord deletable(TableSnapshot table, String name) {
    SegmentRecord segment = find(table, name).orElseThrow(() -> notFound(table, name));
    if (!table.isLive(segment.getFile())) {
      throw new ConflictException(
          "Segment %s was replaced, or belongs to a replacement in progress; see the table's lineage"
              .formatted(name));
    }
    return segment;
  }

  private static void requireType(Context ctx) {
    if (Requests.parameter(ctx, "type").isEmpty()) {
      throw new InvalidInputException("Table type should be given: add type=OFFLINE");
    }
  }

  private TableSnapshot table(Context ctx) {
    return Requests.table(ctx, catalog);
  }

  private static Stream<SegmentRecord> listed(TableSnapshot table) {
    return Stream.concat(table.liveSegments().stream(), SegmentViews.replaced(table));
  }

  private static <T> Map<String, T> byName(TableSnapshot table, Function<SegmentRecord, T> view) {
    Map<String, SegmentRecord> segments = new TreeMap<>();
    listed(table).forEachOrdered(each -> segments.putIfAbsent(each.getName(), each));
    return Maps.transformValues(segments, view::apply);
  }

  private static Optional<SegmentRecord> find(TableSnapshot table, String name) {
    return table
        .liveSegmentNamed(name)
        .or(() -> SegmentViews.replaced(table).filter(s -> s.getName().equals(name)).findAny());
  }

  private static NotFoundException notFound(TableSnapshot table, String segment) {
    return new NotFoundException(
        "Failed to find segment: %s in table: %s".formatted(segment, table.name()));
  }

  /** For a reply that grows with the table. It is sent as it is written, and never held whole. */
  private static void stream(Context ctx, Object listing) throws IOException {
    LISTINGS.writeValue(ctx.contentType(ContentType.APPLICATION_JSON).outputStream(), listing);
  }
}
