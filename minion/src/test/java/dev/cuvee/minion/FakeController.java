package dev.cuvee.minion;

import dev.cuvee.proto.Address;
import dev.cuvee.proto.Chunk;
import dev.cuvee.proto.CommitReply;
import dev.cuvee.proto.CommitRequest;
import dev.cuvee.proto.ControllerMessage;
import dev.cuvee.proto.FetchRequest;
import dev.cuvee.proto.MinionMessage;
import dev.cuvee.proto.SegmentsGrpc;
import dev.cuvee.proto.UploadMessage;
import dev.cuvee.proto.UploadedFile;
import dev.cuvee.proto.Welcome;
import dev.cuvee.proto.WorkGrpc;
import dev.cuvee.proto.client.Cluster;
import io.grpc.Server;
import io.grpc.Status;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.StreamObserver;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.apache.curator.framework.CuratorFramework;

/** A gRPC server that plays the leader as a test tells it to. An upload is named by its text. */
final class FakeController implements AutoCloseable {
  final List<MinionMessage> heard = new CopyOnWriteArrayList<>();
  final List<CommitRequest> commits = new CopyOnWriteArrayList<>();
  final List<FetchRequest> fetches = new CopyOnWriteArrayList<>();

  /** The next commits and uploads end with these instead of a reply. */
  final Queue<Status> commitFailures = new ConcurrentLinkedQueue<>();

  final Queue<Status> uploadFailures = new ConcurrentLinkedQueue<>();

  /** What each fetch gets, after which it hangs. */
  final List<Chunk> chunks = new CopyOnWriteArrayList<>();

  private final Server server;
  private StreamObserver<ControllerMessage> minion;

  FakeController(Cluster cluster, Chunk... chunks) throws Exception {
    this.chunks.addAll(List.of(chunks));
    server =
        NettyServerBuilder.forAddress(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
            .addService(new Work())
            .addService(new Segments())
            .build()
            .start();
    Address address =
        Address.newBuilder().setHost("127.0.0.1").setGrpcPort(server.getPort()).build();
    try (CuratorFramework curator = cluster.connect()) {
      curator
          .create()
          .orSetData()
          .creatingParentsIfNeeded()
          .forPath(cluster.leaderPath(), address.toByteArray());
    }
  }

  synchronized void send(ControllerMessage.Builder message) {
    minion.onNext(message.build());
  }

  @Override
  public void close() {
    server.shutdownNow();
  }

  private synchronized void welcome(StreamObserver<ControllerMessage> connected) {
    minion = connected;
    send(ControllerMessage.newBuilder().setWelcome(Welcome.newBuilder().setHeartbeatPeriodMs(20)));
  }

  private static <T> void answer(StreamObserver<T> caller, Queue<Status> failures, T reply) {
    Status failure = failures.poll();
    if (failure != null) {
      caller.onError(failure.asException());
    } else {
      caller.onNext(reply);
      caller.onCompleted();
    }
  }

  private record Listener<T>(Consumer<T> onMessage, Runnable onEnd) implements StreamObserver<T> {
    @Override
    public void onNext(T message) {
      onMessage.accept(message);
    }

    @Override
    public void onError(Throwable cause) {}

    @Override
    public void onCompleted() {
      onEnd.run();
    }
  }

  private final class Work extends WorkGrpc.WorkImplBase {
    @Override
    public StreamObserver<MinionMessage> connect(StreamObserver<ControllerMessage> caller) {
      welcome(caller);
      return new Listener<>(heard::add, () -> {});
    }

    @Override
    public void commit(CommitRequest request, StreamObserver<CommitReply> caller) {
      commits.add(request);
      answer(
          caller,
          commitFailures,
          CommitReply.newBuilder().setOutcome(CommitReply.Outcome.COMMITTED).build());
    }
  }

  private final class Segments extends SegmentsGrpc.SegmentsImplBase {
    @Override
    public void fetch(FetchRequest request, StreamObserver<Chunk> caller) {
      fetches.add(request);
      chunks.forEach(caller::onNext);
    }

    @Override
    public StreamObserver<UploadMessage> upload(StreamObserver<UploadedFile> caller) {
      StringBuilder text = new StringBuilder();
      return new Listener<>(
          message -> text.append(message.getChunk().getData().toStringUtf8()),
          () ->
              answer(caller, uploadFailures, UploadedFile.newBuilder().setFile("" + text).build()));
    }
  }
}
