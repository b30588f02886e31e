package dev.cuvee.iceberg.maintain;

import dev.cuvee.proto.LakeOutcome;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Adds up what was committed, and puts it in words. */
public final class Outcomes {
  private static final int MOST_NOTES = 10;

  private Outcomes() {}

  public static LakeOutcome plus(LakeOutcome a, LakeOutcome b) {
    return LakeOutcome.newBuilder()
        .setFilesIn(a.getFilesIn() + b.getFilesIn())
        .setFilesOut(a.getFilesOut() + b.getFilesOut())
        .setBytesIn(a.getBytesIn() + b.getBytesIn())
        .setBytesOut(a.getBytesOut() + b.getBytesOut())
        .setRowsIn(a.getRowsIn() + b.getRowsIn())
        .setRowsOut(a.getRowsOut() + b.getRowsOut())
        .setDeleteFilesRemoved(a.getDeleteFilesRemoved() + b.getDeleteFilesRemoved())
        .setConflicts(a.getConflicts() + b.getConflicts())
        .addAllNotes(
            Stream.concat(a.getNotesList().stream(), b.getNotesList().stream())
                .distinct()
                .limit(MOST_NOTES)
                .toList())
        .build();
  }

  static LakeOutcome noting(List<String> notes) {
    return LakeOutcome.newBuilder().addAllNotes(notes).build();
  }

  public static Map<String, Long> counts(LakeOutcome outcome) {
    return new TreeMap<>(
        Map.of(
            "filesIn",
            outcome.getFilesIn(),
            "filesOut",
            outcome.getFilesOut(),
            "bytesIn",
            outcome.getBytesIn(),
            "bytesOut",
            outcome.getBytesOut(),
            "rowsIn",
            outcome.getRowsIn(),
            "rowsOut",
            outcome.getRowsOut(),
            "deleteFilesRemoved",
            outcome.getDeleteFilesRemoved(),
            "conflicts",
            outcome.getConflicts()));
  }

  /** Empty if nothing happened. */
  public static List<String> sentences(LakeOutcome outcome) {
    List<String> sentences = new ArrayList<>();
    if (outcome.getFilesIn() > 0) {
      sentences.add(
          "Files: %d to %d, rows: %d to %d, bytes: %d to %d"
              .formatted(
                  outcome.getFilesIn(),
                  outcome.getFilesOut(),
                  outcome.getRowsIn(),
                  outcome.getRowsOut(),
                  outcome.getBytesIn(),
                  outcome.getBytesOut()));
    }
    if (outcome.getDeleteFilesRemoved() > 0) {
      sentences.add("Delete files removed: " + outcome.getDeleteFilesRemoved());
    }
    if (outcome.getConflicts() > 0) {
      sentences.add(
          "Groups that met another writer's change, and were not committed: "
              + outcome.getConflicts());
    }
    sentences.addAll(outcome.getNotesList());
    return sentences;
  }
}
