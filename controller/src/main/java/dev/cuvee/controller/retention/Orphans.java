package dev.cuvee.controller.retention;

import dev.cuvee.controller.catalog.TableSnapshot;
import dev.cuvee.controller.catalog.Transaction;
import dev.cuvee.controller.store.DeepStore.ListedFile;
import dev.cuvee.proto.SubtaskRecord;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Finds the stored files that the catalog does not name and never will. */
final class Orphans {
  /** Covers coarse file times, and the difference between two controllers' clocks. */
  private static final long CLOCK_MARGIN_MS = Duration.ofMinutes(1).toMillis();

  private Orphans() {}

  /**
   * Returns the orphans among {@code files}, which may go once the transaction is stored. Its write
   * fails on a deposed leader, and bars a load that is still under way from publishing one of them.
   * Whatever a running attempt may have uploaded is spared, however long it has run, and so are the
   * outputs of parts that wait for others.
   */
  static List<String> condemn(
      Transaction tx, TableSnapshot table, List<ListedFile> files, Duration life) {
    long cutoffMs =
        Math.min(tx.now().minus(life).toEpochMilli(), earliestAttemptMs(tx, table))
            - CLOCK_MARGIN_MS;
    return condemn(tx, table, files, cutoffMs, cutoffMs);
  }

  /**
   * Likewise for all that were stored by this time, however young. If there are any, every load or
   * undo that is under way is barred, as one of them may be its own.
   */
  static List<String> condemnThrough(
      Transaction tx, TableSnapshot table, List<ListedFile> files, long storedMs) {
    long cutoffMs = Math.min(storedMs + 1, earliestAttemptMs(tx, table) - CLOCK_MARGIN_MS);
    return condemn(tx, table, files, cutoffMs, tx.now().toEpochMilli() + 1);
  }

  private static List<String> condemn(
      Transaction tx, TableSnapshot table, List<ListedFile> files, long cutoffMs, long barMs) {
    Set<String> staged = new HashSet<>();
    table.targets().forEach(target -> staged.add(target.getSegment().getFile()));
    openSubtasks(tx, table)
        .flatMap(subtask -> subtask.getStagedOutputsList().stream())
        .forEach(output -> staged.add(output.getFile()));
    List<String> orphans =
        files.stream()
            .filter(file -> file.since().toEpochMilli() < cutoffMs)
            .map(ListedFile::name)
            .filter(file -> table.segment(file).isEmpty() && !staged.contains(file))
            .toList();
    if (!orphans.isEmpty()) {
      // The bar always rises, so that there is a write.
      tx.markSwept(table.name(), Math.max(barMs, table.sweptBeforeMs() + 1));
    }
    return orphans;
  }

  private static long earliestAttemptMs(Transaction tx, TableSnapshot table) {
    return openSubtasks(tx, table)
        .filter(subtask -> subtask.getState() == SubtaskRecord.State.RUNNING)
        .mapToLong(SubtaskRecord::getStartMs)
        .min()
        .orElse(Long.MAX_VALUE);
  }

  private static Stream<SubtaskRecord> openSubtasks(Transaction tx, TableSnapshot table) {
    return tx.state().openTasks().stream().flatMap(task -> task.openSubtasks(table.id()).stream());
  }
}
