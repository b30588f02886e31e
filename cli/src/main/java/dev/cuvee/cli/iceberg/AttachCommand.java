package dev.cuvee.cli.iceberg;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cuvee.cli.client.ClientCommand;
import dev.cuvee.format.InvalidInputException;
import java.io.IOException;
import java.io.PrintWriter;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code cuvee iceberg attach}. */
@Command(
    name = "attach",
    description = "Have the cluster look after an Iceberg table, or change its settings.",
    footer = {
      "%nExamples:",
      "  cuvee iceberg attach events --uri http://localhost:8181 --table db.events",
      "  cuvee iceberg attach db --uri http://localhost:8181 --namespace db"
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class AttachCommand extends ClientCommand {
  @Parameters(
      paramLabel = "NAME",
      description = "Its name in the cluster. With --namespace, each table is NAME_TABLE.")
  String name;

  @Option(names = "--table", paramLabel = "DB.TABLE", description = "The table.")
  @Nullable String table;

  @Option(
      names = "--namespace",
      paramLabel = "DB",
      description = "All of a namespace's tables that are not attached yet.")
  @Nullable String namespace;

  @Mixin LakeOptions lake;

  @Override
  protected JsonNode run(PrintWriter out) throws IOException {
    if ((table == null) == (namespace == null)) {
      throw new InvalidInputException("give either --table or --namespace");
    }
    ObjectNode body = JsonNodeFactory.instance.objectNode().put("name", name);
    ObjectNode settings = body.putObject("settings");
    lake.settings().forEach(settings::put);
    lake.properties().forEach((key, value) -> settings.put("catalog." + key, value));
    settings.put("uri", lake.uri);
    if (table != null) {
      settings.put("table", table);
    } else {
      body.put("namespace", namespace);
    }
    JsonNode answer = rest().post("/attachments", body);
    answer
        .path("tables")
        .forEach(
            attached ->
                out.printf(
                    "Attached %1$s. Next: cuvee preview %1$s, or cuvee schedule %1$s --wait%n",
                    attached.asText()));
    answer
        .path("skipped")
        .forEachEntry(
            (skipped, reason) -> out.printf("Skipped %s: %s%n", skipped, reason.asText()));
    return answer;
  }
}
