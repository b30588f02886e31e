package dev.cuvee.cli.job;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cuvee.cli.client.ControllerClient;
import dev.cuvee.cli.client.Login;
import dev.cuvee.cli.input.TableFiles;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.table.TableConfig;
import java.io.IOException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Fetches the table that a job builds for: from where its spec says, or from the controller. */
final class JobTable {
  private static final Pattern HTTP_URL = Pattern.compile("(?i)(https?://[^/]+)(/.*)");

  private JobTable() {}

  static TableConfig fetch(ControllerClient controller, String table) throws IOException {
    JsonNode configs = controller.get("/tableConfigs/" + ControllerClient.encode(table));
    try {
      return TableFiles.parse(configs.path("offline"), configs.path("schema"));
    } catch (InvalidInputException e) {
      throw new InvalidInputException(
          "the stored config of %1$s cannot be used by this release: %2$s. See 'cuvee table health %1$s'"
              .formatted(table, e.getMessage()),
          e);
    }
  }

  static TableConfig fetch(JobSpec spec, List<ControllerClient> controllers, Login login)
      throws IOException {
    String path = "/tables/" + ControllerClient.encode(spec.tableName());
    JsonNode config =
        read(spec.table().tableConfigURI(), "tableConfigURI", controllers, login, path);
    JsonNode schema =
        read(spec.table().schemaURI(), "schemaURI", controllers, login, path + "/schema");
    TableConfig table = TableFiles.parse(config, schema);
    if (!table.name().equals(spec.tableName())) {
      throw new InvalidInputException(
          "tableSpec.tableName is '%s', but tableConfigURI gives table '%s'"
              .formatted(spec.tableName(), table.name()));
    }
    return table;
  }

  private static JsonNode read(
      @Nullable String location,
      String key,
      List<ControllerClient> controllers,
      Login login,
      String path)
      throws IOException {
    if (location == null) {
      if (controllers.isEmpty()) {
        throw new InvalidInputException(
            "the job spec has neither tableSpec." + key + " nor pinotClusterSpecs");
      }
      return controllers.get(0).get(path);
    }
    Matcher url = HTTP_URL.matcher(location);
    if (url.matches()) {
      return new ControllerClient(url.group(1), login).get(url.group(2));
    }
    return TableFiles.read(JobSpec.localPath(location, key));
  }
}
