package dev.cuvee.controller.api.rpc;

import dev.cuvee.controller.state.catalog.ConflictException;
import dev.cuvee.controller.state.catalog.NotFoundException;
import dev.cuvee.controller.state.catalog.NotLeaderException;
import dev.cuvee.controller.state.catalog.OutcomeUnknownException;
import dev.cuvee.controller.state.deepstore.DirectAccess.UnknownUploadException;
import dev.cuvee.format.InvalidInputException;
import io.grpc.Status;
import io.grpc.stub.StreamObserver;
import java.nio.file.NoSuchFileException;
import java.util.concurrent.Callable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The one place where failures become gRPC statuses. UNAVAILABLE means "ask again". */
public final class Replies {
  private static final Logger LOG = LoggerFactory.getLogger(Replies.class);

  private Replies() {}

  public static <T> void answer(StreamObserver<T> caller, Callable<T> work) {
    T reply;
    try {
      reply = work.call();
    } catch (Exception e) {
      fail(caller, e);
      return;
    }
    caller.onNext(reply);
    caller.onCompleted();
  }

  static void fail(StreamObserver<?> caller, Exception failure) {
    caller.onError(statusOf(failure).asException());
  }

  private static Status statusOf(Exception failure) {
    String message = failure.getMessage();
    if (failure instanceof NotLeaderException
        || failure instanceof OutcomeUnknownException
        || failure instanceof UnknownUploadException) {
      return Status.UNAVAILABLE.withDescription(message);
    } else if (failure instanceof NotFoundException) {
      return Status.NOT_FOUND.withDescription(message);
    } else if (failure instanceof NoSuchFileException) {
      return Status.NOT_FOUND.withDescription("The deep store has no file " + message);
    } else if (failure instanceof InvalidInputException) {
      return Status.INVALID_ARGUMENT.withDescription(message);
    } else if (failure instanceof ConflictException) {
      return Status.ABORTED.withDescription(message);
    }
    LOG.error("A call failed", failure);
    return Status.INTERNAL.withDescription(failure.toString());
  }
}
