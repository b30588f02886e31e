package dev.cuvee.controller.api.loads;

import com.google.common.base.Strings;
import com.google.common.collect.Streams;
import com.google.common.primitives.Ints;
import dev.cuvee.controller.api.rest.Requests;
import dev.cuvee.controller.api.rest.Routes;
import dev.cuvee.controller.state.catalog.Catalog;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.controller.state.deepstore.DeepStore;
import dev.cuvee.controller.work.load.JobSize;
import dev.cuvee.controller.work.load.LoadDecision;
import dev.cuvee.controller.work.load.LoadReport;
import dev.cuvee.controller.work.load.Publisher;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.time.Interval;
import dev.cuvee.ingest.BuiltSegment;
import dev.cuvee.ingest.NewSegment;
import dev.cuvee.ingest.Origin;
import dev.cuvee.ingest.SegmentBuilder;
import dev.cuvee.ingest.SegmentInspector;
import dev.cuvee.ingest.SegmentNames;
import dev.cuvee.ingest.job.BatchConfig;
import dev.cuvee.ingest.job.FileWorkers;
import dev.cuvee.ingest.rows.InputFile;
import dev.cuvee.ingest.rows.Omissions;
import io.javalin.http.Context;
import io.javalin.router.JavalinDefaultRoutingApi;
import java.io.IOException;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The routes by which rows enter a table. Each request takes effect whole or not at all. */
public final class IngestRoutes implements Routes {
  private final Catalog catalog;
  private final Publisher publisher;
  private final Path scratch;
  private final InstantSource clock;
  private final FileWorkers work = new FileWorkers();

  public IngestRoutes(Catalog catalog, DeepStore store, Path scratch, InstantSource clock) {
    this.catalog = catalog;
    this.publisher = new Publisher(catalog, store, clock);
    this.scratch = scratch;
    this.clock = clock;
  }

  @Override
  public void addTo(JavalinDefaultRoutingApi routes) {
    routes.post("/ingestFromFile", this::ingestFiles);
    routes.post("/v2/segments", this::uploadSegments);
    routes.post("/segments", this::uploadSegments);
    routes.post("/v2/segments/batch", this::pushJob);
  }

  private void ingestFiles(Context request) throws IOException, InterruptedException {
    TableSnapshot table = catalog.table(Requests.required(request, "tableNameWithType"));
    BatchConfig config =
        BatchConfig.parse(Strings.emptyToNull(Requests.parameter(request, "batchConfigMapStr")));
    SegmentBuilder builder = config.builder(table.config());
    SegmentNames names = config.names(table.config(), table.name(), String.valueOf(clock.millis()));
    Boolean optedOut = OptOutHeader.of(request);
    try (Uploads uploads = new Uploads(request, scratch)) {
      List<InputFile> files = uploads.receiveFiles("the upload");
      names.checkCanName(files.size());
      JobSize size = new JobSize();
      List<BuiltSegment> built =
          work.map(
              files,
              file -> {
                String uri = names.originUri(Origin.uriOfUpload(file.name()));
                BuiltSegment segment = builder.build(file, uri, uploads.newPath());
                size.add(segment.origin(), segment.summary());
                return segment;
              });
      List<NewSegment> segments = new ArrayList<>();
      List<Omissions> omissions = new ArrayList<>();
      for (int i = 0; i < files.size(); i++) {
        BuiltSegment segment = built.get(i);
        if (segment.summary().rows() > 0) {
          String name =
              names.name(Uploads.lastStep(files.get(i).name()), segment.summary().time(), null);
          segments.add(new NewSegment(name, segment.path(), segment.summary(), segment.origin()));
          omissions.add(segment.omissions());
        }
      }
      List<LoadDecision> loads = publisher.publish(table, segments, null, optedOut).loads();
      request.json(
          LoadReport.ofFiles(
              table.nameWithType(),
              Streams.zip(loads.stream(), omissions.stream(), LoadReport.Segment::of).toList()));
    }
  }

  private void uploadSegments(Context request) throws IOException, InterruptedException {
    TableSnapshot table = tableOfSegments(request);
    if (!request.isMultipartFormData()) {
      throw new InvalidInputException("Send the segment in a multipart form, as curl -F does");
    }
    Boolean optedOut = OptOutHeader.of(request);
    try (Uploads uploads = new Uploads(request, scratch)) {
      List<InputFile> files =
          uploads.receiveFiles("").stream()
              .map(file -> new InputFile(file.path(), Uploads.lastStep(file.name())))
              .toList();
      request.json(
          LoadReport.ofSegments(
              table.nameWithType(), reported(inspectAndPublish(table, files, null, optedOut))));
    }
  }

  private void pushJob(Context request) throws IOException, InterruptedException {
    Requests.allowOnly(request, "tableName", "tableType", "count", "replace");
    TableSnapshot table = tableOfSegments(request);
    int count = Objects.requireNonNullElse(Ints.tryParse(Requests.required(request, "count")), 0);
    String replace = request.queryParam("replace");
    Interval range = replace == null ? null : Interval.parse(replace);
    Boolean optedOut = OptOutHeader.of(request);
    try (Uploads uploads = new Uploads(request, scratch)) {
      List<InputFile> files = uploads.receiveArchive(count);
      Publisher.Result result = inspectAndPublish(table, files, range, optedOut);
      request.json(
          range == null
              ? LoadReport.ofJob(table.nameWithType(), reported(result))
              : LoadReport.ofSwap(
                  table.nameWithType(), range, result.swappedOut(), reported(result)));
    }
  }

  private Publisher.Result inspectAndPublish(
      TableSnapshot table,
      List<InputFile> files,
      @Nullable Interval range,
      @Nullable Boolean optedOut)
      throws IOException, InterruptedException {
    SegmentInspector inspector = new SegmentInspector(table.config());
    JobSize size = new JobSize();
    List<NewSegment> segments =
        work.map(
            files,
            file -> {
              NewSegment segment = inspector.inspect(file);
              size.add(segment.origin(), segment.summary());
              return segment;
            });
    return publisher.publish(table, segments, range, optedOut);
  }

  private static List<LoadReport.Segment> reported(Publisher.Result result) {
    return result.loads().stream().map(LoadReport.Segment::of).toList();
  }

  private TableSnapshot tableOfSegments(Context request) {
    String type = request.queryParam("tableType");
    if (type != null && !type.equalsIgnoreCase("OFFLINE")) {
      throw new InvalidInputException("tableType is '" + type + "'; all tables are OFFLINE");
    }
    return catalog.table(Requests.required(request, "tableName"));
  }
}
