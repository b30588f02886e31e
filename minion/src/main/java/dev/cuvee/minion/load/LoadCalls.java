package dev.cuvee.minion.load;

import dev.cuvee.format.InvalidInputException;
import dev.cuvee.minion.task.TaskContext;
import dev.cuvee.proto.LoadsGrpc;
import dev.cuvee.proto.LoadsGrpc.LoadsBlockingStub;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import java.io.IOException;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/** An attempt's calls to the controller's {@code Loads} service. */
record LoadCalls(TaskContext context) {
  private static final int DEADLINE_MINUTES = 10;

  /** A refusal is an {@link InvalidInputException}, so that the subtask is not tried again. */
  <T> T ask(Function<LoadsBlockingStub, T> call) throws IOException {
    try {
      return context.askController(
          channel ->
              call.apply(
                  LoadsGrpc.newBlockingStub(channel)
                      .withDeadlineAfter(DEADLINE_MINUTES, TimeUnit.MINUTES)));
    } catch (StatusRuntimeException e) {
      String cause = String.valueOf(e.getStatus().getDescription());
      if (e.getStatus().getCode() == Status.Code.INVALID_ARGUMENT) {
        throw new InvalidInputException(cause, e);
      }
      throw new IOException(cause, e);
    }
  }
}
