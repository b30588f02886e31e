package dev.cuvee.controller.periodic;

import com.cronutils.model.CronType;
import com.cronutils.model.definition.CronDefinitionBuilder;
import com.cronutils.model.time.ExecutionTime;
import com.cronutils.parser.CronParser;
import dev.cuvee.format.InvalidInputException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;

/** A table's {@code schedule} for a task type: a Quartz expression, read in UTC. */
public final class CronSchedule {
  public static final String KEY = "schedule";

  private final ExecutionTime times;

  private CronSchedule(ExecutionTime times) {
    this.times = times;
  }

  public static CronSchedule parse(String taskType, String text) {
    try {
      CronParser parser =
          new CronParser(CronDefinitionBuilder.instanceDefinitionFor(CronType.QUARTZ));
      return new CronSchedule(ExecutionTime.forCron(parser.parse(text).validate()));
    } catch (RuntimeException e) {
      // The library does not keep to IllegalArgumentException.
      throw new InvalidInputException(
          "Task %s contains an invalid cron schedule: %s. Use Quartz's form, such as 0 */10 * ? * *"
              .formatted(taskType, text),
          e);
    }
  }

  /** {@link Instant#MAX} if it never fires again. */
  Instant nextAfter(Instant time) {
    return times
        .nextExecution(time.truncatedTo(ChronoUnit.SECONDS).atZone(ZoneOffset.UTC))
        .map(ZonedDateTime::toInstant)
        .orElse(Instant.MAX);
  }
}
