package dev.cuvee.controller.tasktype;

import dev.cuvee.controller.state.catalog.NotFoundException;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.controller.state.catalog.WatermarkSource;
import java.time.Instant;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/** The generators that this controller has, by task type. */
public final class TaskTypes implements WatermarkSource {
  private final SortedMap<String, TaskGenerator> generators = new TreeMap<>();

  public TaskTypes(Iterable<TaskGenerator> generators) {
    for (TaskGenerator generator : generators) {
      if (this.generators.put(generator.taskType(), generator) != null) {
        throw new IllegalStateException("Two generators have the type " + generator.taskType());
      }
    }
  }

  public static TaskTypes onClassPath() {
    return new TaskTypes(ServiceLoader.load(TaskGenerator.class));
  }

  /** In order. */
  public Set<String> names() {
    return generators.keySet();
  }

  /** Throws {@link NotFoundException} for an unknown type. */
  public TaskGenerator generator(String taskType) {
    TaskGenerator generator = generators.get(taskType);
    if (generator == null) {
      throw new NotFoundException(
          "Task type '%s' not found. The known types are %s.".formatted(taskType, names()));
    }
    return generator;
  }

  /** See {@link TaskGenerator#plansFollowUps}. An unknown type is asked, and so reported. */
  public boolean plansFollowUps(String taskType) {
    TaskGenerator generator = generators.get(taskType);
    return generator == null || generator.plansFollowUps();
  }

  @Override
  public Map<String, Long> watermarks(
      String taskType, TableSnapshot table, long changedFromMs, Instant now) {
    TaskGenerator generator = generators.get(taskType);
    return generator == null || !generator.isEnabled(table)
        ? Map.of()
        : generator.watermarks(table, changedFromMs, now);
  }
}
