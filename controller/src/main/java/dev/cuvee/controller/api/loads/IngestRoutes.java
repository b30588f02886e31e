package dev.cuvee.controller.api.loads;

import static dev.cuvee.controller.state.catalog.SegmentMarks.OPT_OUT;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Strings;
import com.google.common.primitives.Ints;
import dev.cuvee.controller.api.rest.Requests;
import dev.cuvee.controller.api.rest.Routes;
import dev.cuvee.controller.state.catalog.Catalog;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.controller.work.load.LoadReport;
import dev.cuvee.controller.work.load.UploadLoader;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.Json;
import dev.cuvee.format.time.Interval;
import dev.cuvee.ingest.SegmentBuilder;
import dev.cuvee.ingest.SegmentNames;
import dev.cuvee.ingest.job.BatchConfig;
import dev.cuvee.ingest.rows.InputFile;
import io.javalin.http.Context;
import io.javalin.router.JavalinDefaultRoutingApi;
import java.io.IOException;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The routes by which rows enter a table. Each request takes effect whole or not at all. */
public record IngestRoutes(Catalog catalog, UploadLoader loader, Path scratch, InstantSource clock)
    implements Routes {
  /**
   * Pinot's header for a segment's custom metadata, of which only {@code shouldNotMerge} counts.
   */
  private static final String CUSTOM_MAP_HEADER = "Pinot-SegmentZKMetadataCustomMapModifier";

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
    Boolean optedOut = optedOut(request);
    try (Uploads uploads = new Uploads(request, scratch)) {
      List<InputFile> files = uploads.receiveFiles("the upload");
      request.json(loader.loadFiles(table, files, builder, names, optedOut));
    }
  }

  private void uploadSegments(Context request) throws IOException, InterruptedException {
    TableSnapshot table = tableOfSegments(request);
    if (!request.isMultipartFormData()) {
      throw new InvalidInputException("Send the segment in a multipart form, as curl -F does");
    }
    Boolean optedOut = optedOut(request);
    try (Uploads uploads = new Uploads(request, scratch)) {
      List<InputFile> files =
          uploads.receiveFiles("").stream()
              .map(file -> new InputFile(file.path(), Uploads.withoutFolders(file.name())))
              .toList();
      LoadReport report = loader.loadSegments(table, files, null, optedOut);
      request.json(LoadReport.ofSegments(table.nameWithType(), report.segments()));
    }
  }

  private void pushJob(Context request) throws IOException, InterruptedException {
    Requests.allowOnly(request, "tableName", "tableType", "count", "replace");
    TableSnapshot table = tableOfSegments(request);
    int count = Objects.requireNonNullElse(Ints.tryParse(Requests.required(request, "count")), 0);
    String replace = request.queryParam("replace");
    Interval range = replace == null ? null : Interval.parse(replace);
    Boolean optedOut = optedOut(request);
    try (Uploads uploads = new Uploads(request, scratch)) {
      request.json(loader.loadSegments(table, uploads.receiveArchive(count), range, optedOut));
    }
  }

  private TableSnapshot tableOfSegments(Context request) {
    String type = request.queryParam("tableType");
    if (type != null && !type.equalsIgnoreCase("OFFLINE")) {
      throw new InvalidInputException("tableType is '" + type + "'; all tables are OFFLINE");
    }
    return catalog.table(Requests.required(request, "tableName"));
  }

  /** Whether the request's segments are to stay unmerged; null if it does not say. */
  private static @Nullable Boolean optedOut(Context request) {
    String header = request.header(CUSTOM_MAP_HEADER);
    if (header == null) {
      return null;
    }
    JsonNode modifier = Json.tree(header);
    String mode = modifier.path("mapModifyMode").asText();
    JsonNode value = modifier.path("map").path(OPT_OUT);
    if (!mode.matches("UPDATE|REPLACE")
        || !(value.isMissingNode() || value.asText().matches("(?i)true|false"))) {
      throw new InvalidInputException(
          "%s must be like {\"mapModifyMode\": \"UPDATE\", \"map\": {\"%s\": \"true\"}}"
              .formatted(CUSTOM_MAP_HEADER, OPT_OUT));
    }
    boolean isSilent = value.isMissingNode() && mode.equals("UPDATE");
    return isSilent ? null : Boolean.valueOf(value.asText());
  }
}
