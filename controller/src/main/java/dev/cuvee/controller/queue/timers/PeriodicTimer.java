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
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs periodic tasks side by side. A failed run does not stop the later ones. */
public final class PeriodicTimer implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(PeriodicTimer.class);

  private final ScheduledExecutorService timer;

  public PeriodicTimer(List<PeriodicTask> tasks) {
    timer =
        Executors.newScheduledThreadPool(
            tasks.size(),
            new ThreadFactoryBuilder().setNameFormat("cuvee-periodic-%d").setDaemon(true).build());
    for (PeriodicTask task : tasks) {
      long periodMs = task.period().toMillis();
      if (periodMs > 0) {
        var unused =
            timer.scheduleWithFixedDelay(
                () -> run(task), task.initialDelay().toMillis(), periodMs, MILLISECONDS);
      }
    }
  }

  private static void run(PeriodicTask task) {
    try {
      task.runForAll();
    } catch (NotLeaderException | OutcomeUnknownException e) {
      LOG.debug("{} is left to the leader", task.name());
    } catch (IOException | RuntimeException e) {
      LOG.error("{} failed", task.name(), e);
    }
  }

  @Override
  public void close() {
    MoreExecutors.shutdownAndAwaitTermination(timer, Duration.ofSeconds(4));
  }
}
