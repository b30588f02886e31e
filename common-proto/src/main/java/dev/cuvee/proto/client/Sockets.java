package dev.cuvee.proto.client;

import static io.grpc.netty.shaded.io.netty.channel.ChannelOption.RECVBUF_ALLOCATOR;
import static io.grpc.netty.shaded.io.netty.channel.ChannelOption.WRITE_BUFFER_WATER_MARK;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.cuvee.proto.security.RpcGuard;
import dev.cuvee.proto.security.Security;
import io.grpc.netty.shaded.io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.grpc.netty.shaded.io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.grpc.netty.shaded.io.netty.channel.RecvByteBufAllocator;
import io.grpc.netty.shaded.io.netty.channel.WriteBufferWaterMark;
import java.net.InetSocketAddress;

/** The settings of both ends of a gRPC connection, which must match. */
public final class Sockets {
  /** A snapshot of a million segments fits. */
  private static final int MAX_REPLY_BYTES = 512 << 20;

  private static final int MAX_REQUEST_BYTES = 64 << 20;

  /** How many bytes of one transfer may be under way. */
  private static final int WINDOW_BYTES = 4 << 20;

  /** Netty's default of 64 KB makes a segment cost thousands of system calls and wake-ups. */
  private static final int MAX_IO_BYTES = 1 << 20;

  private static final WriteBufferWaterMark WRITES =
      new WriteBufferWaterMark(MAX_IO_BYTES / 2, MAX_IO_BYTES);

  /** How often a quiet connection is probed, so that a call to a frozen peer ends. */
  private static final int KEEP_ALIVE_SECONDS = 10;

  private Sockets() {}

  public static NettyServerBuilder server(String host, int port, Security security) {
    RpcGuard guard = new RpcGuard(security);
    return NettyServerBuilder.forAddress(new InetSocketAddress(host, port), guard.serverTransport())
        .intercept(guard)
        .flowControlWindow(WINDOW_BYTES)
        .maxInboundMessageSize(MAX_REQUEST_BYTES)
        .withChildOption(WRITE_BUFFER_WATER_MARK, WRITES)
        .withChildOption(RECVBUF_ALLOCATOR, reads())
        .keepAliveTime(KEEP_ALIVE_SECONDS, SECONDS)
        .permitKeepAliveTime(KEEP_ALIVE_SECONDS / 2, SECONDS);
  }

  static NettyChannelBuilder client(String host, int port, Security security) {
    RpcGuard guard = new RpcGuard(security);
    return NettyChannelBuilder.forAddress(host, port, guard.clientTransport())
        .intercept(guard.sender())
        .disableRetry()
        .proxyDetector(target -> null)
        .flowControlWindow(WINDOW_BYTES)
        .maxInboundMessageSize(MAX_REPLY_BYTES)
        .withOption(WRITE_BUFFER_WATER_MARK, WRITES)
        .withOption(RECVBUF_ALLOCATOR, reads())
        .keepAliveTime(KEEP_ALIVE_SECONDS, SECONDS);
  }

  private static RecvByteBufAllocator reads() {
    return new AdaptiveRecvByteBufAllocator(64, 2048, MAX_IO_BYTES);
  }
}
