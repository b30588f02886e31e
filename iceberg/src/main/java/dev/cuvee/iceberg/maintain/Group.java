package dev.cuvee.iceberg.maintain;

import dev.cuvee.format.table.MergeLevel;
import dev.cuvee.proto.LakeJob;
import java.util.List;
import java.util.LongSummaryStatistics;
import org.apache.iceberg.SortOrder;
import org.jspecify.annotations.Nullable;

/**
 * Files that are rewritten together.
 *
 * @param level null unless the rows are rolled up
 * @param splits whether the rows may belong to several partitions of the current spec
 */
public record Group(List<LiveFile> files, @Nullable MergeLevel level, boolean splits) {
  /** Iceberg's own threshold for a group that is worth rewriting. */
  private static final int MANY_FILES = 5;

  LakeJob.Kind kind() {
    return level != null ? LakeJob.Kind.ROLLUP : splits ? LakeJob.Kind.MOVE : LakeJob.Kind.KEEP;
  }

  public long bytes() {
    return files.stream().mapToLong(LiveFile::bytes).sum();
  }

  /** A file is not written again only to take in a few much smaller ones. */
  static boolean isWorthCompacting(List<LiveFile> files, SortOrder order) {
    LongSummaryStatistics sizes = files.stream().mapToLong(LiveFile::bytes).summaryStatistics();
    return files.stream().anyMatch(file -> !file.deletes().isEmpty() || !file.isSortedBy(order))
        || sizes.getCount() >= MANY_FILES
        || (sizes.getCount() > 1 && sizes.getMax() <= sizes.getSum() / 4 * 3);
  }
}
