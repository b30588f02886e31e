package dev.cuvee.controller.state.catalog;

import dev.cuvee.proto.StoredRecord;

/** The base of the classes that make one kind of change to one table, within a transaction. */
abstract class TableWriter {
  final Transaction tx;
  final String tableName;

  /** Throws {@link NotFoundException} if there is no such table. */
  TableWriter(Transaction tx, String tableName) {
    this.tx = tx;
    this.tableName = tx.table(tableName).name();
  }

  /** The table with the transaction's changes so far. */
  final TableSnapshot table() {
    return tx.table(tableName);
  }

  /** An empty record that belongs to the table. */
  final StoredRecord.Builder record() {
    return StoredRecords.record().setTable(tableName);
  }
}
