package dev.cuvee.controller.work.load;

import dev.cuvee.ingest.job.FileNotes;
import dev.cuvee.ingest.job.FolderReport;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Sums up what one subtask did with its part of a folder, in a text of bounded length. */
final class FolderOutcome {
  private FolderOutcome() {}

  /** {@code conflicts} say why the commit left files out, one for each. */
  static String of(
      String table, FolderReport report, List<LoadDecision> loads, List<String> conflicts) {
    List<String> parts = new ArrayList<>();
    List<LoadReport.Segment> segments = loads.stream().map(LoadReport.Segment::of).toList();
    parts.add(LoadReport.counts(table, segments, report.unreadFiles()));
    if (report.skippedRows() > 0) {
      parts.add("Bad rows skipped: " + report.skippedRows());
    }
    int left = report.leftFiles() + conflicts.size();
    if (left > 0) {
      parts.add("Files left for the next run: " + left);
      Stream.concat(report.causes().stream(), conflicts.stream())
          .limit(FolderReport.MAX_CAUSES)
          .forEach(parts::add);
    }
    parts.addAll(report.notes());
    FileNotes notes = new FileNotes();
    for (LoadDecision load : loads) {
      if (!load.note().isEmpty()) {
        notes.add(load.arrival().origin().path(), load.note());
      }
    }
    parts.addAll(notes.lines());
    return String.join(". ", parts);
  }
}
