package dev.cuvee.controller.simulation;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import dev.cuvee.controller.state.zookeeper.Znodes.Change;
import dev.cuvee.controller.state.zookeeper.Znodes.Create;
import dev.cuvee.controller.state.zookeeper.Znodes.Update;
import dev.cuvee.format.table.MergeRollupConfig;
import dev.cuvee.ingest.job.FolderJob;
import dev.cuvee.proto.StoredRecord;
import dev.cuvee.proto.SubtaskRecord;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Checks the durable state after each change to it. It reads ZooKeeper's bytes and the files' rows,
 * and uses none of the catalog's code.
 */
final class Judge {
  static final String REFUSED = "The outputs were refused";

  private final List<Table> tables;
  private final Map<String, StoredRecord> recordsByPath = new LinkedHashMap<>();
  private int changes;
  private boolean awaitsRestore;

  Judge(List<Table> tables) {
    this.tables = tables;
  }

  void catalogChanged(Node writer, List<Change> transaction) {
    changes++;
    Set<String> changedTables = new HashSet<>();
    for (Change change : transaction) {
      StoredRecord record = recordIn(change);
      StoredRecord before =
          record == null
              ? recordsByPath.remove(change.path())
              : recordsByPath.put(change.path(), record);
      if (record != null) {
        checkNothingWentWrong(record);
        changedTables.add(tableOf(record));
      } else if (before != null) {
        changedTables.add(tableOf(before));
      }
    }
    awaitsRestore &= tables.stream().noneMatch(table -> changedTables.contains(table.name));
    for (Table table : tables) {
      if (changedTables.contains(table.name)) {
        table.judge.catalogChanged(
            writer,
            changes,
            records().stream().filter(record -> tableOf(record).equals(table.name)).toList());
      }
    }
  }

  void catalogLost() {
    recordsByPath.clear();
    awaitsRestore = true;
    tables.forEach(table -> table.judge.catalogLost());
  }

  /** Whether ZooKeeper was lost, and has no tables yet. */
  boolean awaitsRestore() {
    return awaitsRestore;
  }

  /** A user was told of this write, and so of all before it. */
  void acknowledged(int write) {
    tables.forEach(table -> table.judge.durability.acknowledged(write));
  }

  void backupWritten() {
    changes++;
  }

  void filesChanged(Table table) {
    changes++;
    table.judge.checkFilesExist();
  }

  /** Counts the writes to ZooKeeper and to the backups, and the moves of files. */
  int changes() {
    return changes;
  }

  Collection<StoredRecord> records() {
    return recordsByPath.values();
  }

  private static String tableOf(StoredRecord record) {
    return record.hasSubtask() ? record.getSubtask().getTable() : record.getTable();
  }

  /** Null if the change leaves no record at its path. */
  private static StoredRecord recordIn(Change change) {
    ByteString data = ByteString.EMPTY;
    if (change instanceof Create create) {
      data = create.data();
    } else if (change instanceof Update update) {
      data = update.data();
    }
    try {
      return data.isEmpty() ? null : StoredRecord.parseFrom(data);
    } catch (InvalidProtocolBufferException e) {
      throw new Violation("%s is no record: %s", change.path(), e);
    }
  }

  /** The queue turns a generator's exceptions into text, and these minions make no mistakes. */
  private static void checkNothingWentWrong(StoredRecord record) {
    // A purge notes an error when another task fails on its segments, which faults can cause.
    if (record.getTask().getType().equals(MergeRollupConfig.TASK_TYPE)
        && record.getTask().getPlanningErrorsCount() > 0) {
      throw new Violation("Planning failed: %s", record.getTask().getPlanningErrorsMap());
    }
    // A folder may hold files that cannot be loaded, so InputFolder judges those refusals.
    SubtaskRecord subtask = record.getSubtask();
    if (subtask.getInfo().startsWith(REFUSED) && !subtask.getTask().contains(FolderJob.TASK_TYPE)) {
      throw new Violation("A correct merge failed. %s", subtask.getInfo());
    }
  }
}
