package dev.cuvee.cli.table;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cuvee.cli.client.ControllerClient;
import dev.cuvee.cli.client.ControllerException;
import java.io.IOException;
import java.io.PrintWriter;

/** Prints the lines that open a table in other engines, through the Iceberg catalog. */
final class ReaderLines {
  private ReaderLines() {}

  static void print(ControllerClient rest, String table, PrintWriter out) throws IOException {
    JsonNode answer;
    try {
      answer = rest.get("/iceberg/snippets/" + ControllerClient.encode(table));
    } catch (ControllerException e) {
      if (e.isRefusal()) {
        // The catalog is switched off.
        return;
      }
      throw e;
    }
    for (JsonNode snippet : answer.path("snippets")) {
      out.printf(
          "%nRead it with %s (%s):%n",
          snippet.path("reader").asText(), snippet.path("tried").asText());
      out.print(snippet.path("text").asText().replace("CONTROLLER_URL", rest.url()).indent(2));
    }
    if (answer.path("problem").isTextual()) {
      out.printf("%n%s%n", answer.path("problem").asText());
    }
  }
}
