package dev.cuvee.broker;

import static com.google.common.io.RecursiveDeleteOption.ALLOW_INSECURE;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.base.Ticker;
import com.google.common.io.MoreFiles;
import dev.cuvee.broker.snapshot.SegmentCache;
import dev.cuvee.broker.snapshot.Snapshots;
import dev.cuvee.broker.syntax.QueryException;
import dev.cuvee.broker.worker.WorkerPool;
import dev.cuvee.proto.SegmentRecord;
import dev.cuvee.proto.client.AdvertisedHost;
import dev.cuvee.proto.client.Cluster;
import dev.cuvee.proto.client.ControllerLink;
import dev.cuvee.proto.client.Quarantines;
import dev.cuvee.proto.security.HttpGuard;
import dev.cuvee.proto.security.Security;
import io.grpc.StatusRuntimeException;
import io.javalin.Javalin;
import io.javalin.http.HttpStatus;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running broker. DuckDB is not loaded until the first query, and never in this process. */
public final class Broker implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Broker.class);
  private static final String SEGMENTS = "segments";
  private static final String SCRATCH = "scratch";
  private static final long RETIRE_PERIOD_MINUTES = 5;

  /** Short, since a purge that erases leaves its rows in no other file than the cache's. */
  private static final long TIDY_PERIOD_SECONDS = 10;

  private final Path folder;
  private final ControllerLink link;
  private final Snapshots snapshots;
  private final SegmentCache cache;
  private final WorkerPool workers;
  private final Javalin http;
  private final ScheduledExecutorService tidier = Executors.newSingleThreadScheduledExecutor();

  private Broker(Cluster cluster, BrokerConfig config, Path folder, PrometheusMeterRegistry meters)
      throws IOException {
    this.folder = folder;
    Path segments = Files.createDirectories(folder.resolve(SEGMENTS)).toRealPath();
    Path scratch = Files.createDirectories(folder.resolve(SCRATCH)).toRealPath();
    link = ControllerLink.open(cluster);
    snapshots = new Snapshots(link);
    cache = new SegmentCache(segments, config.cacheBytes(), this::download, Ticker.systemTicker());
    Gauge.builder("cuvee.broker.cache.bytes", cache::copiedBytes)
        .description("Segments copied to the broker's disk")
        .register(meters);
    workers = new WorkerPool(config.slots(), segments, scratch, config.limits());
    Queries queries = new Queries(snapshots, cache, workers, scratch);
    http =
        server(
            new QueryEndpoint(queries, config.host(), config.timeout(), meters),
            meters,
            cluster.security());
  }

  /**
   * Returns once it listens; ZooKeeper and the controller may start later.
   *
   * @param dataFolder where it keeps {@code broker-cache}, which no other broker may share
   */
  public static Broker start(
      Cluster cluster, BrokerConfig config, Path dataFolder, PrometheusMeterRegistry meters)
      throws IOException {
    Path folder = dataFolder.resolve("broker-cache");
    clear(folder);
    Broker broker = new Broker(cluster, config, folder, meters);
    try {
      broker.listen(config);
    } catch (RuntimeException e) {
      broker.close();
      throw e;
    }
    return broker;
  }

  public int port() {
    return http.port();
  }

  /** Whether a controller answers this broker, and can find it. */
  public boolean isReady() {
    try {
      snapshots.tables();
      return link.isAnnounced();
    } catch (QueryException e) {
      return false;
    }
  }

  @Override
  public void close() throws IOException {
    tidier.shutdownNow();
    link.close();
    workers.close();
    http.stop();
    clear(folder);
  }

  private void download(String table, List<SegmentRecord> segments, List<Path> targets)
      throws IOException {
    try {
      link.segments().download(table, segments, targets);
    } catch (IOException failure) {
      Optional<SegmentRecord> quarantined = Optional.empty();
      try {
        quarantined = Quarantines.inspect(link, table, segments);
      } catch (StatusRuntimeException e) {
        LOG.warn("The segments of {} could not be inspected: {}", table, e.getMessage());
      }
      throw quarantined
          .map(segment -> new IOException(Quarantines.explain(table, segment), failure))
          .orElse(failure);
    }
  }

  private Javalin server(
      QueryEndpoint endpoint, PrometheusMeterRegistry meters, Security security) {
    return Javalin.create(
        server -> {
          server.startup.showJavalinBanner = false;
          server.startup.showOldJavalinVersionWarning = false;
          server.startup.startupWatcherEnabled = false;
          HttpGuard.install(server, security, request -> any -> false);
          server.routes.get("/query/sql", endpoint);
          server.routes.post("/query/sql", endpoint);
          server.routes.get(
              "/metrics",
              request ->
                  request
                      .contentType("text/plain; version=0.0.4; charset=utf-8")
                      .result(meters.scrape()));
          server.routes.get(
              "/health",
              request -> {
                if (isReady()) {
                  request.result("OK");
                } else {
                  request.status(HttpStatus.SERVICE_UNAVAILABLE).result("No controller answers");
                }
              });
        });
  }

  @SuppressWarnings("FutureReturnValueIgnored") // tidy reports its own failures
  private void listen(BrokerConfig config) {
    http.start(config.host(), config.port());
    link.announceBroker(AdvertisedHost.of(config.host()), port());
    tidier.scheduleWithFixedDelay(this::tidy, TIDY_PERIOD_SECONDS, TIDY_PERIOD_SECONDS, SECONDS);
    tidier.scheduleWithFixedDelay(
        workers::retireUnused, RETIRE_PERIOD_MINUTES, RETIRE_PERIOD_MINUTES, MINUTES);
  }

  private void tidy() {
    try {
      cache.dropDeparted(snapshots);
    } catch (QueryException e) {
      LOG.debug("The segment cache is tidied once a controller answers: {}", e.getMessage());
    } catch (IOException | RuntimeException e) {
      LOG.warn("Could not tidy the segment cache: {}", e.toString());
    }
  }

  /** Removes only what a broker puts there. The folder itself may be a mount point or a link. */
  private static void clear(Path folder) throws IOException {
    for (Path own : List.of(folder.resolve(SEGMENTS), folder.resolve(SCRATCH))) {
      if (Files.exists(own)) {
        MoreFiles.deleteRecursively(own, ALLOW_INSECURE);
      }
    }
  }
}
