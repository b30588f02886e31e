package dev.cuvee.minion.worker;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.base.Throwables;
import com.google.common.collect.Iterables;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.cuvee.format.Json;
import dev.cuvee.format.segment.CorruptSegmentException;
import dev.cuvee.format.segment.SegmentReader;
import dev.cuvee.proto.Assignment;
import dev.cuvee.proto.AttemptId;
import dev.cuvee.proto.CommitReply;
import dev.cuvee.proto.CommitRequest;
import dev.cuvee.proto.FileRange;
import dev.cuvee.proto.Progress;
import dev.cuvee.proto.UploadedFile;
import dev.cuvee.proto.WorkGrpc;
import dev.cuvee.proto.client.ControllerLink;
import dev.cuvee.proto.client.Quarantines;
import dev.cuvee.proto.client.RangeSink;
import io.grpc.Channel;
import io.grpc.Context;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.function.Function;
import org.apache.commons.io.function.IOSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One attempt's calls to the controller, its progress and its cancellation. It is thread-safe. */
final class Attempt {
  private static final Logger LOG = LoggerFactory.getLogger(Attempt.class);
  private static final int COMMIT_DEADLINE_SECONDS = 60;
  private static final int RETRY_PAUSE_MS = 100;

  /** The controller did not answer, so it may or may not have acted. */
  private static final Set<Status.Code> UNANSWERED =
      EnumSet.of(Status.Code.UNAVAILABLE, Status.Code.DEADLINE_EXCEEDED, Status.Code.CANCELLED);

  private final Assignment assignment;
  private final ControllerLink link;
  private final Context.CancellableContext calls = Context.ROOT.withCancellation();
  private volatile boolean cancelled;
  private volatile boolean fetchFailed;
  private volatile Progress progress;

  Attempt(Assignment assignment, ControllerLink link) {
    this.assignment = assignment;
    this.link = link;
    progress = progressNow("Waiting for a slot", 0, 0);
  }

  Assignment assignment() {
    return assignment;
  }

  AttemptId id() {
    return assignment.getAttempt();
  }

  /** Stops the attempt without reporting a failure. */
  void cancel() {
    cancelled = true;
    stopCalls();
  }

  /** Cancels the calls in progress, and allows no more. */
  void stopCalls() {
    calls.close();
  }

  boolean isCancelled() {
    return cancelled;
  }

  void checkCancelled() {
    if (calls.isCancelled()) {
      throw new CancellationException("The attempt was cancelled");
    }
  }

  Progress progress() {
    return progress;
  }

  void progress(String phase, long rows, long bytes) {
    progress = progressNow(phase, rows, bytes);
  }

  /** An interrupted fetch resumes at its last byte, with whichever controller then leads. */
  void fetch(List<FileRange> ranges, RangeSink sink) throws IOException {
    ResumableFetch fetch = new ResumableFetch(assignment.getTable(), ranges, sink);
    try {
      untilAnswered(
          () -> {
            fetch.resume(link.segments());
            return ranges;
          });
    } catch (IOException e) {
      // An interrupt comes from the executor, which has failed for a reason of its own.
      if (!Thread.currentThread().isInterrupted()) {
        fetchFailed = true;
      }
      throw e;
    }
  }

  /**
   * If the failure may come from a bad input file, has the controller read the inputs. It reads
   * them all, so that one round finds every bad one.
   */
  void inspectInputsAfter(Throwable failure) {
    boolean corrupt =
        Iterables.any(
            Throwables.getCausalChain(failure), CorruptSegmentException.class::isInstance);
    if ((corrupt || fetchFailed) && !calls.isCancelled()) {
      progress("Having the inputs inspected", 0, 0);
      try {
        callOnce(
            () -> Quarantines.inspect(link, assignment.getTable(), assignment.getInputsList()));
      } catch (IOException | RuntimeException e) {
        LOG.warn("The inputs could not be inspected: {}", e.getMessage());
      }
    }
  }

  /** If a lost reply causes the file to be stored twice, the controller deletes the unused copy. */
  UploadedFile upload(int sequence, Path file) throws IOException {
    return untilAnswered(() -> link.segments().upload(id(), sequence, file, Attempt::summaryJson));
  }

  private static String summaryJson(Path segment) throws IOException {
    return Json.write(SegmentReader.open(segment).summary());
  }

  CommitReply commit(List<UploadedFile> outputs, String report) throws IOException {
    CommitRequest request =
        CommitRequest.newBuilder()
            .setAttempt(id())
            .addAllOutputs(outputs)
            .setReport(report)
            .build();
    return untilAnswered(
        () ->
            WorkGrpc.newBlockingStub(link.control())
                .withDeadlineAfter(COMMIT_DEADLINE_SECONDS, SECONDS)
                .commit(request));
  }

  <T> T ask(Function<Channel, T> call) throws IOException {
    return untilAnswered(() -> call.apply(link.control()));
  }

  /**
   * Retries until answered or cancelled, so that a change of leader does not waste the work done.
   */
  private <T> T untilAnswered(IOSupplier<T> call) throws IOException {
    while (true) {
      try {
        return callOnce(call);
      } catch (IOException | StatusRuntimeException e) {
        if (!UNANSWERED.contains(Status.fromThrowable(e).getCode())) {
          throw e;
        }
        checkCancelled();
        Uninterruptibles.sleepUninterruptibly(RETRY_PAUSE_MS, MILLISECONDS);
      }
    }
  }

  private <T> T callOnce(IOSupplier<T> call) throws IOException {
    checkCancelled();
    Context previous = calls.attach();
    try {
      return call.get();
    } finally {
      calls.detach(previous);
    }
  }

  private Progress progressNow(String phase, long rows, long bytes) {
    return Progress.newBuilder()
        .setAttempt(id())
        .setPhase(phase)
        .setRows(rows)
        .setBytes(bytes)
        .setTimestampMs(System.currentTimeMillis())
        .build();
  }
}
