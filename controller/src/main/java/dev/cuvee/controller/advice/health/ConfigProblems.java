package dev.cuvee.controller.advice.health;

import dev.cuvee.controller.queue.timers.CronSchedule;
import dev.cuvee.controller.state.catalog.CatalogState;
import dev.cuvee.controller.state.catalog.StoredDefinition;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.controller.work.autocompaction.AutoConfigs;
import java.util.ArrayList;
import java.util.List;

/** The settings of a table that another release stored, and that this one cannot use. */
public final class ConfigProblems {
  private ConfigProblems() {}

  /** Each names its cause and its remedy. */
  public static List<String> of(CatalogState state, TableSnapshot table) {
    List<String> problems = new ArrayList<>();
    table.storedConfig().problem().ifPresent(problems::add);
    AutoConfigs.find(state, table.name())
        .flatMap(StoredDefinition::problem)
        .ifPresent(problems::add);
    CronSchedule.textsByTaskType(table)
        .forEach(
            (type, text) ->
                CronSchedule.stored(table.name(), type, text).problem().ifPresent(problems::add));
    return problems;
  }
}
