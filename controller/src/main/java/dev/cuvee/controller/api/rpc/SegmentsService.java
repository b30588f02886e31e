package dev.cuvee.controller.api.rpc;

import dev.cuvee.controller.queue.tasks.TaskOutputs;
import dev.cuvee.controller.state.deepstore.DeepStore;
import dev.cuvee.proto.Chunk;
import dev.cuvee.proto.FetchRequest;
import dev.cuvee.proto.SegmentsGrpc;
import dev.cuvee.proto.UploadMessage;
import dev.cuvee.proto.UploadedFile;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import java.nio.file.Path;

/** Moves segment bytes between a folder store and minions or brokers. */
public final class SegmentsService extends SegmentsGrpc.SegmentsImplBase {
  private final DeepStore store;
  private final TaskOutputs outputs;
  private final Path tempDir;

  public SegmentsService(DeepStore store, TaskOutputs outputs, Path tempDir) {
    this.store = store;
    this.outputs = outputs;
    this.tempDir = tempDir;
  }

  @Override
  public void fetch(FetchRequest request, StreamObserver<Chunk> caller) {
    new FetchCall(store, request, (ServerCallStreamObserver<Chunk>) caller).start();
  }

  @Override
  public StreamObserver<UploadMessage> upload(StreamObserver<UploadedFile> caller) {
    return new UploadCall(outputs, tempDir, caller);
  }
}
