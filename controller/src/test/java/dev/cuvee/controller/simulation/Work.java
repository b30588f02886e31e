package dev.cuvee.controller.simulation;

import com.google.common.collect.Lists;
import dev.cuvee.controller.work.compaction.Compactions;
import dev.cuvee.format.Json;
import dev.cuvee.format.merge.MergeReport;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.merge.MergeType;
import dev.cuvee.format.merge.RewriteReport;
import dev.cuvee.format.segment.Ledger;
import dev.cuvee.ingest.job.FolderJob;
import dev.cuvee.ingest.job.FolderReport;
import dev.cuvee.proto.Assignment;
import dev.cuvee.proto.SegmentRecord;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** What a simulated minion makes of an assignment: the engine's result, by the plainest means. */
record Work(List<Content> outputs, String report, Event kind, List<InputFile> loaded) {
  private record Key(long timeMs, int user) {}

  /** No output crosses the edge of a bucket, or one of the spec's borders. */
  private record Piece(long bucketMs, long bordersBefore) {
    static Piece of(Row row, MergeSpec spec) {
      return new Piece(
          spec.layout().bucket() == null ? 0 : spec.layout().bucket().floor(row.timeMs()),
          spec.layout().borders().stream().filter(border -> border <= row.timeMs()).count());
    }
  }

  private Work(Collection<List<Row>> outputs, Record report, Event kind) {
    this(outputs.stream().map(Content::of).toList(), Json.write(report), kind, List.of());
  }

  static Work of(Assignment assignment, Table table) throws NoSuchFileException {
    String task = assignment.getAttempt().getTask();
    return switch (assignment.getTaskType()) {
      case FolderJob.TASK_TYPE -> load(table.inputFolder.files());
      case Purger.TYPE -> purge(assignment, table.shelf, table.purger.userOf(task));
      default -> merge(assignment, table);
    };
  }

  private static Work load(List<InputFile> files) {
    List<Row> rows = files.stream().flatMap(file -> file.rows().stream()).toList();
    return new Work(
        Lists.transform(files, InputFile::content),
        Json.write(
            new FolderReport(
                Visits.ledger(rows),
                /* skippedRows= */ 0,
                Lists.transform(files, file -> new FolderReport.Input(file.toString(), null)),
                /* unreadFiles= */ 0,
                /* leftFiles= */ 0,
                List.of(),
                List.of(),
                null)),
        Event.FOLDER_LOADED,
        files);
  }

  private static Work merge(Assignment assignment, Table table) throws NoSuchFileException {
    MergeSpec spec = Json.read(assignment.getPayload(), MergeSpec.class);
    boolean rollsUp = spec.type() == MergeType.ROLLUP;
    List<Row> rows = new ArrayList<>();
    for (SegmentRecord input : assignment.getInputsList()) {
      for (Row row : table.shelf.find(input.getFile()).rows()) {
        if (row.user() % Math.max(1, assignment.getParts()) == assignment.getPart()) {
          long timeMs =
              spec.changes().rounding() == null
                  ? row.timeMs()
                  : spec.changes().rounding().floor(row.timeMs());
          rows.add(new Row(timeMs, row.user(), row.bits()));
        }
      }
    }
    List<Row> kept = rollsUp ? folded(rows) : rows;
    Map<Piece, List<Row>> pieces =
        kept.stream()
            .sorted(Comparator.comparingLong(Row::timeMs))
            .collect(
                Collectors.groupingBy(
                    row -> Piece.of(row, spec), LinkedHashMap::new, Collectors.toList()));
    Event kind = rollsUp ? Event.ROLLUP : Event.CONCAT;
    if (!spec.layout().borders().isEmpty()) {
      kind = Event.SEGMENT_CUT;
    } else if (assignment.getTaskType().equals(Compactions.TASK_TYPE)) {
      kind = Event.COMPACTED;
      table.compactor.sawRows(assignment.getAttempt().getTask(), Row.bitsOf(kept));
    }
    return new Work(pieces.values(), MergeReport.folded(rows.size() - kept.size()), kind);
  }

  private static Work purge(Assignment assignment, Shelf shelf, int user)
      throws NoSuchFileException {
    List<List<Row>> outputs = new ArrayList<>();
    List<Integer> outputsByInput = new ArrayList<>();
    List<Row> dropped = new ArrayList<>();
    for (SegmentRecord input : assignment.getInputsList()) {
      List<Row> rows = shelf.find(input.getFile()).rows();
      List<Row> kept = rows.stream().filter(row -> row.user() != user).toList();
      rows.stream().filter(row -> row.user() == user).forEach(dropped::add);
      if (kept.size() == rows.size()) {
        outputsByInput.add(RewriteReport.UNCHANGED);
      } else if (kept.isEmpty()) {
        outputsByInput.add(0);
      } else {
        outputsByInput.add(1);
        outputs.add(kept);
      }
    }
    MergeReport totals = new MergeReport(0, Visits.ledger(dropped), Ledger.EMPTY);
    return new Work(outputs, new RewriteReport(outputsByInput, totals), Event.PURGE_COMMITTED);
  }

  private static List<Row> folded(List<Row> rows) {
    Map<Key, Row> byKey = new LinkedHashMap<>();
    for (Row row : rows) {
      byKey.merge(
          new Key(row.timeMs(), row.user()),
          row,
          (a, b) -> new Row(a.timeMs(), a.user(), a.bits() + b.bits()));
    }
    return List.copyOf(byKey.values());
  }
}
