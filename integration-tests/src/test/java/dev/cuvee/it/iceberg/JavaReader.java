package dev.cuvee.it.iceberg;

import com.google.common.collect.Streams;
import dev.cuvee.it.iceberg.TableReader.Filter;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.IcebergGenerics.ScanBuilder;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.util.SnapshotUtil;

/** Iceberg's own REST client and Parquet reader. */
record JavaReader(RESTCatalog catalog) implements TableReader {
  @Override
  public List<String> rows(String table, Schema columns, Filter filter) throws IOException {
    return read(scan(table).where(filter.expression()), columns);
  }

  @Override
  public List<String> rowsOfSnapshot(String table, Schema columns, long snapshotId)
      throws IOException {
    return read(scan(table).useSnapshot(snapshotId), columns);
  }

  @Override
  public List<String> rowsAsOf(String table, Schema columns, Instant time) throws IOException {
    return read(scan(table).asOfTime(time.toEpochMilli()), columns);
  }

  @Override
  public TableReader.Stream stream(String name, Schema columns) throws IOException {
    Table table = CatalogCluster.load(catalog, name);
    AtomicLong position = new AtomicLong(SnapshotUtil.oldestAncestor(table).snapshotId());
    List<String> rows = new ArrayList<>(rowsOfSnapshot(name, columns, position.get()));
    return () -> {
      table.refresh();
      long current = table.currentSnapshot().snapshotId();
      if (current != position.get()) {
        rows.addAll(
            read(
                IcebergGenerics.read(table).appendsBetween(position.getAndSet(current), current),
                columns));
      }
      return rows;
    };
  }

  private ScanBuilder scan(String table) {
    return IcebergGenerics.read(CatalogCluster.load(catalog, table));
  }

  private static List<String> read(ScanBuilder scan, Schema columns) throws IOException {
    try (CloseableIterable<Record> rows = scan.build()) {
      return Streams.stream(rows).map(row -> RowText.of(row, columns)).toList();
    }
  }
}
