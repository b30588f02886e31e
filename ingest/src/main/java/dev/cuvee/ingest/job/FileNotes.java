package dev.cuvee.ingest.job;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Sums up the notes on a load's files, so that each kind of note is shown once. */
public final class FileNotes {
  private static final int MAX_LINES = 20;

  /** What may differ between notes of one kind, such as "3 bad rows" in "skipped 3 bad rows". */
  private static final Pattern DETAILS = Pattern.compile("(?s) \\d.*|(?<=as segment) .*");

  private record Kind(String example, int files) {}

  private final Map<String, Kind> kinds = new LinkedHashMap<>();

  public void add(String file, String note) {
    kinds.merge(
        DETAILS.matcher(note).replaceFirst(""),
        new Kind(file + ": " + note, 1),
        (first, next) -> new Kind(first.example(), first.files() + 1));
  }

  /** For each kind, the first file's note and the number of other files that have one like it. */
  public List<String> lines() {
    List<String> lines = new ArrayList<>();
    for (Kind kind : kinds.values()) {
      if (lines.size() == MAX_LINES) {
        lines.add("Other kinds of note, not shown: " + (kinds.size() - MAX_LINES));
        break;
      }
      int others = kind.files() - 1;
      String likewise =
          " (likewise in %d other %s)".formatted(others, others == 1 ? "file" : "files");
      lines.add(kind.example() + (others == 0 ? "" : likewise));
    }
    return lines;
  }
}
