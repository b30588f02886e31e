package dev.cuvee.controller.api.query;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cuvee.controller.api.rest.Routes;
import dev.cuvee.controller.state.catalog.Catalog;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.controller.state.zookeeper.Brokers;
import dev.cuvee.format.table.TableNames;
import dev.cuvee.proto.Address;
import dev.cuvee.proto.security.Security;
import io.javalin.http.ContentType;
import io.javalin.http.Context;
import io.javalin.http.HandlerType;
import io.javalin.http.ServiceUnavailableResponse;
import io.javalin.router.JavalinDefaultRoutingApi;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URLEncoder;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** {@code /sql} and {@code /tables/livebrokers}. Add these before {@code /tables/{table}}. */
public record QueryRoutes(Catalog catalog, Brokers brokers, Security security) implements Routes {
  private static final Logger LOG = LoggerFactory.getLogger(QueryRoutes.class);
  private static final int CONNECT_TIMEOUT_MS = 2_000;

  /** A broker keeps a query's own time limit. This one is for a broker that has frozen. */
  private static final int ANSWER_TIMEOUT_MS = 3_600_000;

  record LiveBroker(String host, int port, String instanceName, int grpcPort) {
    static LiveBroker at(Address address) {
      String name = "Broker_" + address.getHost() + "_" + address.getHttpPort();
      return new LiveBroker(address.getHost(), address.getHttpPort(), name, -1);
    }
  }

  @Override
  public void addTo(JavalinDefaultRoutingApi routes) {
    routes.get("/sql", this::forward);
    routes.post("/sql", this::forward);
    routes.get("/tables/livebrokers", this::listBrokers);
  }

  /** Every broker serves every table. */
  private void listBrokers(Context ctx) throws Exception {
    List<LiveBroker> live = brokers.addresses().stream().map(LiveBroker::at).toList();
    Map<String, List<LiveBroker>> byTable = new TreeMap<>();
    for (TableSnapshot table : catalog.state().tables()) {
      byTable.put(TableNames.typed(table.name()), live);
    }
    ctx.json(byTable);
  }

  private void forward(Context ctx) throws Exception {
    for (Address broker : brokers.addresses()) {
      try {
        HttpURLConnection call = ask(broker, ctx);
        int status = call.getResponseCode();
        InputStream answer = status < 400 ? call.getInputStream() : call.getErrorStream();
        ctx.status(status).contentType(ContentType.APPLICATION_JSON);
        if (answer != null) {
          ctx.result(answer);
        }
        return;
      } catch (IOException e) {
        // A query changes nothing, so the next broker may have it.
        LOG.info(
            "Broker {} did not answer: {}", LiveBroker.at(broker).instanceName(), e.toString());
      }
    }
    throw new ServiceUnavailableResponse("No broker answers; start one with 'cuvee broker'");
  }

  private HttpURLConnection ask(Address broker, Context ctx) throws IOException {
    boolean posted = ctx.method().equals(HandlerType.POST);
    String sql = posted ? null : ctx.queryParam("sql");
    String query = sql == null ? "" : "?sql=" + URLEncoder.encode(sql, UTF_8);
    String options = posted ? null : ctx.queryParam("queryOptions");
    if (sql != null && options != null) {
      query += "&queryOptions=" + URLEncoder.encode(options, UTF_8);
    }
    HttpURLConnection call =
        security.call(broker, "/query/sql" + query, ctx.header("Authorization"));
    call.setConnectTimeout(CONNECT_TIMEOUT_MS);
    call.setReadTimeout(ANSWER_TIMEOUT_MS);
    if (posted) {
      call.setRequestProperty("Content-Type", ContentType.JSON);
      call.setDoOutput(true);
      call.getOutputStream().write(ctx.bodyAsBytes());
    }
    return call;
  }
}
