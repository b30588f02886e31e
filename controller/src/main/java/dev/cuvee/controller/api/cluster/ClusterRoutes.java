package dev.cuvee.controller.api.cluster;

import dev.cuvee.controller.api.rest.Requests;
import dev.cuvee.controller.api.rest.Requests.Status;
import dev.cuvee.controller.api.rest.Routes;
import dev.cuvee.controller.api.rest.Secrets;
import dev.cuvee.controller.queue.tasks.Minions;
import dev.cuvee.controller.queue.tasks.TaskControl;
import dev.cuvee.controller.state.catalog.Catalog;
import dev.cuvee.controller.state.catalog.NotFoundException;
import dev.cuvee.controller.state.catalog.NotLeaderException;
import dev.cuvee.controller.state.zookeeper.Brokers;
import dev.cuvee.controller.state.zookeeper.Candidates;
import dev.cuvee.proto.Address;
import io.javalin.http.Context;
import io.javalin.router.JavalinDefaultRoutingApi;
import java.util.Map;
import java.util.TreeMap;

/** The cluster's processes and its stored configs. */
public record ClusterRoutes(
    Catalog catalog, Minions minions, TaskControl control, Brokers brokers, Candidates controllers)
    implements Routes {
  @Override
  public void addTo(JavalinDefaultRoutingApi routes) {
    routes.get("/instances", ctx -> ctx.json(Map.of("instances", instances().keySet())));
    routes.get("/instances/{instance}", this::instance);
    routes.get(
        "/cluster/configs",
        ctx -> ctx.json(Secrets.masked(catalog.state().cluster().getConfigsMap())));
    routes.post("/cluster/configs", this::putConfigs);
    routes.delete("/cluster/configs/{key}", this::deleteConfig);
  }

  private record Server(String instanceName, String hostName, int port) {}

  /** The controllers, brokers and minions, by instance name. */
  private Map<String, Object> instances() throws Exception {
    if (!catalog.isOpen()) {
      throw new NotLeaderException();
    }
    Map<String, Object> instances = new TreeMap<>();
    controllers.addresses().forEach(controller -> addServer(instances, "Controller", controller));
    brokers.addresses().forEach(broker -> addServer(instances, "Broker", broker));
    minions.describe().forEach(minion -> instances.put(minion.instanceName(), minion));
    return instances;
  }

  private static void addServer(Map<String, Object> instances, String role, Address at) {
    String name = role + "_" + at.getHost() + "_" + at.getHttpPort();
    instances.put(name, new Server(name, at.getHost(), at.getHttpPort()));
  }

  private void instance(Context ctx) throws Exception {
    String name = ctx.pathParam("instance");
    Object description = instances().get(name);
    if (description == null) {
      throw new NotFoundException("Instance '%s' not found.".formatted(name));
    }
    ctx.json(description);
  }

  private void putConfigs(Context ctx) {
    control.putConfigs(Requests.texts("The body", Requests.jsonObject(ctx)));
    ctx.json(new Status("Updated cluster config."));
  }

  private void deleteConfig(Context ctx) {
    control.deleteConfig(ctx.pathParam("key"));
    ctx.json(new Status("Deleted cluster config: " + ctx.pathParam("key")));
  }
}
