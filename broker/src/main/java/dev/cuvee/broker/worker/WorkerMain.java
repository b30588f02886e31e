package dev.cuvee.broker.worker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.cuvee.broker.answers.BoundsMoved;
import dev.cuvee.broker.sql.Sandbox;
import dev.cuvee.broker.syntax.QueryException;
import dev.cuvee.broker.worker.Protocol.Failure;
import dev.cuvee.broker.worker.Protocol.Reply;
import dev.cuvee.broker.worker.Protocol.Request;
import dev.cuvee.broker.worker.Protocol.Run;
import dev.cuvee.broker.worker.Protocol.Setup;
import java.io.BufferedReader;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;

/** A worker process: serves one request at a time, for as long as its broker lives. */
final class WorkerMain {
  private WorkerMain() {}

  public static void main(String[] args) throws IOException, SQLException {
    // In the middle of a query nothing reads the pipe, so its closing would go unnoticed.
    ProcessHandle broker = ProcessHandle.current().parent().orElseThrow();
    var unused = broker.onExit().thenRun(() -> Runtime.getRuntime().halt(0));
    BufferedReader in = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    Setup setup = Protocol.receive(Setup.class, in);
    try (Sandbox sandbox =
        new Sandbox(Path.of(setup.segmentFolder()), Path.of(setup.spillFolder()), setup.limits())) {
      while (true) {
        Protocol.send(serve(Protocol.receive(Request.class, in), sandbox), System.out);
      }
    } catch (EOFException brokerGone) {
      // Nothing is left to serve.
    }
  }

  private static Reply serve(Request request, Sandbox sandbox) throws IOException {
    try {
      if (request.check() != null) {
        return new Reply(sandbox.check(request.check()), List.of(), 0, null, null);
      }
      if (request.prune() != null) {
        return new Reply(
            null,
            sandbox.skippable(request.prune().select(), request.prune().bounds()),
            0,
            null,
            null);
      }
      Run run = requireNonNull(request.run());
      try (OutputStream out = Files.newOutputStream(Path.of(run.resultFile()))) {
        return new Reply(null, List.of(), sandbox.run(run.select(), run.views(), out), null, null);
      }
    } catch (BoundsMoved e) {
      return new Reply(null, List.of(), 0, new Protocol.Moved(e.sql(), e.notes()), null);
    } catch (QueryException e) {
      return new Reply(null, List.of(), 0, null, new Failure(e.error(), e.detail()));
    }
  }
}
