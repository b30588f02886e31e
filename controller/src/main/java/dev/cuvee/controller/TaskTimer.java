package dev.cuvee.controller;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.cuvee.controller.state.catalog.NotLeaderException;
import dev.cuvee.controller.state.catalog.OutcomeUnknownException;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Repeats each piece of work four times a second, with a thread for each. */
final class TaskTimer implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(TaskTimer.class);
  private static final long TICK_MS = 250;

  private final ScheduledExecutorService timer;

  TaskTimer(List<Runnable> pieces) {
    timer =
        Executors.newScheduledThreadPool(
            pieces.size(), task -> new Thread(task, "cuvee-task-timer"));
    for (Runnable work : pieces) {
      var unused = timer.scheduleWithFixedDelay(() -> tick(work), TICK_MS, TICK_MS, MILLISECONDS);
    }
  }

  @Override
  public void close() {
    timer.shutdown();
  }

  private static void tick(Runnable work) {
    try {
      work.run();
    } catch (NotLeaderException | OutcomeUnknownException e) {
      LOG.trace("Only the leader keeps time for tasks", e);
    } catch (RuntimeException e) {
      LOG.error("The task timer failed", e);
    }
  }
}
