package dev.cuvee.controller.api.rpc;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.ServerInterceptors;
import io.grpc.ServerServiceDefinition;
import io.grpc.health.v1.HealthCheckResponse.ServingStatus;
import io.grpc.protobuf.services.HealthStatusManager;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.BooleanSupplier;

/**
 * gRPC's standard health service. The leader's lease can run out without any event, so the status
 * is read again before each call, and on a timer for the callers that watch it.
 */
final class HealthService implements ServerInterceptor, AutoCloseable {
  private static final int WATCH_PERIOD_MS = 250;

  private final HealthStatusManager statuses = new HealthStatusManager();
  private final List<String> services;
  private final BooleanSupplier canServe;
  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(
          new ThreadFactoryBuilder().setNameFormat("cuvee-grpc-health").setDaemon(true).build());

  HealthService(List<String> services, BooleanSupplier canServe) {
    this.services = services;
    this.canServe = canServe;
  }

  ServerServiceDefinition definition() {
    return ServerInterceptors.intercept(statuses.getHealthService(), this);
  }

  void start() {
    var unused = timer.scheduleWithFixedDelay(this::refresh, 0, WATCH_PERIOD_MS, MILLISECONDS);
  }

  @Override
  public <Q, R> ServerCall.Listener<Q> interceptCall(
      ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
    refresh();
    return next.startCall(call, headers);
  }

  @Override
  public synchronized void close() {
    timer.shutdownNow();
    statuses.enterTerminalState();
  }

  private synchronized void refresh() {
    if (!timer.isShutdown()) {
      ServingStatus status =
          canServe.getAsBoolean() ? ServingStatus.SERVING : ServingStatus.NOT_SERVING;
      statuses.setStatus(HealthStatusManager.SERVICE_NAME_ALL_SERVICES, status);
      services.forEach(service -> statuses.setStatus(service, status));
    }
  }
}
