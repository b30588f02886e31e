package dev.cuvee.controller.simulation;

import dev.cuvee.format.Json;
import dev.cuvee.format.merge.MergeReport;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.merge.MergeType;
import dev.cuvee.format.merge.RewriteReport;
import dev.cuvee.format.segment.Ledger;
import dev.cuvee.proto.Assignment;
import dev.cuvee.proto.SegmentRecord;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** What a simulated minion makes of an assignment: the engine's result, by the plainest means. */
record Work(List<List<Row>> outputs, String report, Event kind) {
  private record Key(long timeMs, int user) {}

  static Work merge(Assignment assignment, Shelf shelf) throws NoSuchFileException {
    MergeSpec spec = Json.read(assignment.getPayload(), MergeSpec.class);
    boolean rollsUp = spec.type() == MergeType.ROLLUP;
    List<Row> rows = new ArrayList<>();
    for (SegmentRecord input : assignment.getInputsList()) {
      for (Row row : shelf.find(input.getFile()).rows()) {
        if (row.user() % Math.max(1, assignment.getParts()) == assignment.getPart()) {
          long timeMs =
              spec.rounding() == null ? row.timeMs() : spec.rounding().floor(row.timeMs());
          rows.add(new Row(timeMs, row.user(), row.bits()));
        }
      }
    }
    List<Row> kept = rollsUp ? folded(rows) : rows;
    Map<Long, List<Row>> byBucket =
        kept.stream()
            .collect(
                Collectors.groupingBy(
                    row -> spec.bucket().floor(row.timeMs()), TreeMap::new, Collectors.toList()));
    return new Work(
        List.copyOf(byBucket.values()),
        Json.write(MergeReport.folded(rows.size() - kept.size())),
        rollsUp ? Event.ROLLUP : Event.CONCAT);
  }

  static Work purge(Assignment assignment, Shelf shelf, int user) throws NoSuchFileException {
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
    return new Work(
        outputs, Json.write(new RewriteReport(outputsByInput, totals)), Event.PURGE_COMMITTED);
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
