package dev.cuvee.it.iceberg;

import java.time.Instant;
import java.util.List;
import org.apache.iceberg.Schema;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;

/** An engine that reads through the catalog. It gives each row as {@link RowText} writes it. */
interface TableReader {
  /** One condition, in SQL that Spark and the broker share, and as Iceberg's expression. */
  record Filter(String sql, Expression expression) {
    static final Filter NONE = new Filter("true", Expressions.alwaysTrue());
  }

  /** Reads each appended row once. */
  interface Stream {
    /** Waits for what has been committed, and returns all the rows so far. */
    List<String> rowsSoFar() throws Exception;
  }

  List<String> rows(String table, Schema columns, Filter filter) throws Exception;

  List<String> rowsOfSnapshot(String table, Schema columns, long snapshotId) throws Exception;

  List<String> rowsAsOf(String table, Schema columns, Instant time) throws Exception;

  Stream stream(String table, Schema columns) throws Exception;
}
