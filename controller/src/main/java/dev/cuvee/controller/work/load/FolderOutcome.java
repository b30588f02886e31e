package dev.cuvee.controller.work.load;

import dev.cuvee.ingest.job.FileNotes;
import dev.cuvee.ingest.job.FolderReport;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Sums up what one subtask did with its part of a folder, in a text of bounded length. */
final class FolderOutcome {
  private FolderOutcome() {}

  static String of(String table, FolderReport report, LoadPlanner.Result plan) {
    List<String> parts = new ArrayList<>();

    parts.add(
        LoadReport.counts(
            table, LoadReport.Segment.ofEach(plan.decisions()), report.unreadFiles()));
    if (report.skippedRows() > 0) {
      parts.add("Bad rows skipped: " + report.skippedRows());
    }
    int left = report.leftFiles() + plan.conflicts().size();
    if (left > 0) {
      parts.add("Files left for the next run: " + left);
      Stream.concat(report.causes().stream(), plan.conflicts().stream().map(Exception::getMessage))
          .limit(FolderReport.MAX_CAUSES)
          .forEach(parts::add);
    }
    parts.addAll(report.notes());
    FileNotes notes = new FileNotes();
    for (LoadDecision decision : plan.decisions()) {
      if (!decision.note().isEmpty()) {
        notes.add(decision.stored().origin().path(), decision.note());
      }
    }
    parts.addAll(notes.lines());
    return String.join(". ", parts);
  }
}
