package dev.cuvee.controller.api.rpc;

import dev.cuvee.controller.queue.tasks.MinionSession;
import dev.cuvee.controller.queue.tasks.TaskOutputs;
import dev.cuvee.controller.queue.tasks.TaskQueue;
import dev.cuvee.controller.state.catalog.NotLeaderException;
import dev.cuvee.controller.state.catalog.OutcomeUnknownException;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.proto.CommitReply;
import dev.cuvee.proto.CommitRequest;
import dev.cuvee.proto.ControllerMessage;
import dev.cuvee.proto.MinionMessage;
import dev.cuvee.proto.WorkGrpc;
import io.grpc.Status;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Connects minions to the task queue. */
public final class WorkService extends WorkGrpc.WorkImplBase {
  private static final Logger LOG = LoggerFactory.getLogger(WorkService.class);

  private final TaskQueue queue;
  private final TaskOutputs outputs;
  private final Timer commits;

  public WorkService(TaskQueue queue, TaskOutputs outputs, MeterRegistry meters) {
    commits =
        Timer.builder("cuvee.commit")
            .description("From a minion's commit call to its answer")
            .register(meters);
    this.queue = queue;
    this.outputs = outputs;
  }

  @Override
  public StreamObserver<MinionMessage> connect(StreamObserver<ControllerMessage> minion) {
    // With a handler, gRPC discards what is sent to a vanished minion instead of throwing.
    ((ServerCallStreamObserver<ControllerMessage>) minion).setOnCancelHandler(() -> {});
    return new Connection(minion);
  }

  @Override
  public void commit(CommitRequest request, StreamObserver<CommitReply> caller) {
    Replies.answer(caller, () -> commits.recordCallable(() -> outputs.commit(request)));
  }

  /** gRPC delivers the minion's messages one at a time; the queue sends from any thread. */
  private final class Connection implements StreamObserver<MinionMessage>, MinionSession.Outbox {
    private final StreamObserver<ControllerMessage> minion;
    private @Nullable MinionSession session;
    private boolean closed;

    Connection(StreamObserver<ControllerMessage> minion) {
      this.minion = minion;
    }

    @Override
    public void onNext(MinionMessage message) {
      try {
        if (message.hasHello() != (session == null)) {
          throw new InvalidInputException("A minion must say hello first, and only once");
        } else if (session == null) {
          session = queue.connect(message.getHello(), this);
        } else if (message.hasHeartbeat()) {
          queue.heartbeat(session, message.getHeartbeat());
        } else if (message.hasFailure()) {
          queue.fail(message.getFailure());
        }
      } catch (RuntimeException e) {
        if (markClosed()) {
          Replies.fail(minion, e);
        }
        leave(queue::disconnect);
      }
    }

    @Override
    public void onError(Throwable cause) {
      markClosed();
      leave(queue::disconnect);
    }

    @Override
    public void onCompleted() {
      leave(queue::dismiss);
      if (markClosed()) {
        minion.onCompleted();
      }
    }

    @Override
    public synchronized void send(ControllerMessage message) {
      if (!closed) {
        minion.onNext(message);
      }
    }

    @Override
    public void close(String reason) {
      if (markClosed()) {
        minion.onError(Status.UNAVAILABLE.withDescription(reason).asException());
      }
    }

    /** Returns true to the first caller only. */
    private synchronized boolean markClosed() {
      boolean first = !closed;
      closed = true;
      return first;
    }

    private void leave(Consumer<MinionSession> disconnect) {
      try {
        if (session != null) {
          disconnect.accept(session);
        }
      } catch (NotLeaderException | OutcomeUnknownException e) {
        LOG.debug("The next leader will find the minion gone", e);
      }
    }
  }
}
