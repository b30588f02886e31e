package dev.cuvee.iceberg.maintain;

import com.google.common.collect.Streams;
import dev.cuvee.proto.LakeOutcome;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.util.DeleteFileSet;
import org.apache.iceberg.util.PropertyUtil;

/**
 * What follows a table's rewrites. All of it is Iceberg's own code, and may be cut short or
 * repeated.
 */
public final class Upkeep {
  private Upkeep() {}

  /** {@code table} is the caller's own, and at least as new as the listing. */
  public static LakeOutcome run(Table table, Listing listing, Policy policy, Plan plan, Instant now)
      throws IOException {
    LakeOutcome.Builder outcome = Outcomes.noting(plan.notes()).toBuilder();
    try {
      outcome.setDeleteFilesRemoved(removeSpentDeletes(table, listing));
      if (policy.rewritesManifests()) {
        joinManifests(table);
      }
      if (policy.snapshotLife() != null) {
        table
            .expireSnapshots()
            .expireOlderThan(now.minus(policy.snapshotLife()).toEpochMilli())
            .commit();
      }
    } catch (ValidationException | CommitFailedException e) {
      outcome.addNotes("The upkeep was not finished: " + e.getMessage());
    }
    return outcome.build();
  }

  /**
   * A delete that can hit no live row now never will, since later files have later sequence numbers
   * or the same rows.
   */
  private static int removeSpentDeletes(Table table, Listing listing) throws IOException {
    Snapshot snapshot = table.snapshot(listing.snapshotId());
    List<DeleteFile> spent = new ArrayList<>();
    DeleteFileSet needed = listing.deletes();
    for (ManifestFile manifest :
        snapshot == null ? List.<ManifestFile>of() : snapshot.deleteManifests(table.io())) {
      try (ManifestReader<DeleteFile> reader =
          ManifestFiles.readDeleteManifest(manifest, table.io(), table.specs())) {
        Streams.stream(reader)
            .filter(deletes -> !needed.contains(deletes))
            .map(DeleteFile::copyWithoutStats)
            .forEach(spent::add);
      }
    }
    if (!spent.isEmpty()) {
      RewriteFiles removal = table.newRewrite();
      spent.forEach(removal::deleteFile);
      removal.commit();
    }
    return spent.size();
  }

  private static void joinManifests(Table table) {
    long targetBytes =
        PropertyUtil.propertyAsLong(
            table.properties(),
            TableProperties.MANIFEST_TARGET_SIZE_BYTES,
            TableProperties.MANIFEST_TARGET_SIZE_BYTES_DEFAULT);
    Predicate<ManifestFile> isSmall =
        manifest ->
            manifest.partitionSpecId() == table.spec().specId()
                && manifest.length() < targetBytes / 2;
    if (table.currentSnapshot() != null
        && table.currentSnapshot().dataManifests(table.io()).stream().filter(isSmall).count() > 1) {
      table.rewriteManifests().rewriteIf(isSmall).clusterBy(DataFile::specId).commit();
    }
  }
}
