package dev.cuvee.minion.worker;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.base.Throwables;
import com.google.common.collect.ImmutableMap;
import com.google.common.util.concurrent.MoreExecutors;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import dev.cuvee.engine.work.Workers;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.segment.CorruptSegmentException;
import dev.cuvee.minion.task.TaskExecutor;
import dev.cuvee.proto.CommitReply;
import dev.cuvee.proto.Crash;
import dev.cuvee.proto.Failure;
import dev.cuvee.proto.client.LogContext;
import io.grpc.Status;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The minion's threads. Each slot takes one attempt at a time from its start to its commit. */
public final class Slots implements Closeable {
  /** How many attempts run at once, and the threads and heap that they share. */
  public record Size(int slots, int threads, long memoryBytes) {}

  private static final Logger LOG = LoggerFactory.getLogger(Slots.class);
  private static final int UPLOADS_PER_SLOT = 2;
  private static final int CLOSE_WAIT_SECONDS = 10;
  private static final int IDLE_SECONDS = 3;

  private final Size size;
  private final Map<String, TaskExecutor> executors;
  private final ScratchSpace scratch;
  private final AttemptMeters meters;
  private final ExecutorService slots;
  private final ExecutorService workers;
  private final ExecutorService uploaders;

  /** An attempt that must run alone holds the write lock, and the others the read lock. */
  private final ReadWriteLock runAloneLock = new ReentrantReadWriteLock(/* fair= */ true);

  private volatile boolean hasHadWork;

  public Slots(
      Size size, Iterable<TaskExecutor> executors, ScratchSpace scratch, MeterRegistry meters) {
    this.size = size;
    ImmutableMap.Builder<String, TaskExecutor> byType = ImmutableMap.builder();
    executors.forEach(executor -> executor.taskTypes().forEach(type -> byType.put(type, executor)));
    this.executors = byType.buildOrThrow();
    this.scratch = scratch;
    this.meters = new AttemptMeters(meters, size.slots());
    slots = pool("slot", size.slots());
    workers = new Workers(size.threads(), named("worker"));
    uploaders = pool("upload", UPLOADS_PER_SLOT * size.slots());
  }

  /** Begins an {@link EngineWarmUp} in a moment, unless work comes first. */
  public void warmUpWhenIdle() {
    BooleanSupplier isIdle = () -> !hasHadWork && !slots.isShutdown();
    CompletableFuture.delayedExecutor(IDLE_SECONDS, SECONDS, slots).execute(() -> warmUp(isIdle));
  }

  private void warmUp(BooleanSupplier isIdle) {
    if (!isIdle.getAsBoolean()) {
      return;
    }
    try {
      Path folder = scratch.newAttemptFolder();
      try {
        EngineWarmUp.run(folder, size.threads(), isIdle);
      } finally {
        ScratchSpace.delete(folder);
      }
    } catch (IOException | RuntimeException e) {
      LOG.warn("Could not warm up, so the first merge will be slower", e);
    }
  }

  int count() {
    return size.slots();
  }

  Set<String> taskTypes() {
    return executors.keySet();
  }

  List<Crash> crashes() {
    return scratch.crashes();
  }

  /** If the process dies after this, its attempts are not reported as having crashed it. */
  void expectToStop() {
    scratch.notes().stop();
  }

  /**
   * Runs the attempt when a slot is free, then gives {@code onEnd} any failure to report to the
   * controller.
   */
  void start(Attempt attempt, Consumer<Optional<Failure>> onEnd) {
    hasHadWork = true;
    slots.execute(
        () -> {
          try (var unused = LogContext.of(attempt.assignment().getTable(), attempt.id())) {
            onEnd.accept(run(attempt));
          }
        });
  }

  /** Cancel the attempts first. */
  @Override
  public void close() {
    for (ExecutorService pool : List.of(slots, uploaders, workers)) {
      MoreExecutors.shutdownAndAwaitTermination(pool, CLOSE_WAIT_SECONDS, SECONDS);
    }
  }

  private Optional<Failure> run(Attempt attempt) {
    String type = attempt.assignment().getTaskType();
    Timer.Sample timer = meters.begin();
    String outcome = "failed";
    try {
      CommitReply reply = runUnderLock(attempt, requireNonNull(executors.get(type)));
      outcome = reply.getOutcome().name().toLowerCase(Locale.ROOT);
      LOG.info("Ended as {} {}", outcome, reply.getReason());
      return Optional.empty();
    } catch (Throwable e) {
      // Errors too: the slot and the lease must be given back even after running out of memory.
      if (attempt.isCancelled()) {
        outcome = "cancelled";
        return Optional.empty();
      }
      Failure failure = describe(attempt, e);
      if (badInput(e).isPresent() || Status.fromThrowable(e).getCode() == Status.Code.ABORTED) {
        // No warning here: the controller logs bad input, and knows of an attempt that it aborted.
        LOG.info("Failed: {}", failure.getReason());
      } else {
        LOG.warn("Failed: {}", failure.getReason(), e);
      }
      return Optional.of(failure);
    } finally {
      meters.end(timer, type, outcome);
    }
  }

  private CommitReply runUnderLock(Attempt attempt, TaskExecutor executor) throws IOException {
    Lock lock =
        attempt.assignment().getAlone() ? runAloneLock.writeLock() : runAloneLock.readLock();
    lock.lock();
    try {
      scratch.notes().begin(attempt.id());
      return executeAndCommit(attempt, executor);
    } finally {
      scratch.notes().end(attempt.id());
      lock.unlock();
    }
  }

  private CommitReply executeAndCommit(Attempt attempt, TaskExecutor executor) throws IOException {
    attempt.checkCancelled();
    attempt.progress("Starting", 0, 0);
    AttemptContext.Shared shared = new AttemptContext.Shared(size, workers, uploaders, meters);
    try (AttemptContext context = new AttemptContext(attempt, shared, scratch.newAttemptFolder())) {
      try {
        executor.execute(context);
      } catch (IOException | RuntimeException e) {
        // This must happen before the context closes, which ends the attempt's calls.
        attempt.inspectInputsAfter(e);
        throw e;
      }
      return context.commit();
    }
  }

  private static Failure describe(Attempt attempt, Throwable thrown) {
    List<Throwable> causes = Throwables.getCausalChain(thrown);
    Optional<Throwable> named = badInput(thrown);
    Throwable cause = causes.stream().filter(e -> !isWrapper(e)).findFirst().orElse(thrown);
    return Failure.newBuilder()
        .setAttempt(attempt.id())
        .setReason(named.map(Throwable::getMessage).orElse(cause.toString()))
        // A corrupt segment is retried, since it may have been damaged only in transit.
        .setPermanent(named.filter(InvalidInputException.class::isInstance).isPresent())
        .build();
  }

  private static Optional<Throwable> badInput(Throwable thrown) {
    return Throwables.getCausalChain(thrown).stream()
        .filter(e -> e instanceof InvalidInputException || e instanceof CorruptSegmentException)
        .findFirst();
  }

  private static boolean isWrapper(Throwable e) {
    return e instanceof CompletionException
        || e instanceof ExecutionException
        || e instanceof UncheckedIOException;
  }

  private static ExecutorService pool(String name, int threads) {
    return Executors.newFixedThreadPool(threads, named(name));
  }

  private static ThreadFactory named(String name) {
    return new ThreadFactoryBuilder()
        .setNameFormat("cuvee-" + name + "-%d")
        .setDaemon(true)
        .build();
  }
}
