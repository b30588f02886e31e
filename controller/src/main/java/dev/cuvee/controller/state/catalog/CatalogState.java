package dev.cuvee.controller.state.catalog;

import dev.cuvee.format.schema.Schema;
import dev.cuvee.format.table.SchemaJson;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.format.table.TableNames;
import dev.cuvee.proto.AutoCompactionRecord;
import dev.cuvee.proto.CatalogIdentity;
import dev.cuvee.proto.ClusterRecord;
import dev.cuvee.proto.StoredRecord;
import dev.cuvee.proto.SubtaskRecord;
import dev.cuvee.proto.TableRecord;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.pcollections.PMap;
import org.pcollections.TreePMap;

/**
 * The whole catalog at one moment. It is immutable, and shares nearly all its memory with the state
 * before it. Loading and committing both change it by applying stored records, so a restart arrives
 * at the same state.
 */
public final class CatalogState {
  static final CatalogState EMPTY =
      new CatalogState(
          ClusterRecord.getDefaultInstance(),
          TreePMap.empty(),
          TreePMap.empty(),
          TreePMap.empty(),
          TreePMap.empty(),
          TreePMap.empty());

  private final ClusterRecord cluster;
  private final PMap<String, AutoCompactionRecord> autoCompactions;
  private final PMap<String, StoredDefinition<Schema>> schemas;
  private final PMap<String, TableSnapshot> tables;
  private final PMap<String, TaskSnapshot> tasks;
  private final PMap<String, TaskSnapshot> openTasks;

  private CatalogState(
      ClusterRecord cluster,
      PMap<String, AutoCompactionRecord> autoCompactions,
      PMap<String, StoredDefinition<Schema>> schemas,
      PMap<String, TableSnapshot> tables,
      PMap<String, TaskSnapshot> tasks,
      PMap<String, TaskSnapshot> openTasks) {
    this.cluster = cluster;
    this.autoCompactions = autoCompactions;
    this.schemas = schemas;
    this.tables = tables;
    this.tasks = tasks;
    this.openTasks = openTasks;
  }

  public ClusterRecord cluster() {
    return cluster;
  }

  public CatalogIdentity identity() {
    return cluster.getIdentity();
  }

  /** Whether an operator has stopped the queue of this task type. */
  public boolean isStopped(String taskType) {
    return cluster.getStoppedTaskTypesList().contains(taskType);
  }

  /** By raw table name, in order. */
  public Map<String, AutoCompactionRecord> autoCompactions() {
    return autoCompactions;
  }

  /** In order. */
  public Set<String> schemaNames() {
    return schemas.keySet();
  }

  public Optional<StoredDefinition<Schema>> findSchema(String name) {
    return Optional.ofNullable(schemas.get(name));
  }

  /** As {@link #findSchema}, or throws {@link NotFoundException}. */
  public StoredDefinition<Schema> schema(String name) {
    return findSchema(name)
        .orElseThrow(() -> new NotFoundException("Schema " + name + " not found"));
  }

  /** The raw names, in order. */
  public Set<String> tableNames() {
    return tables.keySet();
  }

  /** In order of name. */
  public Collection<TableSnapshot> tables() {
    return tables.values();
  }

  /** Takes the name with or without {@code _OFFLINE}. */
  public Optional<TableSnapshot> findTable(String name) {
    return Optional.ofNullable(tables.get(TableNames.raw(name)));
  }

  /** As {@link #findTable}, or throws {@link NotFoundException}. */
  public TableSnapshot table(String name) {
    return findTable(name)
        .orElseThrow(() -> new NotFoundException("Table '%s' not found.".formatted(name)));
  }

  public Collection<TaskSnapshot> tasks() {
    return tasks.values();
  }

  /** Oldest first. */
  public List<TaskSnapshot> tasks(String type) {
    return tasks().stream()
        .filter(task -> task.type().equals(type))
        .sorted(TaskSnapshot.OLDEST_FIRST)
        .toList();
  }

  /** The tasks that have a waiting or running subtask. */
  public Collection<TaskSnapshot> openTasks() {
    return openTasks.values();
  }

  /** A table's open subtasks, of all tasks. */
  public Stream<SubtaskRecord> openSubtasks(TableSnapshot table) {
    return openTasks().stream().flatMap(task -> task.openSubtasks(table.id()).stream());
  }

