package dev.cuvee.controller.rpc;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.cuvee.proto.client.Sockets;
import dev.cuvee.proto.security.Security;
import io.grpc.BindableService;
import io.grpc.Server;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import java.io.IOException;
import java.util.List;

/** The controller's gRPC server. */
public final class RpcServer implements AutoCloseable {
  private static final int CLOSE_WAIT_SECONDS = 2;

  private final Server server;

  private RpcServer(Server server) {
    this.server = server;
  }

  /** Port 0 picks a free one. */
  public static RpcServer start(
      String host, int port, Security security, List<BindableService> services) throws IOException {
    NettyServerBuilder builder = Sockets.server(host, port, security);
    services.forEach(builder::addService);
    return new RpcServer(builder.build().start());
  }

  public int port() {
    return server.getPort();
  }

  @Override
  public void close() {
    try {
      server.shutdownNow().awaitTermination(CLOSE_WAIT_SECONDS, SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
