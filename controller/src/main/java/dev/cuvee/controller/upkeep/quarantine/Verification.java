package dev.cuvee.controller.upkeep.quarantine;

import static java.util.Comparator.comparing;

import com.google.common.collect.Comparators;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.controller.state.deepstore.DeepStore;
import dev.cuvee.proto.SegmentRecord;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The result of verifying one batch of a table's files. The caller asks for batch after batch, and
 * the controller remembers nothing between them. So no request is long, and a new leader can go on.
 *
 * @param remainingBytes of the files that later batches will read
 * @param next what to pass as {@code after} for the next batch; null after the last
 */
public record Verification(
    int segments,
    long rows,
    long bytes,
    long remainingBytes,
    List<Problem> problems,
    @Nullable String next) {
  private static final int MOST_FILES = 2_000;
  private static final long BYTES_PER_READER = 64 << 20;

  /**
   * A file that did not pass.
   *
   * @param quarantined false if the file may be good, and only could not be read
   */
  public record Problem(String segment, String location, String reason, boolean quarantined) {
    public static List<Problem> of(
        List<Inspector.Finding> findings, TableSnapshot table, DeepStore store) {
      return findings.stream()
          .map(
              found ->
                  new Problem(
                      found.segment().getName(),
                      store.uri(table.name(), found.segment().getFile()).toString(),
                      found.problem().orElseThrow(),
                      found.certain() || found.segment().hasQuarantine()))
          .toList();
    }
  }

  /** Reads the next live files, in the order of their names. */
  public static Verification nextBatch(
      Inspector inspector, DeepStore store, TableSnapshot table, String after) throws IOException {
    List<SegmentRecord> waiting =
        table.liveSegments().stream().filter(each -> each.getFile().compareTo(after) > 0).toList();
    List<SegmentRecord> batch = new ArrayList<>();
    long bytes = 0;
    for (SegmentRecord segment :
        waiting.stream()
            .collect(Comparators.least(MOST_FILES, comparing(SegmentRecord::getFile)))) {
      if (batch.size() >= Inspector.LARGE_FILES_AT_ONCE
          && bytes >= BYTES_PER_READER * Inspector.LARGE_FILES_AT_ONCE) {
        break;
      }
      batch.add(segment);
      bytes += segment.getBytes();
    }
    return new Verification(
        batch.size(),
        batch.stream().mapToLong(SegmentRecord::getRows).sum(),
        bytes,
        waiting.stream().mapToLong(SegmentRecord::getBytes).sum() - bytes,
        Problem.of(inspector.checkFiles(table, batch, FileCheck.VALUES), table, store),
        batch.size() == waiting.size() ? null : batch.get(batch.size() - 1).getFile());
  }
}
