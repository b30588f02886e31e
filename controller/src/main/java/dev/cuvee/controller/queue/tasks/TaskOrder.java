package dev.cuvee.controller.queue.tasks;

import static java.util.stream.Collectors.toMap;

import dev.cuvee.controller.state.catalog.CatalogState;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.controller.state.catalog.TaskSnapshot;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.proto.TaskRecord;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/**
 * A call for a new task.
 *
 * @param tables raw names; none stands for all
 * @param minionTag empty to leave the choice to each table's config
 * @param name what follows {@code Task_<type>_}; empty for a generated one
 * @param configs for the generator of an ad hoc task
 */
public record TaskOrder(
    String type,
    Set<String> tables,
    Trigger trigger,
    String minionTag,
    String name,
    Map<String, String> configs) {

  /** Pinot's names for who asked. */
  public enum Trigger {
    MANUAL_TRIGGER,
    /** A timer, which passes over parked work. */
    CRON_TRIGGER,
    ADHOC_TRIGGER;

    public boolean began(TaskRecord task) {
      return task.getTriggeredBy().equals(name());
    }
  }

  public static TaskOrder manual(String type, Set<String> tables, String minionTag) {
    return new TaskOrder(type, tables, Trigger.MANUAL_TRIGGER, minionTag, "", Map.of());
  }

  public static TaskOrder timed(String type, Set<String> tables) {
    return new TaskOrder(type, tables, Trigger.CRON_TRIGGER, "", "", Map.of());
  }

  public static TaskOrder adHoc(
      String type, String table, String name, Map<String, String> configs) {
    if (!name.matches("[\\w.-]{0,200}")) {
      throw new InvalidInputException(
          "taskName is '%s'; use up to 200 letters, digits, dots, dashes and underscores"
              .formatted(name));
    }
    Map<String, String> own = new HashMap<>(configs);
    own.remove(MinionTags.KEY);
    String tag = configs.getOrDefault(MinionTags.KEY, "");
    return new TaskOrder(type, Set.of(table), Trigger.ADHOC_TRIGGER, tag, name, own);
  }

  /** The record of a task that begins in this state, on these of its tables. */
  TaskRecord toRecord(CatalogState state, List<TableSnapshot> covered, Instant now) {
    long nowMs = now.toEpochMilli();
    return TaskRecord.newBuilder()
        .setName("Task_" + type + "_" + (name.isEmpty() ? UUID.randomUUID() + "_" + nowMs : name))
        .setType(type)
        .setTriggeredBy(trigger.name())
        .setCreatedMs(nowMs)
        .setSequence(TaskSnapshot.nextSequence(state))
        .putAllTableVersions(
            covered.stream().collect(toMap(TableSnapshot::name, TableSnapshot::version)))
        .setMinionTag(minionTag.strip())
        .putAllConfigs(configs)
        .build();
  }
}
