package dev.cuvee.controller;

import com.google.common.base.Ticker;
import com.google.common.collect.ImmutableList;
import com.google.common.io.Closer;
import dev.cuvee.controller.api.forwarding.LeaderProxy;
import dev.cuvee.controller.api.rest.RestServer;
import dev.cuvee.controller.api.rest.Routes;
import dev.cuvee.controller.api.rest.StatusRoutes;
import dev.cuvee.controller.api.rpc.RpcServer;
import dev.cuvee.controller.queue.timers.PeriodicTimer;
import dev.cuvee.controller.state.catalog.Catalog;
import dev.cuvee.controller.state.deepstore.StoreIdentity;
import dev.cuvee.controller.state.zookeeper.Candidates;
import dev.cuvee.controller.state.zookeeper.Leadership;
import dev.cuvee.controller.state.zookeeper.Lease;
import dev.cuvee.controller.state.zookeeper.MetadataStore;
import dev.cuvee.controller.tasktype.TaskTypes;
import dev.cuvee.proto.Address;
import io.javalin.http.ServiceUnavailableResponse;
import io.micrometer.core.instrument.Counter;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.apache.curator.framework.CuratorFramework;

/** A running controller: starts its {@link Wiring} in order, and stops them in reverse. */
public final class Controller implements AutoCloseable {
  private final ControllerConfig config;
  private final Closer started;
  private final BooleanSupplier companionsReady;
  private final PrometheusMeterRegistry meters;
  private final CuratorFramework curator;
  private final Wiring parts;
  private final Lease lease;
  private final Candidates candidates;
  private final LeaderProxy proxy;
  private final RestServer rest;
  private volatile Address address = Address.getDefaultInstance();
  private volatile boolean leading;

  private Controller(
      ControllerConfig config,
      TaskTypes types,
      Ticker ticker,
      PrometheusMeterRegistry meters,
      BooleanSupplier companionsReady,
      Closer started)
      throws IOException {
    this.companionsReady = companionsReady;
    lease = new Lease(ticker);
    this.config = config;
    this.meters = meters;
    this.started = started;
    curator = started.register(config.cluster().connect());
    parts = new Wiring(config, types, curator, meters, this::leads);
    candidates = new Candidates(curator, config.cluster());
    proxy = new LeaderProxy(this::leads, this::otherLeader, config.cluster().security());
    rest = new RestServer(routes(), config.cluster().security());
  }

  /** Returns once it listens and, if it is the only controller, leads. */
  public static Controller start(ControllerConfig config, PrometheusMeterRegistry meters)
      throws IOException {
    return start(config, meters, () -> true);
  }

  /** For a process with other roles, whose readiness {@code /health} reports too. */
  public static Controller start(
      ControllerConfig config, PrometheusMeterRegistry meters, BooleanSupplier companionsReady)
      throws IOException {
    return start(config, TaskTypes.onClassPath(), Ticker.systemTicker(), meters, companionsReady);
  }

  static Controller start(ControllerConfig config, TaskTypes types) throws IOException {
    return start(config, types, Ticker.systemTicker());
  }

  static Controller start(ControllerConfig config, TaskTypes types, Ticker ticker)
      throws IOException {
    return start(
        config, types, ticker, new PrometheusMeterRegistry(PrometheusConfig.DEFAULT), () -> true);
  }

  private static Controller start(
      ControllerConfig config,
      TaskTypes types,
      Ticker ticker,
      PrometheusMeterRegistry meters,
      BooleanSupplier companionsReady)
      throws IOException {
    Closer started = Closer.create();
    try {
      Controller controller =
          new Controller(config, types, ticker, meters, companionsReady, started);
      controller.startComponents();
      return controller;
    } catch (IOException | RuntimeException e) {
      started.close();
      throw e;
    }
  }

  /** The HTTP port. */
  public int port() {
    return rest.port();
  }

  /** Whether it leads, or knows the leader to pass requests on to. */
  public boolean isReady() {
    return leads() || otherLeader().isPresent();
  }

  private boolean isHealthy() {
    if (!companionsReady.getAsBoolean()) {
      throw new ServiceUnavailableResponse("The broker or the minion of this process is not ready");
    }
    return isReady();
  }

  Catalog catalog() {
    return parts.catalog;
  }

  @Override
  public void close() throws IOException {
    started.close();
  }

  boolean leads() {
    return leading && parts.catalog.isOpen() && lease.isHeld();
  }

  private Optional<Address> otherLeader() {
    return candidates.leader().filter(leader -> !isOwn(leader));
  }

  /** A predecessor on the same HTTP port had another gRPC port. */
  private boolean isOwn(Address other) {
    return other.getHost().equals(address.getHost())
        && other.getHttpPort() == address.getHttpPort();
  }

  List<Routes> routes() {
    return ImmutableList.<Routes>builder()
        .add(proxy, new StatusRoutes(this::isHealthy, meters))
        .addAll(parts.routes(candidates))
        .build();
  }

  private void startComponents() throws IOException {
    parts.observe();

    RpcServer rpc =
        RpcServer.start(
            config.host(),
            config.grpcPort(),
            config.cluster().security(),
            this::leads,
            parts.services());
    started.register(rpc::close);
    started.register(proxy::close);
    rest.start(config.host(), config.port());
    started.register(rest::close);
    started.register(proxy::waitOnlyForHandover);

    address =
        Address.newBuilder()
            .setHost(config.advertisedHost())
            .setHttpPort(rest.port())
            .setGrpcPort(rpc.port())
            .setDirectTransfers(parts.store.direct().isPresent())
            .build();
    started.register(candidates::close);
    Leadership leadership =
        new Leadership(curator, config.cluster(), address, new LeaderTerm(), lease);
    started.register(leadership::close);
    leadership.start(config.standalone());
    candidates.start();

    started.register(new PeriodicTimer(parts.periodicTasks)::close);
    started.register(new TaskTimer(parts.timedWork())::close);

    // The lead is also the first thing to go, so that a successor waits for nothing else.
    started.register(leadership::close);
  }

  private final class LeaderTerm implements Leadership.Term {
    private final Counter terms =
        Counter.builder("cuvee.leader.terms")
            .description("Times that this controller took the lead")
            .register(meters);

    @Override
    public void checkEligible() throws IOException {
      StoreIdentity.check(curator, config.cluster(), parts.store);
    }

    @Override
    public void begin(MetadataStore metadata, Runnable resign) throws IOException {
      parts.catalog.open(metadata, resign);
      parts.backups.beginTerm();
      parts.queue.beginTerm();
      leading = true;
      terms.increment();
    }

    @Override
    public void end() {
      leading = false;
      parts.queue.endTerm();
      parts.catalog.close();
    }
  }
}
