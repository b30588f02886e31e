package dev.cuvee.controller.api.metrics;

import dev.cuvee.controller.queue.timers.PeriodicTask;
import dev.cuvee.controller.state.catalog.NotLeaderException;
import dev.cuvee.controller.state.catalog.OutcomeUnknownException;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.io.IOException;
import java.time.Duration;
import org.apache.commons.io.function.IORunnable;

/** Counts and times the runs of a periodic task, except those that fail for lack of the lead. */
public final class TimedChore implements PeriodicTask {
  private final PeriodicTask task;
  private final Timer succeeded;
  private final Timer failed;

  public TimedChore(PeriodicTask task, MeterRegistry meters) {
    this.task = task;
    var runs =
        Timer.builder("cuvee.periodic.run")
            .description("Runs of retention, of the task timer and of automatic compaction")
            .tag("chore", task.name())
            .withRegistry(meters);
    succeeded = runs.withTag("outcome", "ok");
    failed = runs.withTag("outcome", "failed");
  }

  @Override
  public String name() {
    return task.name();
  }

  @Override
  public Duration initialDelay() {
    return task.initialDelay();
  }

  @Override
  public Duration period() {
    return task.period();
  }

  @Override
  public void runForAll() throws IOException {
    time(task::runForAll);
  }

  @Override
  public void runFor(String table) throws IOException {
    time(() -> task.runFor(table));
  }

  private void time(IORunnable run) throws IOException {
    Timer.Sample sample = Timer.start();
    try {
      run.run();
      sample.stop(succeeded);
    } catch (NotLeaderException | OutcomeUnknownException termEnded) {
      throw termEnded;
    } catch (IOException | RuntimeException e) {
      sample.stop(failed);
      throw e;
    }
  }
}
