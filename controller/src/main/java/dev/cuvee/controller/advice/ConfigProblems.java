package dev.cuvee.controller.advice;

import dev.cuvee.controller.autocompaction.AutoConfigs;
import dev.cuvee.controller.catalog.CatalogState;
import dev.cuvee.controller.catalog.Stored;
import dev.cuvee.controller.catalog.TableSnapshot;
import dev.cuvee.controller.periodic.CronSchedule;
import java.util.ArrayList;
import java.util.List;

/** The settings of a table that another release stored, and that this one cannot use. */
public final class ConfigProblems {
  private ConfigProblems() {}

  /** Each names its cause and its remedy. */
  public static List<String> of(CatalogState state, TableSnapshot table) {
    List<String> problems = new ArrayList<>();
    table.storedConfig().problem().ifPresent(problems::add);
    AutoConfigs.find(state, table.name()).flatMap(Stored::problem).ifPresent(problems::add);
    CronSchedule.textsByTaskType(table)
        .forEach(
            (type, text) ->
                CronSchedule.stored(table.name(), type, text).problem().ifPresent(problems::add));
    return problems;
  }
}
