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
import dev.cuvee.controller.state.catalog.HeadStart;
import dev.cuvee.controller.state.deepstore.StoreIdentity;
import dev.cuvee.controller.state.zookeeper.Candidates;
import dev.cuvee.controller.state.zookeeper.Leadership;
import dev.cuvee.controller.state.zookeeper.Lease;
import dev.cuvee.controller.state.zookeeper.StoreReading;
import dev.cuvee.controller.state.zookeeper.ZooKeeperStore;
import dev.cuvee.controller.tasktype.TaskTypes;
import dev.cuvee.proto.Address;
import dev.cuvee.proto.client.AdvertisedHost;
import io.javalin.http.ServiceUnavailableResponse;
import io.micrometer.core.instrument.Counter;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.apache.curator.framework.CuratorFramework;

/**
 * A running controller. It starts the parts that {@link Wiring} builds, and stops them in reverse.
 */
public final class Controller implements AutoCloseable {
  private final ControllerConfig config;
  private final Closer closer;
  private final BooleanSupplier otherRolesReady;
  private final PrometheusMeterRegistry meters;
  private final CuratorFramework curator;
  private final Wiring wiring;
  private final Lease lease;
  private final Candidates candidates;
  private final HeadStart headStart;
  private final LeaderProxy proxy;
  private final RestServer rest;
  private volatile Address address = Address.getDefaultInstance();
  private volatile boolean leading;

  private Controller(
      ControllerConfig config,
      TaskTypes types,
      Ticker ticker,
      PrometheusMeterRegistry meters,
      BooleanSupplier otherRolesReady,
      Closer closer)
      throws IOException {
    this.otherRolesReady = otherRolesReady;
    lease = new Lease(ticker);
    this.config = config;
    this.meters = meters;
    this.closer = closer;
    curator = closer.register(config.cluster().connect());
    wiring = new Wiring(config, types, curator, meters, this::leads);
    candidates = new Candidates(curator, config.cluster());
    headStart = new HeadStart(() -> StoreReading.of(curator, config.cluster()));
    proxy = new LeaderProxy(this::leads, this::otherLeader, config.cluster().security());
    rest =
        new RestServer(
            Stream.concat(routes().stream(), wiring.pluginRoutes().stream()).toList(),
            config.cluster().security());
  }

  /**
   * Returns once it listens and, if it is the only controller, leads.
   *
   * @param otherRolesReady whether the other roles in this process are ready, for {@code /health}
   */
  public static Controller start(
      ControllerConfig config, PrometheusMeterRegistry meters, BooleanSupplier otherRolesReady)
      throws IOException {
    return start(config, TaskTypes.onClassPath(), Ticker.systemTicker(), meters, otherRolesReady);
  }

  static Controller start(
      ControllerConfig config,
      TaskTypes types,
      Ticker ticker,
      PrometheusMeterRegistry meters,
      BooleanSupplier otherRolesReady)
      throws IOException {
    Closer closer = Closer.create();
    try {
      Controller controller =
          new Controller(config, types, ticker, meters, otherRolesReady, closer);
      controller.startComponents();
      return controller;
    } catch (IOException | RuntimeException e) {
      closer.close();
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
    if (!otherRolesReady.getAsBoolean()) {
      throw new ServiceUnavailableResponse("The broker or the minion of this process is not ready");
    }
    return isReady();
  }

  Catalog catalog() {
    return wiring.catalog;
  }

  @Override
  public void close() throws IOException {
    closer.close();
  }

  boolean leads() {
    return leading && wiring.catalog.isOpen() && lease.isHeld();
  }

  private Optional<Address> otherLeader() {
    return candidates.leader().filter(leader -> !isOwn(leader));
  }

  /** The leader, if this controller is next in line. */
  private Optional<Address> predecessor() {
    return otherLeader()
        .filter(leader -> candidates.addresses().stream().skip(1).limit(1).anyMatch(this::isOwn));
  }

  /** Ignores the gRPC port, which a restarted controller picks anew. */
  private boolean isOwn(Address other) {
    return other.getHost().equals(address.getHost())
        && other.getHttpPort() == address.getHttpPort();
  }

  /** All that it serves over HTTP, apart from the routes of plugins. */
  public List<Routes> routes() {
    return ImmutableList.<Routes>builder()
        .add(proxy, new StatusRoutes(this::isHealthy, meters))
        .addAll(wiring.routes(candidates))
        .build();
  }

  private void startComponents() throws IOException {
    wiring.observe();

    RpcServer rpc =
        RpcServer.start(
            config.host(),
            config.grpcPort(),
            config.cluster().security(),
            this::leads,
            wiring.services());
    closer.register(rpc::close);
    closer.register(proxy::close);
    rest.start(config.host(), config.port());
    closer.register(rest::close);
    closer.register(proxy::waitOnlyForHandover);

    address =
        Address.newBuilder()
            .setHost(AdvertisedHost.of(config.host()))
            .setHttpPort(rest.port())
            .setGrpcPort(rpc.port())
            .setDirectTransfers(wiring.store.direct().isPresent())
            .build();
    closer.register(candidates::close);
    Leadership leadership =
        new Leadership(curator, config.cluster(), address, new LeaderTerm(), lease);
    closer.register(leadership::close);
    leadership.start(config.standalone());
    candidates.start();
    closer.register(headStart::close);
    headStart.watch(this::predecessor);

    closer.register(new PeriodicTimer(wiring.periodicTasks, wiring.timedWork())::close);

    // Registered again, so that it is closed first and a successor need not wait for the rest.
    closer.register(leadership::close);
  }

  private final class LeaderTerm implements Leadership.Term {
    private final Counter terms =
        Counter.builder("cuvee.leader.terms")
            .description("Times that this controller took the lead")
            .register(meters);

    @Override
    public void checkEligible() throws IOException {
      StoreIdentity.check(curator, config.cluster(), wiring.store);
    }

    @Override
    public void begin(ZooKeeperStore metadata, Runnable resign) throws IOException {
      wiring.catalog.open(metadata, resign, headStart.takeFor(metadata));
      wiring.backups.beginTerm();
      wiring.queue.beginTerm();
      leading = true;
      terms.increment();
    }

    @Override
    public void end() {
      leading = false;
      wiring.queue.endTerm();
      wiring.catalog.close();
    }
  }
}
