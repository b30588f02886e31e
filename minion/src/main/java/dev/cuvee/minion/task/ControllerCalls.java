package dev.cuvee.minion.task;

import dev.cuvee.format.InvalidInputException;
import io.grpc.Channel;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.stub.AbstractStub;
import java.io.IOException;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/** An executor's calls to a service of the controller. */
public final class ControllerCalls {
  private static final int DEADLINE_MINUTES = 10;

  private ControllerCalls() {}

  /** A refusal is an {@link InvalidInputException}, so that the subtask is not tried again. */
  public static <S extends AbstractStub<S>, T> T ask(
      TaskContext context, Function<Channel, S> service, Function<S, T> call) throws IOException {
    try {
      return context.askController(
          channel ->
              call.apply(
                  service.apply(channel).withDeadlineAfter(DEADLINE_MINUTES, TimeUnit.MINUTES)));
    } catch (StatusRuntimeException e) {
      String cause = String.valueOf(e.getStatus().getDescription());
      if (e.getStatus().getCode() == Status.Code.INVALID_ARGUMENT) {
        throw new InvalidInputException(cause, e);
      }
      throw new IOException(cause, e);
    }
  }
}
