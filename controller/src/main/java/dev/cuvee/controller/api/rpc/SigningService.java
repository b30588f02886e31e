package dev.cuvee.controller.api.rpc;

import dev.cuvee.controller.queue.tasks.TaskOutputs;
import dev.cuvee.controller.state.deepstore.DirectAccess;
import dev.cuvee.controller.state.segments.SegmentRecords;
import dev.cuvee.proto.BeginUploadRequest;
import dev.cuvee.proto.FinishUploadRequest;
import dev.cuvee.proto.SegmentsGrpc;
import dev.cuvee.proto.SignPartRequest;
import dev.cuvee.proto.SignReadRequest;
import dev.cuvee.proto.SignedRequest;
import dev.cuvee.proto.UploadTicket;
import dev.cuvee.proto.UploadedFile;
import io.grpc.stub.StreamObserver;

/** Signs the requests with which minions and brokers reach an object store themselves. */
public final class SigningService extends SegmentsGrpc.SegmentsImplBase {
  private final DirectAccess store;
  private final TaskOutputs outputs;

  public SigningService(DirectAccess store, TaskOutputs outputs) {
    this.store = store;
    this.outputs = outputs;
  }

  @Override
  public void signRead(SignReadRequest request, StreamObserver<SignedRequest> caller) {
    Replies.answer(
        caller, () -> store.signRead(request.getTable(), request.getFile(), request.getInTrash()));
  }

  @Override
  public void beginUpload(BeginUploadRequest request, StreamObserver<UploadTicket> caller) {
    Replies.answer(
        caller, () -> UploadTicket.newBuilder().setFile(outputs.expect(request, store)).build());
  }

  @Override
  public void signPart(SignPartRequest request, StreamObserver<SignedRequest> caller) {
    Replies.answer(caller, () -> store.signPart(request.getUpload().getFile(), request.getPart()));
  }

  @Override
  public void finishUpload(FinishUploadRequest request, StreamObserver<UploadedFile> caller) {
    Replies.answer(
        caller,
        () ->
            SegmentRecords.uploaded(
                store.finish(request.getUpload().getFile(), request.getEtagsList())));
  }
}
