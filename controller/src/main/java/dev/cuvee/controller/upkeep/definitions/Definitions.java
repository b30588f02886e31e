package dev.cuvee.controller.upkeep.definitions;

import dev.cuvee.controller.queue.timers.CronSchedule;
import dev.cuvee.controller.state.catalog.CatalogState;
import dev.cuvee.controller.state.catalog.ConflictException;
import dev.cuvee.controller.state.catalog.DefinitionWriter;
import dev.cuvee.controller.state.catalog.StoredDefinition;
import dev.cuvee.controller.state.catalog.TableMetrics;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.controller.state.catalog.Transaction;
import dev.cuvee.controller.tasktype.TaskTypes;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.schema.Schema;
import dev.cuvee.format.table.Evolution;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.format.table.TableNames;
import dev.cuvee.format.table.TimeFields;
import java.util.Optional;

/**
 * Checks a schema or a table config against what the cluster already has, and saves it. A check
 * that should apply only to new saves belongs here, since the parsers also run on every stored
 * table.
 */
public record Definitions(TaskTypes taskTypes) {
  /** Reads a table config against the stored schema of its name. */
  public TableConfig parseTable(CatalogState state, String json) {
    String name = TableConfig.nameIn(json);
    Schema schema =
        state
            .findSchema(name)
            .orElseThrow(
                () ->
                    new InvalidInputException(
                        "Failed to find schema for table: %s. Add a schema named '%s' first."
                            .formatted(TableNames.typed(name), name)))
            .get();
    return TableConfig.parse(json, schema);
  }

  public void saveSchema(Transaction tx, Schema schema) {
    checkSchema(tx.state(), schema);
    new DefinitionWriter(tx).putSchema(schema);
  }

  /** Saves the config together with its schema. */
  public void saveTable(Transaction tx, TableConfig config) {
    checkTable(tx.state(), config);
    new DefinitionWriter(tx).putTable(config);
  }

  public void checkSchema(CatalogState state, Schema schema) {
    checkEvolution(state, schema);
    state
        .findTable(schema.name())
        .ifPresent(
            table ->
                checkEdit(state, table, TableConfig.parse(table.storedConfig().json(), schema)));
  }

  public void checkTable(CatalogState state, TableConfig config) {
    checkEvolution(state, config.schema());
    config.ingestion().transforms().checkPatterns();
    config
        .tasks()
        .forEach((type, settings) -> checkTask(type, settings.getOrDefault(CronSchedule.KEY, "")));
    config.tasks().keySet().forEach(type -> taskTypes.generator(type).check(config));
    state.findTable(config.name()).ifPresent(table -> checkEdit(state, table, config));
  }

  private static void checkEvolution(CatalogState state, Schema schema) {
    Optional<StoredDefinition<Schema>> before = state.findSchema(schema.name());
    Optional<Schema> old = before.flatMap(UsableSettings::schema);
    old.ifPresent(stored -> Evolution.checkSchema(stored, schema));
    // Only new fields are checked. A stored field's format cannot change, so refusing it would
    // block every other edit.
    schema.fields().stream()
        .filter(field -> old.flatMap(stored -> stored.field(field.name())).isEmpty())
        .forEach(field -> TimeFields.check(field, false));
    for (String other : state.schemaNames()) {
      // SQL, and some file systems, could not tell the two apart.
      if (before.isEmpty() && other.equalsIgnoreCase(schema.name())) {
        throw new ConflictException(
            "'%s' differs from schema '%s' only in letter case".formatted(schema.name(), other));
      }
    }
  }

  private static void checkEdit(CatalogState state, TableSnapshot stored, TableConfig edited) {
    if (stored.hasUsableConfig() && stored.isAttached() != edited.isAttached()) {
      throw new InvalidInputException(
          "An edit cannot add or remove %s; 'cuvee iceberg attach' and 'cuvee table delete' do that"
              .formatted(TableConfig.ATTACHED_TASK_TYPE));
    }
    if (!stored.liveSegments().isEmpty()) {
      TableSnapshot table = UsableSettings.table(state, stored, edited);
      Evolution.checkConfig(table.config(), edited);
      TableMetrics.checkChange(table, TableMetrics.under(table, edited), edited.schema());
    }
  }

  private void checkTask(String type, String schedule) {
    if (!taskTypes.names().contains(type)) {
      throw new InvalidInputException(
          "task.taskTypeConfigsMap: '%s' is not a task type; use one of %s"
              .formatted(type, taskTypes.names()));
    }
    if (!schedule.isBlank()) {
      var unused = CronSchedule.parse(type, schedule);
    }
  }
}
