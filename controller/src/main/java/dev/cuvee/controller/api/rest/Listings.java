package dev.cuvee.controller.api.rest;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectWriter;
import io.javalin.http.ContentType;
import io.javalin.http.Context;
import java.io.IOException;

/** Answers that grow with a table. They are sent as they are written, and never held whole. */
public final class Listings {
  /** A listing that breaks off must not be closed into valid JSON. */
  private static final ObjectWriter JSON =
      new ObjectMapper()
          .writer()
          .withoutFeatures(
              JsonGenerator.Feature.AUTO_CLOSE_JSON_CONTENT,
              JsonGenerator.Feature.AUTO_CLOSE_TARGET,
              JsonGenerator.Feature.FLUSH_PASSED_TO_STREAM);

  private Listings() {}

  public static void send(Context ctx, Object listing) throws IOException {
    JSON.writeValue(ctx.contentType(ContentType.APPLICATION_JSON).outputStream(), listing);
  }
}
