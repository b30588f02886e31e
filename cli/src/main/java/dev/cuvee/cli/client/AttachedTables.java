package dev.cuvee.cli.client;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cuvee.format.table.TableConfig;
import java.io.IOException;

/** Tells attached Iceberg tables from the cluster's own. */
public final class AttachedTables {
  private AttachedTables() {}

  public static boolean has(ControllerClient controller, String table) throws IOException {
    return isOne(controller.get("/tables/" + ControllerClient.encode(table)).path("OFFLINE"));
  }

  public static boolean isOne(JsonNode tableConfig) {
    return tableConfig.at("/task/taskTypeConfigsMap").has(TableConfig.ATTACHED_TASK_TYPE);
  }
}
