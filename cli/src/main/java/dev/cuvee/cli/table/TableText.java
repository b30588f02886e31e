package dev.cuvee.cli.table;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cuvee.cli.client.AttachedTables;
import dev.cuvee.cli.output.TextTable;
import java.io.PrintWriter;
import java.util.List;
import java.util.Map;

/** A table's schema and task settings as text. */
final class TableText {
  private TableText() {}

  /** Takes the document of {@code /tableConfigs}. */
  static void print(JsonNode configs, PrintWriter out) {
    String timeColumn = configs.at("/offline/segmentsConfig/timeColumnName").asText();
    TextTable columns = new TextTable("column", "role", "type");
    for (String role : List.of("dateTime", "dimension", "metric")) {
      for (JsonNode field : configs.path("schema").path(role + "FieldSpecs")) {
        String name = field.path("name").asText();
        columns.add(name, name.equals(timeColumn) ? "time column" : role, typeOf(field));
      }
    }
    if (AttachedTables.isOne(configs.path("offline"))) {
      out.println("An attached Iceberg table. Its columns and rows are in its own catalog.");
    } else {
      columns.printTo(out);
    }
    for (Map.Entry<String, JsonNode> task :
        configs.at("/offline/task/taskTypeConfigsMap").properties()) {
      TextTable settings = new TextTable(task.getKey(), "");
      task.getValue().forEachEntry((key, value) -> settings.add("  " + key, value));
      out.println();
      settings.printTo(out);
    }
  }

  private static String typeOf(JsonNode field) {
    String type =
        field.path("dataType").asText()
            + (field.has("scale") ? " of scale " + field.path("scale") : "");
    if (!field.path("singleValueField").asBoolean(true)) {
      return "list of " + type;
    }
    return field.has("format") && !type.matches("TIMESTAMP|DATE")
        ? type + " as " + field.path("format").asText()
        : type;
  }
}
