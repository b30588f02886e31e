package dev.cuvee.iceberg.maintain;

import com.google.common.collect.Streams;
import dev.cuvee.proto.LakeOutcome;
import java.util.List;
import java.util.function.ToLongFunction;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.Table;

/** What Cuvée writes in a snapshot's summary, and reads back from it. */
final class Summaries {
  static final String TASK = "cuvee.task";
  static final String ATTEMPT = "cuvee.attempt";

  /** The places of the attempt's groups that the snapshot holds, with commas between them. */
  static final String GROUPS = "cuvee.groups";

  static final String PROOF = "cuvee.proof";

  /** The id of the snapshot that this one takes back. */
  static final String UNDOES = "cuvee.undoes";

  private Summaries() {}

  /** In any branch, oldest first. */
  static List<Snapshot> with(Table table, String key, String value) {
    return Streams.stream(table.snapshots())
        .filter(snapshot -> snapshot.summary() != null && value.equals(snapshot.summary().get(key)))
        .toList();
  }

  static String text(Snapshot snapshot, String key) {
    return snapshot.summary().getOrDefault(key, "");
  }

  static LakeOutcome outcomeOf(Snapshot snapshot) {
    ToLongFunction<String> figure =
        key -> Long.parseLong(snapshot.summary().getOrDefault(key, "0"));
    return LakeOutcome.newBuilder()
        .setFilesIn(figure.applyAsLong(SnapshotSummary.DELETED_FILES_PROP))
        .setFilesOut(figure.applyAsLong(SnapshotSummary.ADDED_FILES_PROP))
        .setBytesIn(figure.applyAsLong(SnapshotSummary.REMOVED_FILE_SIZE_PROP))
        .setBytesOut(figure.applyAsLong(SnapshotSummary.ADDED_FILE_SIZE_PROP))
        .setRowsIn(figure.applyAsLong(SnapshotSummary.DELETED_RECORDS_PROP))
        .setRowsOut(figure.applyAsLong(SnapshotSummary.ADDED_RECORDS_PROP))
        .setDeleteFilesRemoved(figure.applyAsLong(SnapshotSummary.REMOVED_DELETE_FILES_PROP))
        .build();
  }
}
