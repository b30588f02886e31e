package dev.cuvee.controller.queue.timers;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.common.util.concurrent.MoreExecutors;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import dev.cuvee.controller.state.catalog.NotLeaderException;
import dev.cuvee.controller.state.catalog.OutcomeUnknownException;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadFactory;
import org.apache.commons.io.function.IORunnable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Repeats the controller's jobs side by side. A failed run does not stop the later ones. */
public final class PeriodicTimer implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(PeriodicTimer.class);
  private static final Duration TICK = Duration.ofMillis(250);

  private final ScheduledExecutorService chores;
  private final ScheduledExecutorService ticks;

  /** Runs each task by its own period, and each tick job four times a second. */
  public PeriodicTimer(List<PeriodicTask> tasks, List<Runnable> tickJobs) {
    ThreadFactory threads =
        new ThreadFactoryBuilder().setNameFormat("cuvee-periodic-%d").setDaemon(true).build();
    chores = Executors.newScheduledThreadPool(tasks.size(), threads);
    ticks = Executors.newScheduledThreadPool(tickJobs.size(), threads);
    tasks.forEach(
        task -> repeat(chores, task.name(), task::runForAll, task.initialDelay(), task.period()));
    tickJobs.forEach(job -> repeat(ticks, "The task timer", job::run, TICK, TICK));
  }

  private static void repeat(
      ScheduledExecutorService timer,
      String name,
      IORunnable job,
      Duration first,
      Duration period) {
    if (period.toMillis() > 0) {
      var unused =
          timer.scheduleWithFixedDelay(
              () -> run(name, job), first.toMillis(), period.toMillis(), MILLISECONDS);
    }
  }

  private static void run(String name, IORunnable job) {
    try {
      job.run();
    } catch (NotLeaderException | OutcomeUnknownException e) {
      LOG.trace("{} is left to the leader", name);
    } catch (IOException | RuntimeException e) {
      LOG.error("{} failed", name, e);
    }
  }

  /** Waits a little for running tasks, but not for tick jobs. */
  @Override
  public void close() {
    ticks.shutdown();
    MoreExecutors.shutdownAndAwaitTermination(chores, Duration.ofSeconds(4));
  }
}
