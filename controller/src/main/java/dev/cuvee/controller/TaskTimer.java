package dev.cuvee.controller;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.cuvee.controller.state.catalog.NotLeaderException;
import dev.cuvee.controller.state.catalog.OutcomeUnknownException;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs each job four times a second, on a thread of its own. */
final class TaskTimer implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(TaskTimer.class);
  private static final long TICK_MS = 250;

  private final ScheduledExecutorService timer;

  TaskTimer(List<Runnable> jobs) {
    timer =
        Executors.newScheduledThreadPool(jobs.size(), task -> new Thread(task, "cuvee-task-timer"));
    for (Runnable job : jobs) {
      var unused = timer.scheduleWithFixedDelay(() -> tick(job), TICK_MS, TICK_MS, MILLISECONDS);
    }
  }

  @Override
  public void close() {
    timer.shutdown();
  }

  private static void tick(Runnable job) {
    try {
      job.run();
    } catch (NotLeaderException | OutcomeUnknownException e) {
      LOG.trace("This job runs only on the leader", e);
    } catch (RuntimeException e) {
      LOG.error("The task timer failed", e);
    }
  }
}
