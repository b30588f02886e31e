package dev.cuvee.cli.table;

import static dev.cuvee.cli.client.ControllerClient.encode;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cuvee.cli.client.ControllerClient;
import dev.cuvee.cli.client.ControllerOption;
import dev.cuvee.cli.input.TableFiles;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.table.TableNames;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Pinot's {@code AddTable}: sends a schema and a table config in one request. */
@Command(
    name = "AddTable",
    description = "Create a table from a schema and a table config.",
    footer = {
      "%nExample:",
      "  cuvee AddTable -schemaFile schema.json -tableConfigFile table.json -exec"
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields
public final class AddTableCommand implements Callable<Integer> {
  @Option(
      names = {"-schemaFile", "-schemaFileName", "-schema"},
      required = true,
      paramLabel = "FILE",
      description = "The schema, as JSON.")
  Path schemaFile;

  @Option(
      names = {
        "-tableConfigFile",
        "-tableConf",
        "-tableConfig",
        "-filePath",
        "-offlineTableConfigFile"
      },
      required = true,
      paramLabel = "FILE",
      description = "The table config, as JSON.")
  Path tableConfigFile;

  @Option(names = "-exec", description = "Send the request. Without this, it is only printed.")
  boolean exec;

  @Option(names = "-update", description = "Change a table that exists.")
  boolean update;

  @Mixin ControllerOption controller;

  @Option(names = "-controllerHost", paramLabel = "HOST", description = "Instead of --controller.")
  @Nullable String host;

  @Option(names = "-controllerPort", paramLabel = "PORT", description = "Instead of --controller.")
  @Nullable Integer port;

  @Option(names = "-controllerProtocol", paramLabel = "SCHEME", description = "http or https.")
  @Nullable String protocol;

  @Spec CommandSpec command;

  @Override
  public Integer call() throws IOException {
    ObjectNode table = TableFiles.read(tableConfigFile);
    String name = TableNames.raw(table.path("tableName").asText());
    if (name.isEmpty()) {
      throw new InvalidInputException(tableConfigFile + " has no tableName; is it a table config?");
    }
    ObjectNode request = JsonNodeFactory.instance.objectNode().put("tableName", name);
    request.set("schema", TableFiles.read(schemaFile));
    request.set("offline", table);

    PrintWriter out = command.commandLine().getOut();
    if (!exec) {
      out.println(request.toPrettyString());
      command.commandLine().getErr().println("Nothing was sent. Add -exec to send this.");
      return 0;
    }
    JsonNode answer =
        update
            ? client().put("/tableConfigs/" + encode(name), request)
            : client().post("/tableConfigs", request);
    out.println(answer.path("status").asText());
    return 0;
  }

  private ControllerClient client() {
    if (host == null && port == null && protocol == null) {
      return controller.client();
    }
    return controller.clientAt(
        Objects.requireNonNullElse(protocol, "http")
            + "://"
            + Objects.requireNonNullElse(host, "localhost")
            + ":"
            + Objects.requireNonNullElse(port, 9000));
  }
}
