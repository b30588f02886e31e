package dev.cuvee.controller.queue.tasks;

import dev.cuvee.proto.AttemptId;
import dev.cuvee.proto.ControllerMessage;
import dev.cuvee.proto.Heartbeat;
import dev.cuvee.proto.Hello;
import dev.cuvee.proto.Progress;
import dev.cuvee.proto.client.WorkVersion;
import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** One connection of a minion, with the leases that it holds. None of this is stored. */
public final class MinionSession {
  /** The way to the minion. Neither method may block, throw or call back into the queue. */
  public interface Outbox {
    void send(ControllerMessage message);

    /** Ends the connection; the minion will connect again. */
    void close(String reason);
  }

  final Hello hello;
  final Outbox outbox;

  /** Guarded by the queue. */
  final Set<AttemptId> attempts = new LinkedHashSet<>();

  private volatile Instant lastHeard;
  private volatile boolean draining;
  private volatile List<Progress> progress = List.of();

  MinionSession(Hello hello, Outbox outbox, Instant now) {
    this.hello = hello;
    this.outbox = outbox;
    lastHeard = now;
  }

  boolean runs(String type, String tag) {
    return offers(type, tag) && hello.getWorkVersion() >= WorkVersion.CURRENT;
  }

  /** Whether it would run such work, if its release is recent enough. */
  boolean offers(String type, String tag) {
    return hello.getTaskTypesList().contains(type) && MinionTags.of(hello).contains(tag);
  }

  void heard(Heartbeat heartbeat, Instant now) {
    lastHeard = now;
    progress = heartbeat.getProgressList();
    draining = heartbeat.getDraining();
  }

  boolean isDraining() {
    return draining;
  }

  Instant lastHeard() {
    return lastHeard;
  }

  List<Progress> progress() {
    return progress;
  }
}
