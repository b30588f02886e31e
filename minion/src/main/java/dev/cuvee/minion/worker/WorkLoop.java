package dev.cuvee.minion.worker;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.cuvee.proto.Assignment;
import dev.cuvee.proto.AttemptId;
import dev.cuvee.proto.ControllerMessage;
import dev.cuvee.proto.Failure;
import dev.cuvee.proto.Heartbeat;
import dev.cuvee.proto.Hello;
import dev.cuvee.proto.MinionMessage;
import dev.cuvee.proto.WorkGrpc;
import dev.cuvee.proto.client.ControllerLink;
import dev.cuvee.proto.client.WorkVersion;
import io.grpc.Channel;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.stub.StreamObserver;
import java.io.Closeable;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps one stream open to the leader: takes assignments from it, and sends heartbeats and
 * failures. Attempts run on while the stream is down. The next hello lists them, and the leader
 * says which to stop. An attempt that is not listed counts as failed, so a lost failure message
 * need not be sent again.
 */
public final class WorkLoop implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(WorkLoop.class);
  private static final long RECONNECT_PAUSE_MS = 250;
  private static final Duration CLOSE_WAIT = Duration.ofSeconds(2);

  private final String instance;
  private final List<String> tags;
  private final String session = UUID.randomUUID().toString();
  private final ControllerLink link;
  private final Slots slots;
  private final Thread thread = new Thread(this::run, "cuvee-minion");
  private final Semaphore wakeUp = new Semaphore(0);
  private final CountDownLatch drained = new CountDownLatch(1);

  // All guarded by this.
  private final Map<AttemptId, Attempt> attempts = new HashMap<>();
  private @Nullable Stream stream;
  private boolean draining;
  private boolean closed;

  public WorkLoop(String instance, List<String> tags, ControllerLink link, Slots slots) {
    this.instance = instance;
    this.tags = tags;
    this.link = link;
    this.slots = slots;
  }

  public void start() {
    link.onNewLeader(wakeUp::release);
    thread.start();
  }

  public synchronized boolean isAdmitted() {
    return stream != null && stream.admitted;
  }

  /** Asks for no more work, and waits up to the limit for the attempts to end. */
  public void drain(Duration limit) {
    slots.expectToStop();
    synchronized (this) {
      draining = true;
      sendHeartbeat();
      noteIfDrained();
    }
    var unused = Uninterruptibles.awaitUninterruptibly(drained, limit);
  }

  /** Stops the attempts. Closing the stream cleanly returns them to the queue without a failure. */
  @Override
  public void close() {
    slots.expectToStop();
    Stream last;
    synchronized (this) {
      closed = true;
      attempts.values().forEach(Attempt::cancel);
      last = stream;
      stream = null;
    }
    thread.interrupt();
    Uninterruptibles.joinUninterruptibly(thread);
    if (last != null) {
      last.toController.onCompleted();
      var unused = Uninterruptibles.awaitUninterruptibly(last.finished, CLOSE_WAIT);
    }
  }

  private void run() {
    try {
      while (true) {
        var unused = wakeUp.tryAcquire(connectOrSendHeartbeat(), MILLISECONDS);
      }
    } catch (InterruptedException e) {
      LOG.debug("{} stops", instance);
    }
  }

  /** Returns how long to wait before the next round. */
  private long connectOrSendHeartbeat() {
    synchronized (this) {
      if (stream != null) {
        sendHeartbeat();
        return stream.heartbeatPeriodMs;
      }
    }
    try {
      connect(link.control());
    } catch (StatusRuntimeException e) {
      LOG.debug("{} is waiting: {}", instance, e.getStatus().getDescription());
    }
    return RECONNECT_PAUSE_MS;
  }

  private void sendHeartbeat() {
    Heartbeat.Builder heartbeat = Heartbeat.newBuilder().setDraining(draining);
    attempts.values().forEach(attempt -> heartbeat.addProgress(attempt.progress()));
    send(MinionMessage.newBuilder().setHeartbeat(heartbeat));
  }

  private synchronized void connect(Channel channel) {
    if (!closed) {
      stream = new Stream(channel);
      send(
          MinionMessage.newBuilder()
              .setHello(
                  Hello.newBuilder()
                      .setWorkVersion(WorkVersion.CURRENT)
                      .setInstance(instance)
                      .setSession(session)
                      .addAllTags(tags)
                      .setSlots(draining ? 0 : slots.count())
                      .addAllTaskTypes(slots.taskTypes())
                      .addAllCrashes(slots.crashes())
                      .addAllRunning(attempts.keySet())));
    }
  }

  private synchronized void received(Stream from, ControllerMessage message) {
    if (from != stream) {
      return;
    }
    switch (message.getValueCase()) {
      case WELCOME -> {
        from.admitted = true;
        from.heartbeatPeriodMs = message.getWelcome().getHeartbeatPeriodMs();
        LOG.info("{} is ready for {} subtasks at a time", instance, slots.count());
      }
      case ASSIGNMENT -> begin(message.getAssignment());
      case CANCEL ->
          Optional.ofNullable(attempts.get(message.getCancel())).ifPresent(Attempt::cancel);
      case VALUE_NOT_SET -> LOG.debug("A newer controller sent a message of an unknown kind");
    }
  }

  private void begin(Assignment assignment) {
    Attempt attempt = new Attempt(assignment, link);
    attempts.put(attempt.id(), attempt);
    slots.start(attempt, failure -> ended(attempt, failure));
  }

  private synchronized void ended(Attempt attempt, Optional<Failure> failure) {
    attempts.remove(attempt.id());
    failure.ifPresent(reason -> send(MinionMessage.newBuilder().setFailure(reason)));
    noteIfDrained();
  }

  private void noteIfDrained() {
    if (draining && attempts.isEmpty()) {
      drained.countDown();
    }
  }

  private synchronized void lost(Stream from, Status status) {
    from.finished.countDown();
    if (from == stream) {
      stream = null;
      if (from.admitted) {
        LOG.info("{} lost the controller: {}", instance, status.getDescription());
        wakeUp.release();
      }
    }
  }

  private void send(MinionMessage.Builder message) {
    if (stream != null) {
      stream.toController.onNext(message.build());
    }
  }

  private final class Stream implements StreamObserver<ControllerMessage> {
    final StreamObserver<MinionMessage> toController;
    final CountDownLatch finished = new CountDownLatch(1);
    boolean admitted;
    long heartbeatPeriodMs = RECONNECT_PAUSE_MS;

    Stream(Channel channel) {
      toController = WorkGrpc.newStub(channel).connect(this);
    }

    @Override
    public void onNext(ControllerMessage message) {
      received(this, message);
    }

    @Override
    public void onError(Throwable cause) {
      lost(this, Status.fromThrowable(cause));
    }

    @Override
    public void onCompleted() {
      lost(this, Status.OK.withDescription("It closed the stream"));
    }
  }
}
