package dev.cuvee.minion.load;

import dev.cuvee.minion.task.ControllerCalls;
import dev.cuvee.minion.task.TaskContext;
import dev.cuvee.proto.LoadsGrpc;
import dev.cuvee.proto.LoadsGrpc.LoadsBlockingStub;
import java.io.IOException;
import java.util.function.Function;

/** An attempt's calls to the controller's {@code Loads} service. */
record LoadCalls(TaskContext context) {
  <T> T ask(Function<LoadsBlockingStub, T> call) throws IOException {
    return ControllerCalls.ask(context, LoadsGrpc::newBlockingStub, call);
  }
}
