package dev.cuvee.controller.upkeep.quarantine;

import com.google.common.primitives.Ints;
import dev.cuvee.controller.state.catalog.Catalog;
import dev.cuvee.controller.state.catalog.SegmentMarks;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.controller.state.deepstore.DeepStore;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.segment.SegmentWriter;
import dev.cuvee.proto.SegmentRecord;
import dev.cuvee.proto.client.Overlap;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import org.apache.commons.io.function.IORunnable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads files from the deep store, quarantines the bad ones and releases the good ones. A file is
 * bad only if two reads find the same problem while the store itself is reachable. It is safe from
 * many threads, and holds no lock during I/O.
 */
public final class Inspector {
  /**
   * What a read showed.
   *
   * @param problem empty for a good file
   * @param certain false if the fault may be in the network or the store rather than in the file
   */
  public record Finding(SegmentRecord segment, Optional<String> problem, boolean certain) {
    boolean isDamage() {
      return certain && problem.isPresent();
    }
  }

  private static final Logger LOG = LoggerFactory.getLogger(Inspector.class);
  private static final long SMALL_FILE_BYTES = 256 << 10;
  private static final long HEAP_PER_LARGE_FILE = 4 * SegmentWriter.ROW_GROUP_BYTES;

  /** How many large files are read at once, over all callers. */
  static final int LARGE_FILES_AT_ONCE =
      Ints.constrainToRange(
          Ints.saturatedCast(Runtime.getRuntime().maxMemory() / HEAP_PER_LARGE_FILE),
          1,
          Runtime.getRuntime().availableProcessors());

  /** Small files cost an object store's latency rather than memory. */
  private static final int FILES_AT_ONCE = Math.max(16, 2 * LARGE_FILES_AT_ONCE);

  private final Catalog catalog;
  private final DeepStore store;
  private final IORunnable storeCheck;
  private final Semaphore largeFiles = new Semaphore(LARGE_FILES_AT_ONCE, /* fair= */ true);

  /** {@code storeCheck} throws unless the cluster's own deep store answers. */
  public Inspector(Catalog catalog, DeepStore store, IORunnable storeCheck) {
    this.catalog = catalog;
    this.store = store;
    this.storeCheck = storeCheck;
  }

  /** Checks files that a minion or a broker could not read, and returns a quarantined one. */
  public Optional<SegmentRecord> inspect(String tableName, List<String> files) throws IOException {
    TableSnapshot table = catalog.table(tableName);
    checkFiles(table, live(table, files).filter(s -> !s.hasQuarantine()).toList(), FileCheck.BYTES);
    return live(catalog.table(tableName), files).filter(SegmentRecord::hasQuarantine).findFirst();
  }

  private static Stream<SegmentRecord> live(TableSnapshot table, List<String> files) {
    return files.stream().distinct().flatMap(file -> table.liveSegment(file).stream());
  }

  /**
   * Reads the files, and quarantines or releases each segment whose result is certain. Returns the
   * problems of those that are still live.
   *
   * @throws IOException if the store is at fault; then nothing has changed
   */
  public List<Finding> checkFiles(
      TableSnapshot table, List<SegmentRecord> segments, FileCheck check) throws IOException {
    List<Finding> first = Overlap.map(segments, FILES_AT_ONCE, each -> read(table, each, check));
    boolean suspicious = first.stream().anyMatch(Finding::isDamage);
    if (suspicious) {
      checkStore();
    }
    List<Finding> findings =
        suspicious ? Overlap.map(first, FILES_AT_ONCE, each -> confirm(table, each, check)) : first;
    if (findings.stream()
        .anyMatch(each -> each.problem().filter(FileCheck::isMissing).isPresent())) {
      checkFolder(table);
    }
    TableSnapshot after =
        catalog.compute(
            tx -> {
              SegmentMarks marks = new SegmentMarks(tx, table.name());
              findings.stream()
                  .filter(Finding::certain)
                  .forEach(each -> marks.setQuarantine(each.segment().getFile(), each.problem()));
              return tx.table(table.name());
            });
    List<Finding> problems =
        findings.stream()
            .filter(each -> each.problem().isPresent() && after.isLive(each.segment().getFile()))
            .toList();
    for (Finding each : problems) {
      if (each.certain() && !each.segment().hasQuarantine()) {
        LOG.warn(
            "Segment {} of {} is quarantined: {}",
            each.segment().getName(),
            table.name(),
            each.problem().orElseThrow());
      }
    }
    return problems;
  }

  private Finding confirm(TableSnapshot table, Finding first, FileCheck check) throws IOException {
    if (!first.isDamage()) {
      return first;
    }
    Finding second = read(table, first.segment(), check);
    return second.isDamage() && !second.problem().equals(first.problem())
        ? new Finding(first.segment(), Optional.of("two reads of its file differ"), false)
        : second;
  }

  private Finding read(TableSnapshot table, SegmentRecord segment, FileCheck check)
      throws IOException {
    boolean large = segment.getBytes() > SMALL_FILE_BYTES;
    if (large) {
      largeFiles.acquireUninterruptibly();
    }
    try {
      return new Finding(segment, check.problem(store, table, segment), true);
    } catch (IOException e) {
      checkStore();
      return new Finding(segment, Optional.of("its file could not be read: " + e), false);
    } finally {
      if (large) {
        largeFiles.release();
      }
    }
  }

  private void checkStore() throws IOException {
    try {
      storeCheck.run();
    } catch (InvalidInputException e) {
      throw new IOException(e.getMessage(), e);
    }
  }

  /** A table's folder may be a mount of its own, and so be missing while the store is there. */
  private void checkFolder(TableSnapshot table) throws IOException {
    checkStore();
    if (table.liveSegments().size() > 1 && store.list(table.name(), table.id()).isEmpty()) {
      throw new IOException(
          "None of the files of table %s is in the deep store; check that its folder is mounted"
              .formatted(table.name()));
    }
  }
}
