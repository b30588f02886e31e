package dev.cuvee.controller.api.rpc;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.cuvee.proto.client.Sockets;
import dev.cuvee.proto.security.Security;
import io.grpc.BindableService;
import io.grpc.Server;
import io.grpc.ServerServiceDefinition;
import io.grpc.protobuf.services.ProtoReflectionServiceV1;
import java.io.IOException;
import java.util.List;
import java.util.function.BooleanSupplier;

/** The controller's gRPC server, with the standard health and reflection services. */
public final class RpcServer implements AutoCloseable {
  private static final int CLOSE_WAIT_SECONDS = 2;

  private final Server server;
  private final HealthService health;

  private RpcServer(Server server, HealthService health) {
    this.server = server;
    this.health = health;
  }

  /** Port 0 picks a free one. */
  public static RpcServer start(
      String host,
      int port,
      Security security,
      BooleanSupplier canServe,
      List<BindableService> services)
      throws IOException {
    List<ServerServiceDefinition> own =
        services.stream().map(BindableService::bindService).toList();
    HealthService health =
        new HealthService(
            own.stream().map(service -> service.getServiceDescriptor().getName()).toList(),
            canServe);
    Server server =
        Sockets.server(host, port, security)
            .addServices(own)
            .addService(health.definition())
            .addService(ProtoReflectionServiceV1.newInstance())
            .build()
            .start();
    health.start();
    return new RpcServer(server, health);
  }

  public int port() {
    return server.getPort();
  }

  @Override
  public void close() {
    health.close();
    try {
      server.shutdownNow().awaitTermination(CLOSE_WAIT_SECONDS, SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
