package dev.cuvee.controller.api.tables;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cuvee.controller.api.rest.Requests;
import dev.cuvee.controller.api.rest.Requests.Saved;
import dev.cuvee.controller.api.rest.Requests.Status;
import dev.cuvee.controller.api.rest.Routes;
import dev.cuvee.controller.state.catalog.Catalog;
import dev.cuvee.controller.state.catalog.CatalogState;
import dev.cuvee.controller.state.catalog.ConflictException;
import dev.cuvee.controller.state.catalog.DefinitionWriter;
import dev.cuvee.controller.state.catalog.StoredDefinition;
import dev.cuvee.controller.upkeep.definitions.Definitions;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.Json;
import dev.cuvee.format.schema.Schema;
import dev.cuvee.format.table.JsonSection;
import dev.cuvee.format.table.SchemaJson;
import io.javalin.http.Context;
import io.javalin.http.UploadedFile;
import io.javalin.router.JavalinDefaultRoutingApi;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;

/** {@code /schemas}. */
public record SchemaRoutes(Catalog catalog, Definitions definitions) implements Routes {
  @Override
  public void addTo(JavalinDefaultRoutingApi routes) {
    routes.get("/schemas", ctx -> ctx.json(catalog.state().schemaNames()));
    routes.post("/schemas", this::add);
    routes.post("/schemas/validate", this::validate);
    routes.get("/schemas/{name}", ctx -> ctx.json(shown(catalog.state(), ctx.pathParam("name"))));
    routes.put("/schemas/{name}", this::update);
    routes.delete("/schemas/{name}", this::delete);
  }

  private void add(Context ctx) throws IOException {
    SchemaJson posted = read(ctx);
    String name = posted.schema().name();
    boolean override = Requests.flag(ctx, "override", true);
    catalog.update(
        tx -> {
          if (!override && tx.state().findSchema(name).isPresent()) {
            throw new ConflictException("Schema: " + name + " already exists");
          }
          definitions.saveSchema(tx, posted.schema());
        });
    ctx.json(new Saved(posted.unrecognized(), name + " successfully added"));
  }

  private void validate(Context ctx) throws IOException {
    SchemaJson posted = read(ctx);
    definitions.checkSchema(catalog.state(), posted.schema());
    ObjectNode reply = SchemaJson.toTree(posted.schema());
    ctx.json(reply.putPOJO("unrecognizedProperties", posted.unrecognized()));
  }

  private void update(Context ctx) throws IOException {
    String name = ctx.pathParam("name");
    SchemaJson posted = read(ctx);
    catalog.update(
        tx -> {
          tx.state().schema(name); // A PUT does not create one.
          Requests.checkSameName("schema", name, posted.schema().name());
          definitions.saveSchema(tx, posted.schema());
        });
    ctx.json(new Saved(posted.unrecognized(), name + " successfully added"));
  }

  private void delete(Context ctx) {
    String name = ctx.pathParam("name");
    catalog.update(tx -> new DefinitionWriter(tx).dropSchema(name));
    ctx.json(new Status("Schema " + name + " deleted"));
  }

  /** A schema that this release cannot use is shown as it was stored. */
  static JsonNode shown(CatalogState state, String name) {
    StoredDefinition<Schema> schema = state.schema(name);
    return schema
        .ifUsable()
        .<JsonNode>map(SchemaJson::toTree)
        .orElseGet(() -> Json.tree(schema.json()));
  }

  private static SchemaJson read(Context ctx) throws IOException {
    return SchemaJson.read(ctx.isMultipartFormData() ? onlyPart(ctx) : Requests.body(ctx));
  }

  /** The part may have any name, and be a file or a field. */
  private static String onlyPart(Context ctx) throws IOException {
    List<UploadedFile> files = ctx.uploadedFiles();
    if (files.size() == 1) {
      try (InputStream content = files.get(0).content()) {
        return new String(content.readNBytes(JsonSection.MAX_LENGTH + 1), UTF_8);
      }
    }
    List<String> fields = ctx.formParamMap().values().stream().flatMap(List::stream).toList();
    if (!files.isEmpty() || fields.size() != 1) {
      throw new InvalidInputException("The multipart body must have one part, the schema");
    }
    return fields.get(0);
  }
}
