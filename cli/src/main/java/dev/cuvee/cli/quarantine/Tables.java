package dev.cuvee.cli.quarantine;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cuvee.cli.output.TextTable;
import java.io.PrintWriter;
import java.util.List;
import java.util.stream.Stream;

/** Prints the lists in the controller's answers. */
final class Tables {
  private Tables() {}

  /** One line for each object, with the given keys as columns. Prints nothing for an empty list. */
  static void print(JsonNode list, PrintWriter out, String... keys) {
    if (!list.isEmpty()) {
      TextTable table = new TextTable(List.of(keys));
      for (JsonNode item : list) {
        table.add(
            Stream.of(keys).map(key -> item.path(key).isNull() ? "-" : item.path(key)).toList());
      }
      table.printTo(out);
      out.println();
    }
  }
}
