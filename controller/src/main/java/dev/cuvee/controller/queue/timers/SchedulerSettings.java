package dev.cuvee.controller.queue.timers;

import dev.cuvee.format.text.Settings;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * When tasks begin without being asked for.
 *
 * @param followsSchedules whether each table's {@code schedule} is heeded
 * @param period the pause between runs over all tables; zero or less for none
 */
public record SchedulerSettings(boolean followsSchedules, Duration period) {
  private static final Logger LOG = LoggerFactory.getLogger(SchedulerSettings.class);
  private static final String ENABLED = "controller.task.scheduler.enabled";
  private static final String PERIOD = "controller.task.frequencyPeriod";
  private static final String OLDER_PERIOD = "controller.task.frequencyInSeconds";

  /**
   * A period or a schedule says by itself that timed runs are wanted, unless they are turned off.
   */
  public static SchedulerSettings from(Map<String, String> properties) {
    Settings settings = new Settings(properties);
    Optional<Boolean> enabled = settings.get(ENABLED, Settings::trueOrFalse);
    String key = properties.containsKey(PERIOD) ? PERIOD : OLDER_PERIOD;
    Duration period = settings.seconds(key).orElse(Duration.ZERO);
    boolean hasPeriod = period.compareTo(Duration.ZERO) > 0;
    if (!enabled.orElse(true)) {
      if (hasPeriod) {
        LOG.warn("{} has no effect, because {} is false", key, ENABLED);
      }
      return new SchedulerSettings(false, Duration.ZERO);
    }
    if (enabled.isPresent() && !properties.containsKey(key)) {
      LOG.warn("Without {}, only the tables that have a schedule are planned", PERIOD);
    }
    return new SchedulerSettings(true, period);
  }
}
