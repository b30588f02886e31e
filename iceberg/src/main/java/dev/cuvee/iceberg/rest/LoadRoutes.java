package dev.cuvee.iceberg.rest;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonRawValue;
import com.google.common.base.Strings;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.cuvee.controller.api.rest.Requests;
import dev.cuvee.controller.api.rest.Routes;
import dev.cuvee.controller.api.rest.RoutesPlugin.Parts;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.controller.state.deepstore.DirectAccess;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.iceberg.projection.Projection;
import dev.cuvee.iceberg.projection.Served;
import io.javalin.http.Context;
import io.javalin.http.ForbiddenResponse;
import io.javalin.router.JavalinDefaultRoutingApi;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.iceberg.rest.requests.RemoteSignRequest;
import org.apache.iceberg.rest.requests.RemoteSignRequestParser;

/** Loads a table, and signs the reads of its files. */
final class LoadRoutes implements Routes {
  /** Iceberg's Java client from 1.12 on, which was tested with its vectorized reader. */
  private static final Pattern VECTORIZES =
      Pattern.compile("Apache Iceberg (1\\.(1[2-9]|[2-9]\\d)|[2-9])\\..*");

  record Loaded(
      @JsonProperty("metadata-location") String metadataLocation,
      @JsonRawValue String metadata,
      Map<String, String> config) {}

  record Signed(URI uri, Map<String, List<String>> headers) {}

  private final Parts parts;

  /** By table id. One that is dropped is made again from the deep store. */
  private final Cache<String, Projection> projections =
      CacheBuilder.newBuilder().expireAfterAccess(Duration.ofHours(1)).softValues().build();

  LoadRoutes(Parts parts) {
    this.parts = parts;
  }

  @Override
  public void addTo(JavalinDefaultRoutingApi routes) {
    routes.get(CatalogPaths.TABLE, this::load);
    routes.head(CatalogPaths.TABLE, this::exists);
    routes.post(CatalogPaths.SIGN, this::sign);
    // It is not listed as an endpoint, but older clients report to it all the same.
    routes.post(CatalogPaths.METRICS, this::exists);
  }

  private void exists(Context ctx) {
    var unused = CatalogPaths.table(ctx, parts.catalog());
    ctx.status(204);
  }

  private void load(Context ctx) throws IOException {
    boolean currentOnly =
        Requests.checked(ctx, "snapshots", text -> text.matches("all|refs"), "all or refs")
            .filter("refs"::equals)
            .isPresent();
    TableSnapshot table = CatalogPaths.table(ctx, parts.catalog());
    Served served =
        projections
            .asMap()
            .computeIfAbsent(
                table.id(),
                id ->
                    new Projection(
                        parts.catalog(),
                        parts.store(),
                        parts.holds(),
                        parts.clock(),
                        Projection.Limits.DEFAULT,
                        table))
            .load();
    boolean vectorizes = VECTORIZES.matcher(header(ctx, "X-Client-Version")).matches();
    boolean signs =
        parts.store().direct().isPresent()
            && header(ctx, "X-Iceberg-Access-Delegation").contains("remote-signing");
    ctx.json(
        new Loaded(
            served.location(),
            served.json(vectorizes, currentOnly),
            signs ? signerConfig(table) : Map.of()));
  }

  /** Each release of the clients looks for the endpoint under its own key. */
  private static Map<String, String> signerConfig(TableSnapshot table) {
    String endpoint =
        "v1/namespaces/%s/tables/%s/sign".formatted(CatalogPaths.DEFAULT, table.name());
    return Map.of(
        "s3.remote-signing-enabled",
        "true",
        "s3.signer.endpoint",
        endpoint,
        "signer.endpoint",
        endpoint);
  }

  private void sign(Context ctx) throws IOException {
    TableSnapshot table = CatalogPaths.table(ctx, parts.catalog());
    DirectAccess s3 =
        parts
            .store()
            .direct()
            .orElseThrow(
                () ->
                    new InvalidInputException(
                        "The deep store is a folder, so there is nothing to sign"));
    RemoteSignRequest request = signRequest(ctx);
    Optional<URI> file = fileOf(table, request.uri());
    Optional<Map<String, List<String>>> headers =
        file.isEmpty()
            ? Optional.empty()
            : s3.signOutsideRead(file.get(), request.method(), request.uri(), request.headers());
    Signed signed =
        new Signed(
            request.uri(),
            headers.orElseThrow(
                () ->
                    new ForbiddenResponse(
                        "Only reads of the files of table %s are signed, at the controller's own address of S3"
                            .formatted(table.name()))));
    // Lets the client use the signature for half a minute.
    ctx.header("Cache-Control", "private").json(signed);
  }

  private static RemoteSignRequest signRequest(Context ctx) {
    try {
      return RemoteSignRequestParser.fromJson(Requests.jsonObject(ctx));
    } catch (IllegalArgumentException e) {
      throw new InvalidInputException("The body is no request to sign: " + e.getMessage(), e);
    }
  }

  /** Where the table has a segment or a metadata file with the name that the URL ends in. */
  private Optional<URI> fileOf(TableSnapshot table, URI url) {
    String path = Strings.nullToEmpty(url.getRawPath());
    String name = path.substring(path.lastIndexOf('/') + 1);
    if (table.segment(name).isPresent()) {
      return Optional.of(parts.store().uri(table.name(), name));
    }
    return Optional.of(name)
        .filter(plain -> plain.matches("\\w[\\w.-]*"))
        .map(parts.store().icebergFolder(table.name(), table.id())::uri);
  }

  private static String header(Context ctx, String name) {
    return Strings.nullToEmpty(ctx.header(name));
  }
}
