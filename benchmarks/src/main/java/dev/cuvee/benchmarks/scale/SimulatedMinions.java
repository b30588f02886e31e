package dev.cuvee.benchmarks.scale;

import static dev.cuvee.benchmarks.check.WrongResultException.expect;
import static dev.cuvee.benchmarks.scale.TinySegments.HOUR_MS;
import static dev.cuvee.benchmarks.scale.TinySegments.START_MS;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.cuvee.benchmarks.check.WrongResultException;
import dev.cuvee.format.Json;
import dev.cuvee.format.merge.MergeReport;
import dev.cuvee.format.table.MergeRollupConfig;
import dev.cuvee.ingest.BuiltSegment;
import dev.cuvee.proto.Assignment;
import dev.cuvee.proto.CommitReply;
import dev.cuvee.proto.CommitRequest;
import dev.cuvee.proto.ControllerMessage;
import dev.cuvee.proto.Heartbeat;
import dev.cuvee.proto.Hello;
import dev.cuvee.proto.MinionMessage;
import dev.cuvee.proto.UploadedFile;
import dev.cuvee.proto.WorkGrpc;
import dev.cuvee.proto.client.Cluster;
import dev.cuvee.proto.client.ControllerLink;
import dev.cuvee.proto.client.WorkVersion;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledExecutorService;
import org.jspecify.annotations.Nullable;

/**
 * Minions with one slot each that speak the whole protocol, each on its own connections, but fetch
 * and merge nothing: they upload a segment that was made beforehand.
 */
final class SimulatedMinions implements AutoCloseable {
  private static final String REPORT = Json.write(MergeReport.NONE);
  private static final int LIMIT_MINUTES = 2;

  private record Outcome(@Nullable Throwable failure) {}

  private final TinySegments segments;
  private final List<Minion> minions = new ArrayList<>();
  private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
  private final BlockingQueue<Outcome> outcomes = new LinkedBlockingQueue<>();
  private final CountDownLatch started = new CountDownLatch(1);

  /** Connects them. They hold their first assignments until {@link #awaitCommits}. */
  SimulatedMinions(Cluster cluster, int count, TinySegments segments) {
    this.segments = segments;
    for (int i = 0; i < count; i++) {
      Minion minion = new Minion(ControllerLink.open(cluster), "Minion_" + i);
      minions.add(minion);
      var unused = timer.scheduleAtFixedRate(minion::beat, 1, 1, SECONDS);
    }
  }

  /** Returns after so many more commits, or throws at the first thing that goes wrong. */
  void awaitCommits(int count) throws IOException, InterruptedException {
    started.countDown();
    for (int left = count; left > 0; left--) {
      Outcome outcome = outcomes.poll(LIMIT_MINUTES, MINUTES);
      if (outcome == null) {
        throw new IOException(left + " commits never came");
      } else if (outcome.failure() != null) {
        throw new IOException("A minion failed", outcome.failure());
      }
    }
  }

  @Override
  public void close() {
    timer.shutdownNow();
    minions.forEach(minion -> minion.slot.shutdownNow());
    // Each waits for ZooKeeper to end its session.
    minions.stream()
        .map(
            minion ->
                CompletableFuture.runAsync(minion.link::close, work -> new Thread(work).start()))
        .toList()
        .forEach(CompletableFuture::join);
  }

  private final class Minion implements StreamObserver<ControllerMessage> {
    private final ExecutorService slot = Executors.newSingleThreadExecutor();
    private final ControllerLink link;
    private final StreamObserver<MinionMessage> controller;

    Minion(ControllerLink link, String name) {
      this.link = link;
      controller = WorkGrpc.newStub(link.control()).connect(this);
      Hello.Builder hello =
          Hello.newBuilder()
              .setWorkVersion(WorkVersion.CURRENT)
              .setInstance(name)
              .setSession(name)
              .setSlots(1)
              .addTaskTypes(MergeRollupConfig.TASK_TYPE);
      controller.onNext(MinionMessage.newBuilder().setHello(hello).build());
    }

    void beat() {
      controller.onNext(
          MinionMessage.newBuilder().setHeartbeat(Heartbeat.getDefaultInstance()).build());
    }

    @Override
    public void onNext(ControllerMessage message) {
      if (message.hasAssignment()) {
        slot.execute(() -> work(message.getAssignment()));
      }
    }

    @Override
    public void onError(Throwable cause) {
      outcomes.add(new Outcome(cause));
    }

    @Override
    public void onCompleted() {
      onError(new IOException("The controller ended a minion's stream"));
    }

    private void work(Assignment work) {
      try {
        started.await();
        long hour = (work.getInputs(0).getStartMs() - START_MS) / HOUR_MS;
        BuiltSegment output = segments.of(hour, work.getInputsCount());
        UploadedFile uploaded =
            link.segments()
                .upload(work.getAttempt(), 0, output.path(), file -> Json.write(output.summary()));
        CommitRequest request =
            CommitRequest.newBuilder()
                .setAttempt(work.getAttempt())
                .addOutputs(uploaded)
                .setReport(REPORT)
                .build();
        CommitReply reply = WorkGrpc.newBlockingStub(link.control()).commit(request);
        expect(
            "the commit " + reply.getReason(), CommitReply.Outcome.COMMITTED, reply.getOutcome());
        outcomes.add(new Outcome(null));
      } catch (IOException | InterruptedException | WrongResultException | RuntimeException e) {
        onError(e);
      }
    }
  }
}
