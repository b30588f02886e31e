package dev.cuvee.controller.queue.timers;

import dev.cuvee.controller.state.catalog.StoredDefinition;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.table.TableConfig;
import java.text.ParseException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Date;
import java.util.Map;
import java.util.TimeZone;
import java.util.TreeMap;
import org.quartz.CronExpression;

/** A table's {@code schedule} for a task type: a Quartz expression, read in UTC. */
public final class CronSchedule {
  public static final String KEY = "schedule";

  private final CronExpression expression;

  private CronSchedule(CronExpression expression) {
    this.expression = expression;
  }

  public static CronSchedule parse(String taskType, String text) {
    try {
      CronExpression expression = new CronExpression(text);
      expression.setTimeZone(TimeZone.getTimeZone(ZoneOffset.UTC));
      return new CronSchedule(expression);
    } catch (ParseException e) {
      throw new InvalidInputException(
          "Task %s contains an invalid cron schedule: %s (%s). Use Quartz's form, such as 0 */10 * ? * *"
              .formatted(taskType, text, e.getMessage()),
          e);
    }
  }

  public static StoredDefinition<CronSchedule> stored(String table, String taskType, String text) {
    return StoredDefinition.parse(
        text,
        cron -> parse(taskType, cron),
        "The schedule of table " + table,
        "PUT /tables/" + table);
  }

  /** A table whose config cannot be used has none. */
  public static Map<String, String> textsByTaskType(TableSnapshot table) {
    Map<String, String> texts = new TreeMap<>();
    table
        .storedConfig()
        .ifUsable()
        .map(TableConfig::tasks)
        .orElse(Map.of())
        .forEach((type, settings) -> texts.put(type, settings.getOrDefault(KEY, "")));
    texts.values().removeIf(String::isBlank);
    return texts;
  }

  /** {@link Instant#MAX} if it never fires again. */
  Instant nextAfter(Instant time) {
    Date next = expression.getNextValidTimeAfter(Date.from(time));
    return next == null ? Instant.MAX : next.toInstant();
  }
}
