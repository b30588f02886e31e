package dev.cuvee.broker.worker;

import static com.google.common.io.RecursiveDeleteOption.ALLOW_INSECURE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.common.io.MoreFiles;
import dev.cuvee.broker.answers.BoundsMoved;
import dev.cuvee.broker.sql.Deadline;
import dev.cuvee.broker.sql.QueryLimits;
import dev.cuvee.broker.sql.SegmentRanges;
import dev.cuvee.broker.sql.Select;
import dev.cuvee.broker.syntax.QueryError;
import dev.cuvee.broker.syntax.QueryException;
import dev.cuvee.broker.view.TableView;
import dev.cuvee.broker.worker.Protocol.Prune;
import dev.cuvee.broker.worker.Protocol.Reply;
import dev.cuvee.broker.worker.Protocol.Request;
import dev.cuvee.broker.worker.Protocol.Run;
import dev.cuvee.broker.worker.Protocol.Setup;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The broker's end of one worker process, which it kills when a query oversteps its limits. */
public final class Worker {
  private static final long HEAP_BYTES = 512L << 20;
  private static final long WATCH_PERIOD_MS = 25;
  private static final int OUT_OF_HEAP_EXIT_CODE = 3;

  /** After one of these, DuckDB refuses every further query. */
  private static final Pattern BROKEN_DATABASE = Pattern.compile("(INTERNAL|FATAL) Error");

  private final Path folder;
  private final long maxResidentBytes;
  private final Process process;
  private final BufferedReader replies;
  private final ExecutorService pipe = Executors.newSingleThreadExecutor();

  Worker(Path segmentFolder, Path scratch, QueryLimits limits) throws IOException {
    folder = Files.createTempDirectory(scratch, "worker-");
    // DuckDB keeps to its limit only roughly, and the JVM needs room beside it.
    maxResidentBytes = limits.memoryBytes() * 3 / 2 + HEAP_BYTES;
    process = command(folder).redirectError(Redirect.INHERIT).start();
    replies = process.inputReader(UTF_8);
    Setup setup = new Setup(segmentFolder.toString(), folder.resolve("spill").toString(), limits);
    Protocol.send(setup, process.getOutputStream());
  }

  /** Refuses all but a single SELECT over tables. */
  public Select check(String sql, Deadline deadline) throws QueryException {
    return requireNonNull(call(new Request(sql, null, null), deadline).checked());
  }

  /** The positions of the segments in which the statement can find no row. */
  public List<Integer> skippable(Select select, SegmentRanges bounds, Deadline deadline)
      throws QueryException {
    return call(new Request(null, new Prune(select, bounds), null), deadline).skippable();
  }

  /** Writes the answer to a file as Pinot's {@code resultTable}, and returns its number of rows. */
  public long run(Select select, List<TableView> views, Path resultFile, Deadline deadline)
      throws QueryException, BoundsMoved {
    Reply reply =
        call(new Request(null, null, new Run(select, views, resultFile.toString())), deadline);
    if (reply.moved() != null) {
      throw new BoundsMoved(reply.moved().sql(), reply.moved().notes());
    }
    return reply.rows();
  }

  /** Without its folder, a worker could not spill. */
  boolean isUsable() {
    return process.isAlive() && Files.isDirectory(folder);
  }

  synchronized void kill() {
    process.destroyForcibly().onExit().join();
    pipe.shutdown();
    try {
      if (Files.exists(folder)) {
        MoreFiles.deleteRecursively(folder, ALLOW_INSECURE);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static ProcessBuilder command(Path folder) {
    ProcessBuilder command =
        new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-Xms16m",
            "-Xmx" + HEAP_BYTES,
            "-XX:+UseSerialGC",
            "-XX:+ExitOnOutOfMemoryError",
            // Standard output carries the replies.
            "-XX:+DisplayVMOutputToStderr",
            "-Xlog:disable",
            // Java 24 and later would warn when sketches use Unsafe.
            "-Dsun.misc.unsafe.memory.access=allow",
            "-XX:-UsePerfData",
            "--enable-native-access=ALL-UNNAMED",
            "-Duser.timezone=UTC",
            // DuckDB unpacks its library here, and a killed process cannot remove it.
            "-Djava.io.tmpdir=" + folder,
            "-cp",
            System.getProperty("java.class.path"),
            WorkerMain.class.getName());
    // Those are for the broker: an agent's port or a second collector would stop the worker.
    command.environment().keySet().removeAll(List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS"));
    return command;
  }

  private Reply call(Request request, Deadline deadline) throws QueryException {
    Future<Reply> pending =
        pipe.submit(
            () -> {
              Protocol.send(request, process.getOutputStream());
              return Protocol.receive(Reply.class, replies);
            });
    Reply reply;
    try {
      reply = watch(pending, deadline);
    } catch (QueryException overstepped) {
      kill();
      throw overstepped;
    }
    if (reply.failure() != null) {
      if (BROKEN_DATABASE.matcher(reply.failure().detail()).lookingAt()) {
        kill();
      }
      throw new QueryException(reply.failure().error(), reply.failure().detail());
    }
    return reply;
  }

  private Reply watch(Future<Reply> pending, Deadline deadline) throws QueryException {
    while (true) {
      try {
        return pending.get(WATCH_PERIOD_MS, MILLISECONDS);
      } catch (TimeoutException stillRunning) {
        deadline.check();
        if (residentBytes() > maxResidentBytes) {
          throw new QueryException(
              QueryError.RESOURCE_LIMIT, "the query needs more than broker.query.memoryMb allows");
        }
      } catch (ExecutionException brokenPipe) {
        throw ended();
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new QueryException(QueryError.EXECUTION, "the broker is stopping");
      }
    }
  }

  private QueryException ended() {
    process.onExit().completeOnTimeout(process, 1_000, MILLISECONDS).join();
    return !process.isAlive() && process.exitValue() == OUT_OF_HEAP_EXIT_CODE
        ? new QueryException(QueryError.RESOURCE_LIMIT, "the answer's values are too large")
        : new QueryException(QueryError.EXECUTION, "the SQL process ended; see the broker's log");
  }

  /** Zero where there is no {@code /proc}, which leaves only DuckDB's own limit. */
  private long residentBytes() {
    try (Stream<String> status = Files.lines(Path.of("/proc/" + process.pid() + "/status"))) {
      return status
          .filter(line -> line.startsWith("VmRSS:"))
          .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")) << 10)
          .sum();
    } catch (IOException | UncheckedIOException e) {
      return 0;
    }
  }
}
