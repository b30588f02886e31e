package dev.cuvee.minion;

import com.google.common.collect.Iterables;
import com.google.common.io.Closer;
import dev.cuvee.minion.load.FolderLoadExecutor;
import dev.cuvee.minion.task.TaskExecutor;
import dev.cuvee.minion.worker.ScratchSpace;
import dev.cuvee.minion.worker.Slots;
import dev.cuvee.minion.worker.WorkLoop;
import dev.cuvee.proto.client.ControllerLink;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.ServiceLoader;

/** A running minion. It finds the leading controller by itself, and again whenever it loses it. */
public final class Minion implements AutoCloseable {
  private final Closer started;
  private final Slots slots;
  private final WorkLoop loop;

  private Minion(Closer started, Slots slots, WorkLoop loop) {
    this.slots = slots;
    this.started = started;
    this.loop = loop;
  }

  /** Returns at once; ZooKeeper and the controller may start later. */
  public static Minion start(MinionConfig config, MeterRegistry meters) throws IOException {
    TaskExecutor loader = new FolderLoadExecutor(config.inputFolders());
    return start(
        config, meters, Iterables.concat(List.of(loader), ServiceLoader.load(TaskExecutor.class)));
  }

  /** Runs the given executors, in place of those on the class path. */
  public static Minion start(
      MinionConfig config, MeterRegistry meters, Iterable<TaskExecutor> executors)
      throws IOException {
    Closer started = Closer.create();
    try {
      ScratchSpace scratch = started.register(ScratchSpace.open(config.scratchDir()));
      ControllerLink link = ControllerLink.open(config.cluster());
      started.register(link::close);
      Slots.Size size = new Slots.Size(config.slots(), config.threads(), config.memoryBytes());
      Slots slots = started.register(new Slots(size, executors, scratch, meters));
      WorkLoop loop = started.register(new WorkLoop(config.instance(), config.tags(), link, slots));
      loop.start();
      return new Minion(started, slots, loop);
    } catch (IOException | RuntimeException e) {
      started.close();
      throw e;
    }
  }

  /** Whether a leader has admitted it, so that it can be given work. */
  public boolean isReady() {
    return loop.isAdmitted();
  }

  /** Spends a few idle seconds on making its first merge faster. */
  public void warmUpWhenIdle() {
    slots.warmUpWhenIdle();
  }

  /** Takes no more work, and waits up to the limit for what it has to be done. */
  public void drain(Duration limit) {
    loop.drain(limit);
  }

  /** Stops its attempts and hands them back, which does not count as a failure. */
  @Override
  public void close() throws IOException {
    started.close();
  }
}
