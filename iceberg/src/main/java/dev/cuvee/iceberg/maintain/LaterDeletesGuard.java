package dev.cuvee.iceberg.maintain;

import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.SnapshotChanges;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;

/**
 * Refuses a commit that would remove an equality delete which its new files still need. Iceberg
 * drops each delete that is older than all the files that stay, and overlooks that a rewrite's
 * outputs get an older sequence number. Each of its retries decides anew, so the check is made on
 * the finished snapshot.
 *
 * @param outputsNumber the data sequence number of the new files
 */
record LaterDeletesGuard(Table table, long outputsNumber) implements TableOperations {
  RewriteFiles newRewrite() {
    return new BaseTable(this, table.name()).newRewrite().dataSequenceNumber(outputsNumber);
  }

  @Override
  public void commit(TableMetadata base, TableMetadata next) {
    for (DeleteFile removed :
        SnapshotChanges.builderFor(table)
            .snapshot(next.currentSnapshot())
            .build()
            .removedDeleteFiles()) {
      ValidationException.check(
          removed.content() != FileContent.EQUALITY_DELETES
              || removed.dataSequenceNumber() <= outputsNumber,
          "The commit would drop %s, which came after the plan",
          removed.location());
    }
    operations().commit(base, next);
  }

  @Override
  public TableMetadata current() {
    return operations().current();
  }

  @Override
  public TableMetadata refresh() {
    return operations().refresh();
  }

  @Override
  public FileIO io() {
    return operations().io();
  }

  @Override
  public String metadataFileLocation(String name) {
    return operations().metadataFileLocation(name);
  }

  @Override
  public LocationProvider locationProvider() {
    return operations().locationProvider();
  }

  private TableOperations operations() {
    return ((HasTableOperations) table).operations();
  }
}
