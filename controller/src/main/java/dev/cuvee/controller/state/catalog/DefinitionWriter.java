package dev.cuvee.controller.state.catalog;

import static com.google.common.base.Preconditions.checkArgument;
import static dev.cuvee.controller.state.catalog.StoredRecords.record;
import static dev.cuvee.controller.state.catalog.StoredRecords.recordOf;

import dev.cuvee.format.schema.Schema;
import dev.cuvee.format.table.SchemaJson;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.format.table.TableNames;
import dev.cuvee.proto.DroppedTable;
import dev.cuvee.proto.StoredRecord;
import dev.cuvee.proto.TableRecord;
import java.util.List;
import java.util.Optional;

/** Adds, changes and drops schemas and tables. It does not check that an edit suits the rows. */
public record DefinitionWriter(Transaction tx) {
  /** Adds or changes a schema, and with it the table of the same name, if there is one. */
  public void putSchema(Schema schema) {
    Optional<TableSnapshot> table = tx.state().findTable(schema.name());
    if (table.isPresent()) {
      putTable(TableConfig.parse(table.get().storedConfig().json(), schema));
    } else {
      tx.put(schemaRecord(withStoredIds(schema)));
    }
  }

  /** Segments carry the field ids, so an edit never changes one. */
  private Schema withStoredIds(Schema schema) {
    return tx.state()
        .findSchema(schema.name())
        .flatMap(StoredDefinition::ifUsable)
        .map(stored -> stored.with(schema.fields()))
        .orElse(schema);
  }

  public void dropSchema(String name) {
    StoredDefinition<Schema> schema = tx.state().schema(name);
    if (tx.state().findTable(name).isPresent()) {
      throw new ConflictException(
          "Cannot delete schema %s, as it is associated with table %s"
              .formatted(name, TableNames.typed(name)));
    }
    tx.remove(StoredRecords.schemaRecord(name, schema.json()));
  }

  /**
   * Adds or changes a table and its schema. Planned subtasks become outdated only if the edit
   * changes a setting that tasks depend on.
   */
  public void putTable(TableConfig edited) {
    Schema schema = withStoredIds(edited.schema());
    TableConfig table =
        schema.equals(edited.schema()) ? edited : TableConfig.parse(edited.json(), schema);
    String name = table.name();
    checkArgument(name.equals(table.schema().name()), "Table %s has another's schema", name);
    Optional<TableSnapshot> before = tx.state().findTable(name);
    TableRecord config =
        TableRecord.newBuilder()
            .setId(before.map(TableSnapshot::id).orElseGet(tx::newId))
            .setConfigJson(table.json())
            .setMetricsJson(TableMetrics.jsonAfterSaving(before, table))
            .build();
    boolean sameWork = before.isPresent() && before.get().asksForSameWork(table);
    if (sameWork && before.get().record().equals(config)) {
      return;
    }
    tx.put(schemaRecord(table.schema()));
    tx.put(record().setTable(name).setTableConfig(config));
    tx.raiseVersion(name, WatermarkSource.EVERYTHING);
    if (!sameWork) {
      new HeadWriter(tx, name).change(head -> head.setConfigVersion(head.getVersion()));
    }
  }

  /**
   * Drops a table, but not its schema. Returns the table as it was, so that the caller can move its
   * files to the trash.
   */
  public TableSnapshot dropTable(String name) {
    TableSnapshot table = tx.table(name);
    StoredRecords.allOf(table).forEach(tx::removeStored);
    tx.remove(recordOf(table).setTableConfig(table.record()));
    // Otherwise it would filter or roll up the rows of a later table of the same name.
    Optional.ofNullable(tx.state().autoCompactions().get(table.name()))
        .ifPresent(config -> tx.remove(record().setAutoCompaction(config)));
    tx.forgetChangesTo(table.name());
    DroppedTable.Builder dropped =
        DroppedTable.newBuilder().setName(table.name()).setId(table.id());
    tx.putCluster(tx.state().cluster().toBuilder().addDroppedTables(dropped).build());
    return table;
  }

  /** Call this once all the files of a dropped table are in the trash. */
  public void forgetDroppedTable(String id) {
    List<DroppedTable> others =
        tx.state().cluster().getDroppedTablesList().stream()
            .filter(dropped -> !dropped.getId().equals(id))
            .toList();
    tx.putCluster(
        tx.state().cluster().toBuilder().clearDroppedTables().addAllDroppedTables(others).build());
  }

  private static StoredRecord.Builder schemaRecord(Schema schema) {
    String json = SchemaJson.write(schema);
    // The stored text is longer than what a user posts, and must still be readable.
    var unused = SchemaJson.parse(json);
    return StoredRecords.schemaRecord(schema.name(), json);
  }
}