  public Optional<TaskSnapshot> findTask(String name) {
    return Optional.ofNullable(tasks.get(name));
  }

  /** As {@link #findTask}, or throws {@link NotFoundException}. */
  public TaskSnapshot task(String name) {
    return findTask(name)
        .orElseThrow(() -> new NotFoundException("Task '%s' not found.".formatted(name)));
  }

  CatalogState with(StoredRecord record) {
    String table = record.getTable();
    return switch (record.getValueCase()) {
      case CLUSTER ->
          new CatalogState(record.getCluster(), autoCompactions, schemas, tables, tasks, openTasks);
      case AUTO_COMPACTION -> {
        AutoCompactionRecord added = record.getAutoCompaction();
        yield withAutoCompactions(autoCompactions.plus(added.getTable(), added));
      }
      case SCHEMA -> {
        String name = record.getSchema().getName();
        StoredDefinition<Schema> schema =
            StoredDefinition.parse(
                record.getSchema().getJson(),
                SchemaJson::parse,
                "The stored schema of " + name,
                "PUT /schemas/" + name);
        yield new CatalogState(
            cluster, autoCompactions, schemas.plus(name, schema), tables, tasks, openTasks);
      }
      case TABLE_CONFIG -> with(configured(table, record.getTableConfig()));
      case HEAD, SEGMENT, LINEAGE, LOADED_FILE, TARGET, PAST_REPLACEMENT, RETIRED_INPUTS, UNDO ->
          with(table(table).with(record));
      case TASK ->
          with(
              findTask(record.getTask().getName())
                  .orElse(TaskSnapshot.EMPTY)
                  .with(record.getTask()));
      case SUBTASK -> with(task(record.getSubtask().getTask()).with(record.getSubtask()));
      case VALUE_NOT_SET -> throw new IllegalArgumentException("The record is empty");
    };
  }

  CatalogState without(StoredRecord record) {
    String table = record.getTable();
    return switch (record.getValueCase()) {
      case AUTO_COMPACTION ->
          withAutoCompactions(autoCompactions.minus(record.getAutoCompaction().getTable()));
      case SCHEMA ->
          new CatalogState(
              cluster,
              autoCompactions,
              schemas.minus(record.getSchema().getName()),
              tables,
              tasks,
              openTasks);
      case TABLE_CONFIG ->
          new CatalogState(
              cluster, autoCompactions, schemas, tables.minus(table), tasks, openTasks);
      case SEGMENT, LINEAGE, LOADED_FILE, TARGET, PAST_REPLACEMENT, RETIRED_INPUTS, UNDO ->
          with(table(table).without(record));
      case TASK -> {
        String task = record.getTask().getName();
        yield new CatalogState(
            cluster, autoCompactions, schemas, tables, tasks.minus(task), openTasks.minus(task));
      }
      case CLUSTER, HEAD, SUBTASK, VALUE_NOT_SET ->
          throw new IllegalArgumentException(
              record.getValueCase() + " cannot be removed by itself");
    };
  }

  private TableSnapshot configured(String name, TableRecord record) {
    StoredDefinition<Schema> schema = findSchema(name).orElseThrow();
    String json = record.getConfigJson();
    StoredDefinition<TableConfig> config =
        schema.problem().isPresent()
            ? StoredDefinition.unusable(json, schema.problem().get())
            : StoredDefinition.parse(
                json,
                text -> TableConfig.parse(text, schema.get()),
                "The stored config of table " + name,
                "PUT /tables/" + name);
    TableSnapshot before = tables.get(name);
    return before == null ? TableSnapshot.empty(name, record, config) : before.with(record, config);
  }

  private CatalogState withAutoCompactions(PMap<String, AutoCompactionRecord> changed) {
    return new CatalogState(cluster, changed, schemas, tables, tasks, openTasks);
  }

  CatalogState with(TableSnapshot table) {
    return new CatalogState(
        cluster, autoCompactions, schemas, tables.plus(table.name(), table), tasks, openTasks);
  }

  private CatalogState with(TaskSnapshot task) {
    String name = task.name();
    return new CatalogState(
        cluster,
        autoCompactions,
        schemas,
        tables,
        tasks.plus(name, task),
        task.isFinished() ? openTasks.minus(name) : openTasks.plus(name, task));
  }
}
