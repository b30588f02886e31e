package dev.cuvee.controller.state.catalog;

import dev.cuvee.format.table.TableConfig;
import dev.cuvee.proto.SegmentRecord;
import java.util.List;

/** Snapshots of a table as it could become, to plan on. The catalog never holds them. */
public final class HypotheticalSnapshots {
  private HypotheticalSnapshots() {}

  /** As if the config, with its schema, had been saved. */
  public static TableSnapshot saved(TableSnapshot table, TableConfig config) {
    TableSnapshot edited =
        table.with(
            table.record().toBuilder().setConfigJson(config.json()).build(),
            StoredDefinition.usable(config.json(), config));
    long version = table.version() + 1;
    return table.asksForSameWork(config)
        ? edited
        : edited.with(
            table.head().toBuilder().setVersion(version).setConfigVersion(version).build());
  }

  public static TableSnapshot replaced(
      TableSnapshot table, List<SegmentRecord> inputs, List<SegmentRecord> outputs) {
    TableSnapshot changed = table;
    for (SegmentRecord input : inputs) {
      changed = changed.without(input);
    }
    for (SegmentRecord output : outputs) {
      changed = changed.with(output);
    }
    return changed;
  }
}
