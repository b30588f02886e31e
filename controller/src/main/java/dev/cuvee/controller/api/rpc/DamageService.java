package dev.cuvee.controller.api.rpc;

import dev.cuvee.controller.upkeep.quarantine.Inspector;
import dev.cuvee.proto.DamageGrpc;
import dev.cuvee.proto.InspectReply;
import dev.cuvee.proto.InspectRequest;
import io.grpc.stub.StreamObserver;

/** Passes the files that minions and brokers could not read on to the {@link Inspector}. */
public final class DamageService extends DamageGrpc.DamageImplBase {
  private final Inspector inspector;

  public DamageService(Inspector inspector) {
    this.inspector = inspector;
  }

  @Override
  public void inspect(InspectRequest request, StreamObserver<InspectReply> caller) {
    Replies.answer(
        caller,
        () -> {
          InspectReply.Builder reply = InspectReply.newBuilder();
          inspector
              .inspect(request.getTable(), request.getFilesList())
              .ifPresent(reply::setQuarantined);
          return reply.build();
        });
  }
}
