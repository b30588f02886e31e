package dev.cuvee.controller.api.loads;

import static dev.cuvee.controller.state.catalog.SegmentMarks.OPT_OUT;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.Json;
import io.javalin.http.Context;
import org.jspecify.annotations.Nullable;

/** Pinot's header for a segment's custom metadata, of which only {@code shouldNotMerge} counts. */
final class OptOutHeader {
  private static final String NAME = "Pinot-SegmentZKMetadataCustomMapModifier";

  private OptOutHeader() {}

  /** Whether the request's segments are to stay unmerged; null if it does not say. */
  static @Nullable Boolean of(Context request) {
    String header = request.header(NAME);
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
              .formatted(NAME, OPT_OUT));
    }
    boolean isSilent = value.isMissingNode() && mode.equals("UPDATE");
    return isSilent ? null : Boolean.valueOf(value.asText());
  }
}
